//! An export beside callers: from a snapshot where there is one, and if asked with a pause that all can see.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};

use ranknode_testbed::{
    Engine, Node, Process, Proxy, Redis, Run, Sql, command_without_settings, program, ranknode,
    wait_until,
};
use rustix::process::{Signal, geteuid};
use serde_json::{Value, json};

use crate::{job, leave_events_waiting, node_with, one_node};

const WILL_PAUSE: &str = "writes will be paused";

fn header_of(backup: &str) -> Value {
    backup.lines().next().unwrap().parse::<Value>().unwrap()["ranknode_backup"].take()
}

fn start_export(flags: &[&str]) -> Process {
    Process::start(|folder| {
        let mut command = command_without_settings(program("ranknode"));
        command.args(["export", "backup.jsonl"]).args(flags).env("TMPDIR", folder);
        command
    })
}

#[test]
fn no_write_is_refused_beside_the_export_of_a_private_store() {
    let node = Node::start(&[]);
    let folder = node.process.path("ranknode-data").display().to_string();
    let mut wire = node.wire();
    wire.pipeline((0..5_000).map(|id| ("SetPlayer", json!([id, "p"]))));
    wire.ok("SetStock", json!(["g", 1_000_000]));
    let export = std::thread::scope(|scope| {
        let export = scope.spawn(|| ranknode(&["export", "--data-dir", &folder]));
        while !export.is_finished() {
            wire.ok("Reserve", json!(["g", 1]));
        }
        export.join().unwrap()
    });
    assert!(!export.err.contains(WILL_PAUSE), "{}", export.err);

    // The position is that of the snapshot's last sale, whether or not the ledger had it by then.
    let (backup, copy) = (export.succeeded(), Redis::start());
    let file = copy.process.path("backup.jsonl");
    fs::write(&file, &backup).unwrap();
    ranknode(&["import", file.to_str().unwrap(), "--redis", &copy.url()]).succeeded();
    let sold: i64 = copy.run("HGET goods:g released");
    assert_eq!(header_of(&backup)["ledger"]["last_seq"], sold + 1);
}

#[test]
fn events_that_wait_in_a_snapshot_reach_the_ledger_first() {
    for settings in ["repl-diskless-sync yes", "repl-diskless-sync no"] {
        let (redis, sql) =
            (Redis::with(&format!("{settings}\nrequirepass secret")), Sql::start(Engine::Sqlite));
        let store =
            ["--redis", &format!("redis://:secret@{}/3", redis.address()), "--namespace", "eu"];
        leave_events_waiting(&store, &sql, (1..=7).map(|total| ("SetStock", json!(["g", total]))));
        let export = ranknode(&[&["export", "--ledger", &sql.url], &store[..]].concat());
        assert!(!export.err.contains(WILL_PAUSE), "{}", export.err);
        assert_eq!(header_of(&export.succeeded())["ledger"]["last_seq"], 7);
        assert_eq!(sql.rows("SELECT COUNT(*) FROM events"), ["7"]);
    }
}

#[test]
fn where_there_is_no_snapshot_it_says_why_and_pauses_nothing() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let _node = node_with(&redis, &sql, &[]);
    let fails = |run: Run, cause: &str| {
        run.failed_with(cause);
        run.failed_with("add --pause");
        assert!(run.out.is_empty() && !run.err.contains(WILL_PAUSE), "{run:?}");
    };
    fails(ranknode(&["export", "--redis", &redis.url()]), "needs the store's --ledger");
    let mut bare = command_without_settings(program("ranknode"));
    bare.args(["export", "--redis", &redis.url(), "--ledger", &sql.url]).env("PATH", "/nowhere");
    fails(Run::of(&mut bare, ""), "needs redis-server");
    let deep = redis.process.path(&"d".repeat(100));
    fs::create_dir(&deep).unwrap();
    fails(
        Run::of(bare.env("PATH", std::env::var("PATH").unwrap()).env("TMPDIR", deep), ""),
        "too long",
    );
    redis.run::<()>("ACL SETUSER default -psync");
    fails(job("export", &redis, &sql), "may not run PSYNC");

    let managed = Redis::with("rename-command PSYNC \"\"");
    let _node = Node::on(&managed.url());
    fails(ranknode(&["export", "--redis", &managed.url()]), "has no PSYNC");
}

#[test]
fn valkey_gets_a_snapshot_that_redis_cannot_read() {
    let (redis, _node, _wire) = one_node();
    // The first stands for a release that is too old, and the second is the real program under the other's name.
    let path = std::env::var("PATH").unwrap();
    for (name, script) in [
        ("redis-server", "echo '1:M # Cannot handle RDB format version 80'".to_owned()),
        ("valkey-server", format!(r#"PATH='{path}' exec redis-server "$@""#)),
    ] {
        // A shell writes it: a child of another test could inherit our open file, and Linux would not run it then.
        let mut write = Command::new("sh");
        write.args(["-ec", r#"cat >"$0"; chmod +x "$0""#]).arg(redis.process.path(name));
        Run::of(&mut write, &format!("#!/bin/sh\n{script}")).succeeded();
    }
    let mut export = command_without_settings(program("ranknode"));
    export.args(["export", "--redis", &redis.url()]).env("PATH", redis.process.path(""));
    let run = Run::of(&mut export, "");
    assert!(!run.err.contains(WILL_PAUSE) && run.out.contains("playerInfo:1"), "{run:?}");
    fs::remove_file(redis.process.path("valkey-server")).unwrap();
    Run::of(&mut export, "").failed_with("RDB format version 80");
}

#[test]
fn a_pause_is_shown_and_ends_with_its_export() {
    let (redis, node, mut wire) = one_node();
    wire.pipeline((0..30_000).map(|id| ("SetPlayer", json!([id, "p"]))));
    let proxy = Proxy::to(&redis.address());
    proxy.delay_replies(std::time::Duration::from_millis(50));
    for signal in [Signal::INT, Signal::STOP, Signal::KILL] {
        let export = start_export(&["--pause", "--redis", &format!("redis://{}", proxy.address)]);
        wait_until("the pause", || node.alerts() == ["writes_paused"]);
        assert!(export.log().starts_with(WILL_PAUSE));
        wait_until("the log", || node.process.log().contains("an export has paused writes"));
        assert_eq!(node.metric(r#"ranknode_alert{kind="writes_paused"}"#), 1.0);
        wire.refused("AddPlayerExp", json!([1, 1]), 8, "paused for an export");
        export.signal(signal);
        let until: i64 = redis.run("HGET ranknode:store paused_until");
        assert!(until <= jiff::Timestamp::now().as_millisecond() + 1_800);
        wait_until("the pause to end", || node.alerts().is_empty());
        wire.ok("AddPlayerExp", json!([1, 1]));
        assert!(!export.path("backup.jsonl").exists());
    }
}

#[test]
fn a_reader_that_stalls_keeps_no_write_waiting() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline((0..5_000).map(|id| ("SetPlayer", json!([id, "p"]))));
    let mut command = command_without_settings(program("ranknode"));
    command
        .args(["export", "--pause", "--redis", &redis.url()])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut export = command.spawn().unwrap();
    std::io::Read::read_exact(export.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    wire.ok("AddPlayerExp", json!([1, 1]));
    let ended = export.wait_with_output().unwrap();
    assert!(
        ended.status.success() && String::from_utf8(ended.stdout).unwrap().contains(r#"{"end":"#)
    );
}

#[test]
fn an_export_that_is_killed_leaves_no_redis_behind() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline((0..30_000).map(|id| ("SetPlayer", json!([id, "p"]))));
    let mut export = start_export(&["--redis", &redis.url()]);
    let folder = export.path("");
    let is_served = || {
        let mut folders = fs::read_dir(&folder).unwrap().flatten();
        folders.any(|entry| {
            std::os::unix::net::UnixStream::connect(entry.path().join("redis.sock")).is_ok()
        })
    };
    wait_until("the snapshot's Redis", is_served);
    export.kill();
    wait_until("it to end", || !is_served());
}

#[test]
fn a_link_or_a_pipe_is_written_through_and_a_folder_is_refused() {
    let (redis, _node, _wire) = one_node();
    let [file, link, pipe, folder] =
        ["file", "link", "pipe", ""].map(|name| redis.process.path(name));
    let export =
        |path: &Path| ranknode(&["export", path.to_str().unwrap(), "--redis", &redis.url()]);
    fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    export(&link).succeeded();
    assert_eq!(header_of(&fs::read_to_string(&file).unwrap())["format"], 3);

    Run::of(Command::new("mkfifo").arg(&pipe), "").succeeded();
    let read = std::thread::scope(|scope| {
        let reader = scope.spawn(|| Run::of(Command::new("cat").arg(&pipe), ""));
        export(&pipe).succeeded();
        reader.join().unwrap().succeeded()
    });
    assert_eq!(header_of(&read)["format"], 3);
    export(&folder).failed_with("Is a directory");
}

/// The users who own anything in a folder.
fn owners_in(folder: &Path) -> Vec<String> {
    let listed =
        Run::of(Command::new("find").arg(folder).args(["-printf", "%U\n"]), "").succeeded();
    let mut owners: Vec<_> = listed.lines().map(str::to_owned).collect();
    owners.dedup();
    owners
}

#[test]
fn an_import_by_root_leaves_the_data_folder_to_its_owner() {
    let (redis, _node, _wire) = one_node();
    let (file, home) = (redis.process.path("backup.jsonl"), redis.process.path("home"));
    fs::write(&file, ranknode(&["export", "--redis", &redis.url()]).succeeded()).unwrap();
    fs::create_dir_all(home.join("data")).unwrap();
    let is_root = geteuid().is_root();
    if is_root {
        Run::of(Command::new("chown").args(["-R", "65534"]).arg(&home), "").succeeded();
    }
    for folder in ["data", "new/data"] {
        let mut root = command_without_settings(if is_root { "env" } else { "sudo" });
        root.arg(program("ranknode"))
            .arg("import")
            .arg(&file)
            .arg("--data-dir")
            .arg(home.join(folder));
        Run::of(&mut root, "").succeeded();
        assert!(home.join(folder).join("ledger.db").exists());
    }
    assert_eq!(owners_in(&home), [home.metadata().unwrap().uid().to_string()]);
}
