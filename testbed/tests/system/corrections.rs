//! `SetScore` and `LoadScores` at their edges. board_model.rs has their usual course.

use serde_json::{Value, json};

use crate::{column, one_node};

fn rows(words: &str) -> Value {
    let row = |word: &str| {
        let (member, group) = word.split_once(':').unwrap();
        json!({ "member": member, "score": 5, "group": group.parse::<i64>().ok() })
    };
    words.split(' ').map(row).collect()
}

#[test]
fn what_cannot_be_stored_is_refused_whole() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline([
        ("CreateBoard", json!(["b"])),
        ("CreateBoard", json!(["over"])),
        ("FinalizeBoard", json!(["over"])),
        ("CreateBoard", json!(["league", { "group_size": 1 }])),
        ("SubmitScore", json!(["league", "ann", 1])),
    ]);
    let (before, many) =
        (redis.dump(), Vec::from_iter((0..1_001).map(|number| format!("{number}:"))).join(" "));
    for (method, params, code, cause) in [
        ("SetScore", json!(["lv", 1, 5]), 5, "built in"),
        ("SetScore", json!(["none", "ann", 5]), 4, "no such board"),
        ("SetScore", json!(["over", "ann", 5]), 5, "final"),
        ("SetScore", json!(["b", "ann", 5, { "subscore": 1 }]), 3, "no subscores"),
        ("LoadScores", json!(["over", rows("ann:")]), 5, "final"),
        ("LoadScores", json!(["b", rows("ann: bob:1")]), 3, "no groups"),
        (
            "LoadScores",
            json!(["b", rows("ann: bob: ann:")]),
            3,
            r#"item 2: "ann" is in item 0 too"#,
        ),
        ("LoadScores", json!(["b", rows(&many)]), 6, "the limit is 1000"),
        ("LoadScores", json!(["b", [{ "member": "ann" }]]), 3, "item 0: score: is missing"),
        (
            "LoadScores",
            json!(["b", [{ "member": "ann", "score": 1, "at": 1 }]]),
            3,
            r#"the field "at""#,
        ),
        ("LoadScores", json!(["league", rows("bob:2 ann:3")]), 5, "has a seat in group 1"),
        ("LoadScores", json!(["league", rows("bob:2 cy:2")]), 5, "cannot join group 2"),
    ] {
        wire.refused(method, params, code, cause);
    }
    assert_eq!(redis.dump(), before);
}

#[test]
fn the_seats_that_a_load_passes_over_stay_empty() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["league", { "group_size": 2 }]));
    wire.ok("LoadScores", json!(["league", rows("ann:1 bob:3")]));
    let later =
        wire.pipeline(["cy", "di"].map(|member| ("SubmitScore", json!(["league", member, 1]))));
    assert_eq!(column(&later.into(), "group"), json!([3, 4]));
    assert_eq!(wire.ok("GetRanks", json!(["league", []]))["groups"], 4);
}
