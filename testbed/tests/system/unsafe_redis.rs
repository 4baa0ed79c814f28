//! A Redis whose settings would lose writes is refused, with a cure that works.

use std::fs;
use std::process::Command;

use ranknode_testbed::{Node, Proxy, Redis, Run, wait_until};
use serde_json::json;

use crate::{one_node, start};

#[test]
fn a_redis_that_keeps_nothing_or_evicts_is_refused_until_its_cure_is_pasted() {
    for (settings, cause) in [
        // The delay has the node start while Redis is still writing its first file.
        ("appendonly no\nrdb-key-save-delay 300000", "neither an append-only file nor a replica"),
        ("maxmemory 1gb\nmaxmemory-policy volatile-lru", "maxmemory-policy volatile-lru"),
    ] {
        let mut redis = Redis::with(settings);
        let refusal = start(&["--redis", &redis.url()]);
        refusal.failed_with("--allow-unsafe-redis");
        assert!(refusal.err.contains(cause), "{refusal:?}");
        assert_eq!(redis.run::<i64>("DBSIZE"), 0);
        assert_eq!(redis.run::<Vec<redis::Value>>("FUNCTION LIST"), []);
        Node::start(&["--redis", &redis.url(), "--allow-unsafe-redis"])
            .wire()
            .ok("SetPlayer", json!([1, "at risk"]));

        for cure in refusal.err.lines().filter(|line| line.starts_with("  ")) {
            assert_eq!(Run::of(Command::new("sh").args(["-c", cure]), "").succeeded(), "OK\n");
        }
        let node = Node::start(&["--redis", &redis.url()]);
        node.wire().ok("SetPlayer", json!([2, "safe"]));
        redis.restart();
        assert_eq!(redis.run::<i64>("EXISTS playerInfo:1 playerInfo:2"), 2);
    }
}

#[test]
fn a_redis_that_will_not_say_is_refused() {
    let redis = Redis::with("rename-command INFO \"\"");
    start(&["--redis", &redis.url()]).failed_with("does not say whether it keeps its data");
}

#[test]
fn a_replica_will_do_and_a_store_that_has_lost_it_still_starts() {
    let redis = Redis::with("appendonly no");
    let replica = Redis::replica_of(&redis);
    drop((Node::on(&redis.url()), replica));
    let node = Node::start(&["--redis", &redis.url()]);
    assert_eq!(node.wire().ok("GetPlayer", json!([1]))["player_id"], 1);
    wait_until("the alert", || node.alerts().contains(&"no_replica".to_owned()));
}

#[test]
fn writes_stop_while_redis_evicts() {
    let (redis, node, mut wire) = one_node();
    redis.run::<()>("CONFIG SET maxmemory 1gb maxmemory-policy allkeys-lru");
    wait_until("the alert", || node.alerts() == ["writes_refused"]);
    wire.refused("AddPlayerExp", json!([1, 1]), 8, "CONFIG SET maxmemory-policy noeviction");
    assert_eq!(wire.ok("GetPlayer", json!([1]))["exp"], 0);
    assert!(!node.cli(&["status"]).out.starts_with("state           up"));
    redis.run::<()>("CONFIG SET maxmemory-policy noeviction");
    wait_until("writes", || wire.call("AddPlayerExp", json!([1, 1]))["errorcode"] == 0);
}

#[test]
fn half_of_a_write_in_a_torn_append_only_file_never_comes_back() {
    let mut redis = Redis::with("aof-load-truncated yes");
    let node = Node::on(&redis.url());
    let is_rewritten = |redis: &Redis| {
        redis.info("aof_rewrites") != "0" && redis.info("aof_rewrite_in_progress") == "0"
    };
    wait_until("the first rewrite", || is_rewritten(&redis));
    redis.process.kill();
    let files = fs::read_dir(redis.process.path("appendonlydir")).unwrap().flatten();
    let file =
        files.map(|file| file.path()).find(|path| path.to_str().unwrap().ends_with("incr.aof"));
    let half = b"*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$4\r\nhalf\r\n$1\r\n1\r\n*3\r\n$3\r\nSE";
    let file = file.unwrap();
    fs::write(&file, [&fs::read(&file).unwrap()[..], half].concat()).unwrap();
    for points in 1..=2 {
        redis.restart_unrepaired();
        wait_until("a write", || node.wire().call("AddPlayerExp", json!([1, 1]))["errorcode"] == 0);
        assert_eq!(redis.run::<i64>("HGET playerInfo:1 exp"), points);
        assert!(!redis.run::<bool>("EXISTS half"));
        wait_until("the rewrite", || is_rewritten(&redis));
    }
}

#[test]
fn what_redis_says_while_it_loads_is_not_taken_for_its_settings() {
    let redis = Redis::start();
    let proxy = Proxy::to(&redis.address());
    let node = Node::on(&format!("redis://{}", proxy.address));
    // Redis says this if its loading ends just after the question, and its file would then never be rewritten.
    let info = "run_id:abc\r\nmaxmemory_policy:noeviction\r\nloading:1\r\naof_enabled:0\r\n";
    proxy.answer_in_place("\nINFO\r", &format!("${}\r\n{info}\r\n", info.len()));
    wait_until("calls to stop", || node.process.log().contains("it is loading its data"));
    node.wire().refused("AddPlayerExp", json!([1, 1]), 8, "loading");
}

#[test]
fn an_error_from_a_proxy_before_redis_is_an_unknown_outcome() {
    let redis = Redis::start();
    let proxy = Proxy::to(&redis.address());
    let node = Node::on(&format!("redis://{}", proxy.address));
    node.wire().ok("SetStock", json!(["g", 5]));
    proxy.answer_in_place("reserve", "-upstream failure\r\n");
    node.wire().refused("Reserve", json!(["g", 1]), 9, "upstream");
    assert_eq!(redis.run::<i64>("HGET goods:g released"), 1);
}
