//! Starting, stopping and crashing, and the private Redis.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use ranknode_testbed::{
    Node, Process, Proxy, Redis, Run, command_without_settings, free_port, program, ranknode,
    wait_for, wait_until,
};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

use crate::{one_node, start};

#[track_caller]
fn assert_one_line(run: &Run, advice: &str) {
    run.failed_with(advice);
    assert!(run.err.lines().count() == 1 && !run.err.contains("hunter2"), "{run:?}");
}

fn private_redis(node: &Node) -> Pid {
    let socket = redis::ConnectionAddr::Unix(node.process.path("ranknode-data/redis.sock"));
    let mut connection =
        wait_for("Redis", || redis::Client::open(socket.clone()).unwrap().get_connection().ok());
    let info: redis::InfoDict = redis::cmd("INFO").query(&mut connection).unwrap();
    Pid::from_raw(info.get("process_id").unwrap()).unwrap()
}

/// Pipelines +1s until the connection ends, and interrupts after 500. Returns how many were acknowledged.
fn count_acknowledged(node: &mut Node, interrupt: impl FnOnce(&mut Node)) -> i64 {
    let mut socket = node.wire().socket().try_clone().unwrap();
    let mut replies = BufReader::new(socket.try_clone().unwrap()).lines().map_while(Result::ok);
    let requests = r#"{"func_name":"AddPlayerExp","params":[1,1]}"#.repeat(20_000);
    std::thread::scope(|scope| {
        scope.spawn(|| socket.write_all(requests.as_bytes()));
        assert!(replies.by_ref().take(500).all(|line| line.ends_with(r#""errorcode":0}"#)));
        let rest =
            scope.spawn(|| replies.filter(|line| line.ends_with(r#""errorcode":0}"#)).count());
        interrupt(node);
        500 + rest.join().unwrap() as i64
    })
}

fn points(node: &Node) -> i64 {
    let player = node.wire().ok("GetPlayer", json!([1]));
    (player["lv"].as_i64().unwrap() - 1) * 100 + player["exp"].as_i64().unwrap()
}

#[test]
fn kill_9_of_the_node_or_of_its_redis_too_loses_nothing_acknowledged() {
    let mut node = Node::start(&[]);
    node.wire().ok("DeletePlayer", json!([5]));
    for kills_redis in [false, true] {
        let (before, redis) = (points(&node), private_redis(&node));
        let acknowledged = count_acknowledged(&mut node, |node| {
            node.process.kill();
            if kills_redis {
                kill_process(redis, Signal::KILL).unwrap();
            }
        });
        node.restart();
        assert!(points(&node) >= before + acknowledged);
        assert_ne!(private_redis(&node), redis);
    }
    assert_eq!(node.wire().ok("GetPlayer", json!([5])), Value::Null, "demo players come only once");
}

#[test]
fn a_private_redis_that_dies_is_started_again() {
    let node = Node::start(&[]);
    node.wire().ok("AddPlayerExp", json!([1, 7]));
    kill_process(private_redis(&node), Signal::KILL).unwrap();
    wait_until("Redis to return", || {
        node.wire().call("GetPlayer", json!([1]))["data"][0]["exp"] == 7
    });
}

#[test]
fn sigterm_answers_every_call_that_took_effect_and_stops_the_private_redis() {
    let mut node = Node::start(&[]);
    let (redis, mut idle) = (private_redis(&node), node.wire());
    let acknowledged = count_acknowledged(&mut node, |node| {
        assert!(node.process.end_with(Signal::TERM).success());
    });
    assert_eq!(idle.line(), "");
    assert!(test_kill_process(redis).is_err());
    node.restart();
    assert_eq!(points(&node), acknowledged);
}

#[test]
fn a_data_folder_has_one_node_and_may_have_a_long_path() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("a long name, 很长 ?#%20 ".repeat(6)).display().to_string();
    let mut node = Node::start(&["--data-dir", &folder]);
    node.wire().ok("SetStock", json!(["g", 1]));
    assert_one_line(&start(&["--data-dir", &folder]), "another ranknode is using");
    node.process.end_with(Signal::INT);
    assert!(
        ranknode(&["audit", "--data-dir", &folder]).succeeded().contains("goods: 1, events: 1")
    );
}

fn spawn(words: &[&str]) -> Process {
    Process::start(|_| {
        let mut command = command_without_settings(program("ranknode"));
        command.args(words);
        command
    })
}

#[test]
fn a_job_can_be_stopped_while_it_waits_for_the_private_redis() {
    let mut node = Node::start(&[]);
    node.process.end_with(Signal::TERM);
    let folder = node.process.path("ranknode-data");
    let orphan = std::fs::File::open(folder.join("redis.lock")).unwrap();
    orphan.lock().unwrap();
    std::fs::remove_file(folder.join("node.lock")).unwrap();
    let mut audit = spawn(&["audit", "--data-dir", folder.to_str().unwrap()]);
    wait_until("the job to take the folder", || folder.join("node.lock").exists());
    assert_eq!(audit.end_with(Signal::TERM).code(), Some(1));
    assert!(audit.log().contains("interrupted"), "{}", audit.log());
}

#[test]
fn a_node_can_be_stopped_while_it_opens_its_store() {
    let redis = Redis::start();
    let proxy = Proxy::to(&redis.address());
    proxy.lose_replies_to("FCALL", 1_000);
    let mut node =
        spawn(&["--listen", "0", "--http", "0", "--redis", &format!("redis://{}", proxy.address)]);
    wait_until("its first script", || proxy.losses_left() < 1_000);
    assert!(node.end_with(Signal::TERM).success(), "{}", node.log());
}

#[test]
fn a_failure_to_start_is_one_line_that_says_what_to_do() {
    let (redis, node, _wire) = one_node();
    assert_one_line(
        &ranknode(&["--listen", &node.address]),
        "is taken: stop the program that has it, or choose another with --listen",
    );
    assert_one_line(&ranknode(&["--listen", "0", "--http", &node.http]), "with --http");

    let guarded = Redis::with("requirepass right");
    assert_one_line(
        &start(&["--redis", &format!("redis://:hunter2@{}", guarded.address())]),
        "refused the user or password",
    );
    assert_one_line(&start(&["--redis", &guarded.url()]), "needs a password");
    assert_one_line(
        &start(&["--redis", &format!("redis://:hunter2@127.0.0.1:{}", free_port())]),
        "check --redis",
    );
    let ledger = format!("postgres://game:hunter2@127.0.0.1:{}/ledger", free_port());
    assert_one_line(&start(&["--redis", &redis.url(), "--ledger", &ledger]), "check --ledger");

    let mut without_redis = Command::new(program("ranknode"));
    without_redis
        .env_clear()
        .env("PATH", redis.process.path(""))
        .current_dir(redis.process.path(""));
    assert_one_line(
        &Run::of(without_redis.args(["--listen", "0", "--http", "0"]), ""),
        "redis-server is not on PATH: install",
    );
}
