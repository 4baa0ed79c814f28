//! A movement is acknowledged from the ledger, and the ledger takes one history.

use ranknode_testbed::{Engine, Node, Redis, Sql, ranknode, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::erasure::{USER, erase};
use crate::healing::{money_keys, wait_until_healed};
use crate::{
    assert_refused, fields, job, leave_events_waiting, node_with, node_without_ledger, numbered,
    request, start, while_events_wait, with_id, writes,
};

#[test]
fn no_reply_rests_on_a_movement_that_the_ledger_lacks() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let nodes = [(); 3].map(|()| node_with(&redis, &sql, &[]));
    let mut wire = nodes[0].wire();
    wire.ok("CreateEnvelope", json!(["e", 90, 3, { "split": "equal" }]));
    let (grab, again) =
        (with_id("Grab", json!(["ann", "e"])), request("Grab", json!(["ann", "e"])));
    sql.while_commits_stall(|| {
        wire.send(grab.to_string());
        wait_until("the grab", || redis.run("HEXISTS envelope:record:e ann"));
        let mut others = [(&nodes[1], &grab), (&nodes[2], &again)].map(|(node, call)| {
            let mut wire = node.wire();
            wire.send(call.to_string());
            wire
        });
        assert_refused(&wire.reply(), 9, "ledger");
        for wire in &mut others {
            assert!(wire.reply()["error"].as_str().unwrap().contains("ledger"));
        }
        assert_eq!(nodes[0].alerts(), ["ledger_away"]);
        wire.refused("Grab", json!(["bob", "e"]), 8, "a commit has been waiting");
        wire.ok("SetPlayer", json!([1, "no money moves"]));
    });
    assert_eq!([&grab, &again].map(|call| wire.retry(call)["data"][0].take()), [30, -1]);
    assert_eq!(sql.rows("SELECT user_id FROM grabs"), ["ann"]);
}

#[test]
fn a_node_that_freezes_in_a_commit_does_not_stop_the_others_for_long() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let [frozen, other] = [(); 2].map(|()| node_with(&redis, &sql, &[]));
    let mut wire = frozen.wire();
    other.process.signal(Signal::STOP);
    sql.while_commits_stall(|| {
        wire.send(request("SetStock", json!(["g", 5])).to_string());
        let waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
        wait_until("the commit", || !sql.rows(waiting).is_empty());
        frozen.process.signal(Signal::STOP);
    });
    other.process.signal(Signal::CONT);
    assert_eq!(other.wire().retry(&with_id("Reserve", json!(["g", 1])))["data"][0], 1);
}

#[test]
fn a_redis_that_goes_back_while_sql_is_away_sells_and_expires_nothing() {
    for flags in [&[][..], &["--async-ledger"]] {
        let (mut redis, mut sql) = (Redis::start(), Sql::start(Engine::Postgres));
        let node = node_with(&redis, &sql, flags);
        let mut wire = node.wire();
        wire.ok("SetStock", json!(["g", 5]));
        wire.ok("Hold", json!(["g", "paid", 1, { "ttl_seconds": 3 }]));
        let snapshot = redis.snapshot();
        let deadline = wire.ok("ConfirmHold", json!(["g", "paid"]))["expires_at"].take();
        wire.ok("Reserve", json!(["g", 4]));
        node.wait_until_drained();
        sql.kill();
        redis.restore(Some(&snapshot));
        wire.retry(&request("SetPlayer", json!([1, "no money moves"])));
        wait_until("the deadline to be well past", || {
            wire.refused("Reserve", json!(["g", 1]), 8, "compared with the ledger");
            crate::in_millis(-1_500).as_str() > deadline.as_str().unwrap()
        });
        assert_eq!(redis.run::<i64>("HGET goods:g held"), 1);
        sql.restart();
        wait_until_healed(&mut wire);
        assert_eq!(wire.ok("GetHold", json!(["g", "paid"]))["state"], "confirmed");
        assert_eq!(wire.retry(&request("Reserve", json!(["g", 1])))["data"][0], 0);
        wait_until("the alerts", || node.alerts() == ["redis_went_back"]);
    }
}

#[test]
fn a_node_or_an_audit_needs_the_ledger_and_a_node_told_to_do_without_expires_nothing() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let hold = ("Hold", json!(["g", "h", 1, { "ttl_seconds": 2 }]));
    node_with(&redis, &sql, &[]).wire().pipeline([("SetStock", json!(["g", 5])), hold]);
    start(&["--redis", &redis.url()]).failed_with("this store has a ledger");
    ranknode(&["audit", "--redis", &redis.url()]).failed_with("this store has a ledger");
    let node = node_without_ledger(&redis.url());
    let mut wire = node.wire();
    wait_until("the deadline", || wire.ok("GetHold", json!(["g", "h"]))["state"] == "expired");
    wire.refused("Reserve", json!(["g", 1]), 8, "--ledger");
    wire.ok("SetPlayer", json!([1, "no money moves"]));
    assert_eq!(redis.run::<i64>("HGET goods:g held"), 1);
}

/// Another Redis with the data that `redis` has now, as a replica that is promoted has.
pub fn copy_of(redis: &Redis) -> Redis {
    let mut copy = Redis::start();
    copy.restore(Some(&redis.snapshot()));
    copy
}

#[test]
fn of_two_masters_the_one_that_was_compared_last_sells() {
    let (old, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let old_node = node_with(&old, &sql, &[]);
    old_node.wire().ok("SetStock", json!(["g", 3]));
    let new = copy_of(&old);
    assert_eq!(old_node.wire().ok("Reserve", json!(["g", 1])), 1);
    let new_node = node_with(&new, &sql, &[]);
    let refusal = old_node.wire().call("Reserve", json!(["g", 1]));
    assert!(refusal["errorcode"] == 8 || refusal["errorcode"] == 9, "{refusal}");
    assert_eq!(new_node.wire().pipeline(vec![("Reserve", json!(["g", 1])); 3]), [1, 1, 0]);
    old_node.wire().refused("Reserve", json!(["g", 1]), 8, "another Redis has become the master");
    old_node.wire().refused("SetPlayer", json!([1, "it would be lost"]), 8, "another Redis");
    assert_eq!(sql.rows("SELECT released FROM goods"), ["3"]);

    // The failover is called off.
    drop((new_node, new));
    assert_eq!(old_node.wire().retry(&request("Reserve", json!(["g", 1])))["data"][0], 0);
    job("audit", &old, &sql).succeeded();
}

#[test]
fn what_the_ledger_refused_is_taken_back_and_logged_and_its_request_ids_work_again() {
    let (mut old, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let mut old_node = node_with(&old, &sql, &["--async-ledger"]);
    writes::prepare(&mut old_node.wire());
    old_node.wait_until_drained();
    let new = copy_of(&old);
    // Boards are not in the ledger, so the deletion or the end of one is not taken back.
    let is_undone = |method: &str| !method.ends_with("Board") && method != "EraseUser";
    let calls = writes::each().filter(|(method, _)| is_undone(method)).zip(0..);
    let calls = calls.map(|((method, params), number)| match number % 2 {
        0 => with_id(method, params),
        _ => numbered(number, method, params),
    });
    let sales =
        [with_id("Reserve", json!(["{g}2", 1])), numbered(999, "Reserve", json!(["{g}2", 1]))];
    while_events_wait(&sql, || {
        for call in calls.chain(sales.clone()) {
            assert_eq!(old_node.wire().exchange(&call)["errorcode"], 0, "{call}");
        }
        old_node.process.kill();
    });
    node_with(&new, &sql, &[]).wire().ok("Reserve", json!(["g", 1, { "user_id": "di" }]));

    old.restart();
    old_node.restart();
    let mut wire = old_node.wire();
    wait_until_healed(&mut wire);
    assert_eq!(money_keys(&old), money_keys(&new));
    job("audit", &old, &sql).succeeded();
    assert!(old_node.process.log().contains("so it is taken back: grabbed, 30 of"));
    for sale in &sales {
        assert_eq!(fields(&wire.exchange(sale), "data replayed"), json!([[1], null]));
    }
    assert_eq!(wire.ok("GetStock", json!(["{g}2"]))["released"], 2);
}

#[test]
fn taking_back_keeps_the_holds_and_buyers_from_before_the_ledger() {
    let (mut old, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let ann = json!({ "user_id": "ann" });
    Node::on(&old.url()).wire().pipeline([
        ("SetStock", json!(["g", 9, { "per_user_limit": 3 }])),
        ("Hold", json!(["g", "h", 1, ann])),
        ("Reserve", json!(["g", 2, { "user_id": "ann", "order_id": "o" }])),
    ]);
    let sale = json!(["g", 1, { "user_id": "bob" }]);
    node_with(&old, &sql, &[]).wire().ok("Reserve", sale.clone());
    let new = copy_of(&old);
    let refused = [("ConfirmHold", json!(["g", "h"])), ("RefundHold", json!(["g", "o"]))];
    leave_events_waiting(&["--redis", &old.url()], &sql, refused);
    node_with(&new, &sql, &[]).wire().ok("Reserve", sale);
    old.restart();
    let node = node_with(&old, &sql, &[]);
    let mut wire = node.wire();
    let states =
        ["h", "o"].map(|id| fields(&wire.ok("GetHold", json!(["g", id])), "state refunded"));
    assert_eq!(states, [json!(["held", 0]), json!(["confirmed", 0])]);
    assert_eq!(wire.ok("Reserve", json!(["g", 1, ann])), 0);
    wire.ok("CancelHold", json!(["g", "h"]));
    assert_eq!(wire.ok("Reserve", json!(["g", 1, ann])), 1);
    job("audit", &old, &sql).succeeded();
}

#[test]
fn a_board_that_is_made_again_during_healing_is_refused_or_kept() {
    let (mut redis, mut sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let create =
        request("CreateBoard", json!(["b", { "rewards": [{ "to_rank": 1, "amount": 5 }] }]));
    wire.exchange(&create);
    wire.pipeline([
        ("SubmitScore", json!(["b", "ann", 1])),
        ("FinalizeBoard", json!(["b"])),
        ("ClaimReward", json!(["b", "ann"])),
        ("DeleteBoard", json!(["b"])),
    ]);
    sql.kill();
    redis.restore(None);
    wire.retry(&request("SetPlayer", json!([1, "no money moves"])));
    assert_refused(&wire.exchange(&create), 8, "healed");
    sql.restart();
    assert_eq!(wire.retry(&create)["errorcode"], 0);
    wire.ok("SubmitScore", json!(["b", "bob", 1]));
    redis.restart();
    wait_until_healed(&mut wire);
    assert_eq!(wire.ok("GetRange", json!(["b", 0, 9]))["total"], 1);
}

#[test]
fn an_id_that_came_back_after_its_erasure_keeps_its_share_through_interrupted_healing() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    erase(&mut wire, USER);
    let grab = ("Grab", json!([USER, "e"]));
    wire.pipeline([
        ("CreateEnvelope", json!(["e", 90, 3])),
        grab.clone(),
        ("SetStock", json!(["g", 30_000])),
    ]);
    wire.pipeline((0..30_000).map(|_| ("Reserve", json!(["g", 1]))));
    redis.restore(None);
    wait_until("the share", || redis.run(&format!("HEXISTS envelope:record:e {USER}")));
    node.process.kill();
    assert!(redis.run::<bool>("HEXISTS ranknode:store phase"), "the healer was too quick");
    node.restart();
    wait_until_healed(&mut node.wire());
    assert_eq!(node.wire().pipeline([grab]), [-1]);
}

#[test]
fn a_lost_score_raises_an_alert_and_a_restart_that_loses_nothing_does_not() {
    let mut redis = Redis::start();
    let node = Node::on(&redis.url());
    let (mut wire, exp) = (node.wire(), request("AddPlayerExp", json!([1, 1])));
    let snapshot = redis.snapshot();
    wire.exchange(&exp);
    redis.restart();
    wire.retry(&exp);
    assert_eq!(wire.ok("Status", json!([]))["alerts"], Value::Array(vec![]));
    redis.restore(Some(&snapshot));
    wire.retry(&exp);
    assert_eq!(node.alerts(), ["redis_went_back"]);
    assert_eq!(node.metric(r#"ranknode_alert{kind="redis_went_back"}"#), 1.0);
}
