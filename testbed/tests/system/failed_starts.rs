//! A private store whose files are damaged: the message names the cause and the cure, and nothing changes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ranknode_testbed::{Node, ranknode, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::start;

/// A stopped node that has sold 2 of 5 units, and its data folder.
fn stopped_store() -> (Node, PathBuf) {
    let mut node = Node::start(&[]);
    node.wire().pipeline([("SetStock", json!(["g", 5])), ("Reserve", json!(["g", 2]))]);
    node.process.end_with(Signal::TERM);
    let folder = node.process.path("ranknode-data");
    (node, folder)
}

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

fn start_in(folder: &Path) -> ranknode_testbed::Run {
    start(&["--data-dir", folder.to_str().unwrap()])
}

#[test]
fn a_missing_redis_folder_is_named_and_recover_makes_it_again() {
    let (mut node, folder) = stopped_store();
    fs::remove_dir_all(folder.join("appendonlydir")).unwrap();
    let (before, flags) = (files_in(&folder), ["--data-dir", folder.to_str().unwrap()]);
    start_in(&folder).failed_with("Redis has no store, but the ledger at");
    ranknode(&[&["recover", "--dry-run"], &flags[..]].concat()).succeeded();
    assert!(files_in(&folder) == before && !folder.join("appendonlydir").exists());
    ranknode(&[&["recover"], &flags[..]].concat()).succeeded();
    node.restart();
    assert_eq!(node.wire().ok("GetStock", json!(["g"]))["available"], 3);
}

#[test]
fn a_missing_manifest_is_not_written_anew() {
    let (_node, folder) = stopped_store();
    let files = folder.join("appendonlydir");
    fs::remove_file(files.join("appendonly.aof.manifest")).unwrap();
    let before = files_in(&files);
    start_in(&folder).failed_with("appendonly.aof.manifest: put that back");
    assert!(files_in(&files) == before);
}

#[test]
fn a_damaged_append_only_file_is_reported_in_the_words_of_redis() {
    let (_node, folder) = stopped_store();
    let file = folder.join("appendonlydir/appendonly.aof.1.incr.aof");
    fs::write(&file, [b"junk\r\n", &fs::read(&file).unwrap()[..]].concat()).unwrap();
    start_in(&folder).failed_with("Bad file format reading the append only file");
}

#[test]
fn a_batch_that_a_crash_left_half_written_never_takes_effect() {
    let mut node = Node::start(&["--ledger", "none"]);
    node.wire().ok("SetStock", json!(["g", 0]));
    node.wire().ok("CreateEnvelope", json!(["e", 30, 3, { "split": "equal" }]));
    node.wire().ok("Grab", json!(["last-grabber", "e"]));
    node.process.end_with(Signal::TERM);
    let file = node.process.path("ranknode-data/appendonlydir/appendonly.aof.1.incr.aof");
    let (whole, name) = (fs::read(&file).unwrap(), b"last-grabber");
    let last_mention = whole.windows(name.len()).rposition(|text| text == name).unwrap();
    fs::write(&file, &whole[..last_mention]).unwrap();

    // Redis by itself would pass over the half at its first start, and apply it at its second.
    for start in 1..=2 {
        node.restart();
        let mut wire = node.wire();
        assert_eq!(wire.ok("GetGrab", json!(["e", "last-grabber"])), json!(null));
        assert_eq!(wire.ok("GetEnvelope", json!(["e"]))["remaining"], 30);
        assert_eq!(wire.ok("AddStock", json!(["g", 1]))["total"], start);
        node.process.end_with(Signal::TERM);
    }
    assert!(node.process.log().contains("a write that a crash cut short"));
}

#[test]
fn a_ledger_file_that_is_cut_short_or_missing_is_named_and_left_alone() {
    let (_node, folder) = stopped_store();
    let file = folder.join("ledger.db");
    let whole = fs::read(&file).unwrap();
    for (length, cause) in
        [(whole.len() / 2, "malformed: put a copy of the file back"), (0, "names an empty one")]
    {
        fs::write(&file, &whole[..length]).unwrap();
        start_in(&folder).failed_with(cause);
        assert!(fs::read(&file).unwrap() == whole[..length]);
    }
    fs::remove_file(&file).unwrap();
    start_in(&folder).failed_with("ranknode replace-ledger");
    assert!(!file.exists());
}

#[test]
fn a_redis_that_cannot_write_says_why_and_is_started_less_and_less_often() {
    // Past this limit a write fails as it does on a full disk.
    let node = Node::start_in_shell("trap '' XFSZ; ulimit -f 200", &["--ledger", "none"]);
    let mut wire = node.wire();
    wait_until("the pauses to grow", || {
        wire.call("CreateEnvelope", json!(["e", 1_000_000, 90_000]));
        node.process.log().contains("started again in 2.0 s")
    });
    let log = node.process.log();
    assert!(log.contains("the private Redis failed: ") && log.contains("AOF"), "{log}");
}
