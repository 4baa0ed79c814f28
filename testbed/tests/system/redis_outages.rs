//! Whatever ails Redis, a call ends with a true answer, and the node recovers by itself.

use std::io::Write;
use std::net::Shutdown;
use std::time::Duration;

use ranknode_testbed::{Node, Proxy, Redis, Wire, free_port, http_get, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::{assert_refused, one_node, request};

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
    flood.socket().set_write_timeout(Some(Duration::from_millis(500))).unwrap();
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
fn while_redis_is_frozen_the_calls_of_a_pipeline_do_not_each_wait_for_it() {
    let (redis, _node, mut wire) = one_node();
    redis.process.signal(Signal::STOP);
    // One wait for each of these would outlast the connection's patience many times.
    let reads = [request("GetPlayer", json!([1])), request("ListBoards", json!([]))];
    wire.send(reads.map(|read| read.to_string()).concat().repeat(200));
    wire.socket().shutdown(Shutdown::Write).unwrap();
    let mut refused = 0;
    wait_until("every reply", || {
        assert_refused(&wire.reply(), 8, "Redis");
        refused += 1;
        refused == 400
    });
}

#[test]
fn the_check_passes_while_callers_overload_the_node_and_the_log_says_overload() {
    let redis = Redis::start();
    let proxy = Proxy::to(&redis.address());
    let node = Node::start(&["--redis", &format!("redis://{}", proxy.address)]);
    node.wire().ok("CreateBoard", json!(["b"]));
    // Redis works, but takes only a few thousand calls a second from this node.
    proxy.delay_replies(Duration::from_millis(300));
    let scores = request("SubmitScore", json!(["b", "ann", 1])).to_string().repeat(128);
    let mut flood: Vec<_> = (0..600).map(|_| node.wire()).collect();
    flood.iter_mut().for_each(|wire| wire.send(&scores));
    wait_until("the log to say overload", || {
        assert_eq!(http_get(&node.http, "/check").unwrap(), (200, "ok\n".to_owned()));
        node.process.log().contains("the node is overloaded")
    });
    assert!(!node.process.log().contains("calls are failing"));
}
