//! Imports run one way between the crate's layers, and the layers below `methods` name no subject.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The path and the text of every file under `folder`.
fn sources(folder: &Path) -> Vec<(String, String)> {
    let entries = fs::read_dir(folder).expect("a folder").flatten().map(|entry| entry.path());
    let read = |path: &Path| (path.display().to_string(), fs::read_to_string(path).expect("text"));
    entries
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![read(&path)] })
        .collect()
}

#[test]
fn no_layer_uses_one_above_it() {
    let crate_root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let subjects = fs::read_dir(crate_root.join("src/methods")).unwrap().flatten();
    let subjects = subjects.map(|entry| entry.file_name().display().to_string());
    let lua_of_subjects: Vec<_> =
        subjects.filter(|name| name != "ledger").map(|name| format!("require(\"{name}.")).collect();
    for (layer, above) in [
        ("store/src", &[][..]),
        (
            "src/ledger",
            &["crate::erasure", "crate::recovery", "crate::admin", "crate::rpc", "crate::methods"],
        ),
        ("src/erasure", &["crate::recovery", "crate::admin", "crate::rpc", "crate::methods"]),
        ("src/recovery", &["crate::admin", "crate::rpc", "crate::methods"]),
        ("src/admin", &["crate::rpc", "crate::methods"]),
        ("src/rpc", &["crate::admin", "crate::methods"]),
    ] {
        for (path, text) in sources(&crate_root.join(layer)) {
            let code: Vec<_> = text.lines().filter(|line| !line.starts_with("//")).collect();
            for import in above.iter().copied().chain(lua_of_subjects.iter().map(String::as_str)) {
                assert!(!code.iter().any(|line| line.contains(import)), "{path} has {import}");
            }
        }
    }
}

#[test]
fn the_files_of_rpc_do_not_import_each_other_in_a_circle() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/rpc");
    let mut imports = BTreeMap::<String, String>::new();
    for (path, text) in sources(&folder).into_iter().filter(|(path, _)| path.ends_with(".rs")) {
        let module = Path::new(&path).strip_prefix(&folder).unwrap().iter().next().unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap();
        *imports.entry(module.display().to_string().replace(".rs", "")).or_default() += code;
    }
    while !imports.is_empty() {
        let uses = |code: &str, module: &str| {
            ["super::", "rpc::"].iter().any(|parent| {
                [":", ";"].iter().any(|end| code.contains(&format!("{parent}{module}{end}")))
            })
        };
        let leaf =
            imports.iter().find(|(_, code)| !imports.keys().any(|module| uses(code, module)));
        let leaf = leaf
            .unwrap_or_else(|| panic!("there is a circle among {:?}", imports.keys()))
            .0
            .clone();
        imports.remove(&leaf);
    }
}
