//! The files that are generated from the method table are current. `scripts/generate` writes them again.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_generated_files_are_current() {
    let methods: Vec<_> = ranknode_handlers::describe_methods().collect();
    for (path, text) in ranknode_generator::built_in_files(&methods) {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
        let is_current = fs::read_to_string(&file).is_ok_and(|present| present == text);
        if env::var_os("RANKNODE_GENERATE").is_none() {
            assert!(is_current, "{path} is stale: run scripts/generate");
        } else if !is_current {
            fs::write(file, text).unwrap();
        }
    }
}
