//! A program whose own methods and keys clash with the built-in ones does not start.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use ranknode::{Answer, Call, Config, Listeners};

ranknode::keys! {
    gift: "goods:gift:", Hash, ById;
}

/// It has the name of a built-in method.
#[ranknode::method(write)]
async fn grab(_: Call) -> Answer<bool> {
    Ok(true)
}

#[tokio::test]
async fn each_clash_is_named_with_both_its_sides_before_anything_is_stored() {
    let folder = tempfile::tempdir().unwrap();
    let flags = [
        "--listen",
        "0",
        "--http",
        "0",
        "--web",
        "0",
        "--data-dir",
        folder.path().to_str().unwrap(),
    ];
    let config = Config::from_flags(flags).unwrap();
    let listeners = Listeners::bind(&config).unwrap();

    let error = ranknode::run(config, listeners, async {}).await.unwrap_err().to_string();

    let [method, keys] = error.lines().collect::<Vec<_>>().try_into().unwrap();
    assert!(method.starts_with("your method Grab (at server/tests/clashes.rs:"), "{method}");
    assert!(method.ends_with("has the name of ranknode's method Grab (of envelopes)"), "{method}");
    assert_eq!(
        keys,
        r#"your keys "goods:gift:" (gift, at server/tests/clashes.rs:7) clash with ranknode's keys "goods:" (good)"#
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
