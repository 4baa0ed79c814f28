//! No reply and no ledger row says more than the replicas have confirmed.

use ranknode_testbed::{Engine, Node, Redis, Sql, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::{assert_refused, node_with, request, with_id};

#[test]
fn a_write_and_its_replay_are_unknown_until_a_replica_has_them() {
    for (refusal, cure) in [
        ("PING", "PING"),
        ("CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0"),
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"),
    ] {
        let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
        let mut replica = Redis::replica_of(&redis);
        let node = node_with(&redis, &sql, &["--min-replicas", "1"]);
        let mut wire = node.wire();
        wire.ok("SetStock", json!(["g", 5]));
        node.wait_until_drained();
        replica.process.kill();
        let sale = with_id("Reserve", json!(["g", 1]));
        // If the drainer's last batch is still waiting for the replica, the first try is never sent.
        let mut reply = wire.exchange(&sale);
        if reply["errorcode"] == 8 {
            assert_refused(&reply, 8, "was not sent");
            reply = wire.exchange(&sale);
        }
        assert_refused(&reply, 9, "0 of 1 Redis replicas");

        redis.run::<()>(refusal);
        // On a new connection, WAIT alone would find no write to wait for.
        redis.run::<()>("CLIENT KILL TYPE normal");
        for _ in 0..30 {
            let reply = wire.exchange(&sale);
            assert!(reply["errorcode"] == 9, "after {refusal}: {reply}");
            assert_eq!(sql.rows("SELECT kind FROM events"), ["stock_set"], "after {refusal}");
        }

        redis.run::<()>(cure);
        replica.restart();
        wait_until("the replica", || wire.exchange(&sale)["data"][0] == 1);
        assert_eq!(replica.run::<i64>("HGET goods:g released"), 1);
    }
}

#[test]
fn the_batches_of_a_pipeline_do_not_each_wait_for_missing_replicas() {
    let redis = Redis::start();
    let mut replica = Redis::replica_of(&redis);
    let node = Node::start(&["--redis", &redis.url(), "--min-replicas", "1", "--demo-players"]);
    replica.process.kill();
    // A second for each of their batches would outlast the wait below.
    let pair = [request("AddPlayerExp", json!([1, 1])), request("ListBoards", json!([]))];
    let (mut wire, mut answered) = (node.wire(), 0);
    wire.send(pair.map(|request| request.to_string()).concat().repeat(100));
    wait_until("every reply", || {
        assert_ne!(wire.reply()["errorcode"], 0);
        wire.reply();
        answered += 1;
        answered == 100
    });
}

#[test]
fn by_default_a_write_waits_for_the_replica_and_goes_on_once_that_is_surely_gone() {
    let redis = Redis::start();
    let mut replica = Redis::replica_of(&redis);
    let node = Node::on(&redis.url());
    let (mut wire, exp) = (node.wire(), with_id("AddPlayerExp", json!([1, 1])));
    replica.process.signal(Signal::STOP);
    assert_refused(&wire.exchange(&exp), 9, "0 of 1 Redis replicas");
    replica.process.kill();
    wait_until("the alerts", || node.alerts() == ["writes_refused", "no_replica"]);
    assert_eq!(wire.ok("GetPlayer", json!([2]))["exp"], 0);
    assert_eq!(wire.retry(&exp)["errorcode"], 0);
    assert_eq!(wire.ok("GetPlayer", json!([1]))["exp"], 1);
    assert_eq!(node.alerts(), ["no_replica"]);
    replica.restart();
    wait_until("the alert to end", || node.alerts().is_empty());
}

#[test]
fn a_node_that_was_frozen_while_a_replica_came_and_was_promoted_waits_for_it_too() {
    let redis = Redis::start();
    let (frozen, watching) = (Node::on(&redis.url()), Node::on(&redis.url()));
    let mut wire = frozen.wire();
    wire.ok("AddPlayerExp", json!([1, 1]));
    frozen.process.signal(Signal::STOP);
    let replica = Redis::replica_of(&redis);
    let recorded = || redis.run::<Option<u16>>("HGET ranknode:store replicas");
    wait_until("the replica to count", || recorded() == Some(1));
    replica.run::<()>("REPLICAOF NO ONE");
    wait_until("the alerts", || watching.alerts() == ["writes_refused", "no_replica"]);
    frozen.process.signal(Signal::CONT);
    assert_refused(
        &wire.exchange(&request("AddPlayerExp", json!([1, 1]))),
        9,
        "0 of 1 Redis replicas",
    );
}

#[test]
fn a_retry_that_was_answered_while_writes_were_refused_does_not_pass_for_a_lost_write() {
    for (refusal, cure) in [
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"),
        ("ACL SETUSER default -hset", "ACL SETUSER default +@all"),
    ] {
        let redis = Redis::start();
        let _replica = Redis::replica_of(&redis);
        let node = Node::on(&redis.url());
        let (mut wire, exp) = (node.wire(), with_id("AddPlayerExp", json!([1, 1])));
        assert_eq!(wire.retry(&exp)["errorcode"], 0);
        redis.run::<()>(refusal);
        assert_eq!(wire.retry(&exp)["errorcode"], 0);
        redis.run::<()>(cure);
        // When its replicas change, a node asks Redis for the last batch that it acknowledged.
        let _second_replica = Redis::replica_of(&redis);
        let recorded = || redis.run::<Option<u16>>("HGET ranknode:store replicas");
        wait_until("the replica to count", || recorded() == Some(2));
        assert!(!node.alerts().contains(&"redis_went_back".to_owned()), "after {refusal}");
    }
}

#[test]
fn a_node_starts_and_serves_reads_while_the_replica_that_it_needs_is_down() {
    let redis = Redis::start();
    let replica = Redis::replica_of(&redis);
    drop((Node::on(&redis.url()), replica));
    let node = Node::start(&["--redis", &redis.url(), "--min-replicas", "1"]);
    assert_eq!(node.wire().ok("GetPlayer", json!([1]))["player_id"], 1);
    wait_until("the alerts", || node.alerts() == ["writes_refused", "no_replica"]);
    assert_eq!(node.metric(r#"ranknode_alert{kind="writes_refused"}"#), 1.0);
    let status = node.cli(&["status"]).out;
    assert!(
        !status.starts_with("state           up") && status.contains("--min-replicas"),
        "{status}"
    );
}
