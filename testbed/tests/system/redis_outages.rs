//! Whatever ails Redis, a call ends with a true answer, and the node recovers by itself.

use std::io::Write;

use ranknode_testbed::{Node, Redis, Wire, free_port, http_get, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::one_node;

fn wait_until_writable(wire: &mut Wire) {
    wait_until("the node to recover", || {
        wire.call("AddPlayerExp", json!([5, 1]))["errorcode"] == 0
    });
}

#[test]
fn while_redis_is_down_calls_are_unavailable_and_the_check_fails() {
    let (mut redis, node, mut wire) = one_node();
    redis.process.kill();
    wait_until("the check to fail", || http_get(&node.http, "/check").unwrap().0 == 503);
    wire.refused("AddPlayerExp", json!([1, 1]), 8, "Redis");
    wire.refused("GetPlayerByLvRank", json!([0, 1]), 8, "Redis");
    assert_eq!(wire.ok("Status", json!([]))["store"]["reachable_partitions"], 0);
    redis.restart();
    wait_until_writable(&mut wire);
    assert_eq!(wire.ok("GetPlayer", json!([1]))["exp"], 0);
    assert_eq!(http_get(&node.http, "/check").unwrap().0, 200);
}

#[test]
fn a_frozen_redis_gives_8_or_9_and_a_flood_meanwhile_is_pushed_back() {
    let (redis, node, mut wire) = one_node();
    redis.process.signal(Signal::STOP);
    let mut flood = node.wire();
    flood.socket().set_write_timeout(Some(std::time::Duration::from_millis(500))).unwrap();
    let requests = r#"{"func_name":"GetPlayer","params":[1]}"#.repeat(1_000_000);
    assert!(flood.socket().write_all(requests.as_bytes()).is_err(), "the node took 38 MB of calls");
    let code = wire.call("AddPlayerExp", json!([1, 1]))["errorcode"].take();
    assert!(code == 8 || code == 9, "{code}");
    assert!(node.metric("ranknode_queue_depth") < 200.0);
    drop(flood);
    redis.process.signal(Signal::CONT);
    wait_until_writable(&mut wire);
    assert!(code == 9 || wire.ok("GetPlayer", json!([1]))["exp"] == 0);
}

#[test]
fn while_redis_loads_its_data_calls_are_unavailable() {
    let redis = Redis::with(
        "enable-debug-command yes\nloading-process-events-interval-bytes 1024\nrdbcompression no",
    );
    let node = Node::on(&redis.url());
    let mut wire = node.wire();
    redis.run::<()>("DEBUG POPULATE 1000 filler 2000");
    redis.run::<()>("CONFIG SET key-load-delay 8000");
    std::thread::scope(|scope| {
        scope.spawn(|| redis.run::<()>("DEBUG RELOAD"));
        wait_until("the loading", || redis.info("loading") == "1");
        wire.refused("AddPlayerExp", json!([1, 1]), 8, "Redis");
    });
    wait_until_writable(&mut wire);
    assert_eq!(wire.ok("GetPlayer", json!([1]))["exp"], 0);
}

#[test]
fn reads_go_on_while_redis_is_full_or_read_only() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 5]));
    let read_only = format!("REPLICAOF 127.0.0.1 {}", free_port());
    for (harm, cause, cure) in [
        ("CONFIG SET maxmemory 1", "OOM", "CONFIG SET maxmemory 0"),
        (&read_only, "READONLY", "REPLICAOF NO ONE"),
    ] {
        redis.run::<()>(harm);
        wire.send(
            r#"{"func_name":"Reserve","params":["g",1]}{"func_name":"GetStock","params":["g"]}"#,
        );
        let refusal = wire.reply();
        assert!(
            refusal["errorcode"] == 8 && refusal["error"].as_str().unwrap().contains(cause),
            "{refusal}"
        );
        assert_eq!(wire.reply()["data"][0]["released"], 0);
        redis.run::<()>(cure);
        wait_until_writable(&mut wire);
    }
}

#[test]
fn a_grab_succeeds_after_the_scripts_are_flushed() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("CreateEnvelope", json!(["e", 100, 1]));
    redis.run::<()>("SCRIPT FLUSH");
    assert_eq!(wire.ok("Grab", json!(["u", "e"])), 100);
}

#[test]
fn an_evicting_policy_is_reported_at_the_start() {
    let redis = Redis::with("maxmemory-policy allkeys-lru");
    assert!(Node::on(&redis.url()).process.log().contains("maxmemory-policy allkeys-lru"));
}

#[test]
fn too_few_replicas_leave_a_writes_outcome_unknown() {
    let redis = Redis::start();
    let mut replica = Redis::with(&format!("replicaof 127.0.0.1 {}", redis.port));
    let node = Node::start(&["--redis", &redis.url(), "--min-replicas", "1", "--demo-players"]);
    let mut wire = node.wire();
    replica.process.kill();
    let request = json!({ "func_name": "AddPlayerExp", "params": [1, 7], "request_id": "r" });
    for _first_and_replay in 0..2 {
        let reply = wire.exchange(&request);
        assert!(
            reply["errorcode"] == 9
                && reply["error"].as_str().unwrap().contains("0 of 1 Redis replicas"),
            "{reply}"
        );
    }
    replica.restart();
    wait_until("the replica", || wire.exchange(&request)["errorcode"] == 0);
    assert_eq!(replica.run::<i64>("HGET playerInfo:1 exp"), 7);
}
