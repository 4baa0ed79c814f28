//! `DeleteStock`, and what is left of a good afterwards.

use ranknode_testbed::{Engine, Node, Redis, Sql, wait_until};
use serde_json::{Value, json};

use crate::healing::{money_keys, wait_until_healed};
use crate::one_history::copy_of;
use crate::wallets::coins;
use crate::{atomic, column, fields, job, leave_events_waiting, node_with, one_node};

fn make() -> (&'static str, Value) {
    ("SetStock", json!(["g", 9, { "per_user_limit": 2 }]))
}

fn order(id: &str, user: &str) -> (&'static str, Value) {
    ("Reserve", json!(["g", 2, { "user_id": user, "order_id": id }]))
}

fn delete() -> (&'static str, Value) {
    ("DeleteStock", json!(["g"]))
}

#[test]
fn its_orders_can_be_seen_but_not_refunded_and_a_new_good_knows_nothing_of_them() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([
        ("Credit", json!(["ann", "coins", 100])),
        ("SetStock", json!(["g", 9, { "per_user_limit": 3, "price": 10, "currency": "coins" }])),
        order("o", "ann"),
        ("Hold", json!(["g", "h", 1, { "user_id": "ann" }])),
    ]);
    wire.refused("DeleteStock", json!(["g"]), 5, "1 of its units are held");
    let replies =
        wire.pipeline([("ConfirmHold", json!(["g", "h"])), delete(), delete(), order("o", "ann")]);
    assert_eq!(replies[1..], [json!(true), json!(false), json!(2)]);
    assert_eq!(wire.ok("ListStock", json!([]))["stocks"], json!([]));
    assert_eq!(wire.ok("GetHold", json!(["g", "o"]))["state"], "confirmed");
    wire.refused("RefundHold", json!(["g", "o"]), 5, "has been deleted");

    let stock = wire.pipeline([make()]).remove(0);
    assert_eq!(fields(&stock, "released price"), json!([0, null]));
    wire.refused("RefundHold", json!(["g", "o"]), 5, "has been deleted");
    assert_eq!(wire.ok("GetHold", json!(["g", "o"])), Value::Null);
    // The new order has the old one's id, and none of its price.
    wire.pipeline([order("o", "ann"), ("RefundHold", json!(["g", "o"]))]);
    assert_eq!(coins(&mut wire, "ann"), 70);
}

#[test]
fn a_cancel_that_overtakes_both_the_new_good_and_its_hold_still_counts() {
    let (_redis, _node, mut wire) = one_node();
    let hold = ("Hold", json!(["g", "h", 1, { "user_id": "ann" }]));
    let replies =
        wire.pipeline([make(), delete(), ("CancelHold", json!(["g", "h"])), make(), hold]);
    assert_eq!(replies[4]["state"], "cancelled");
}

#[test]
fn no_key_is_left_after_the_retention() {
    let redis = Redis::start();
    let node = Node::start(&["--redis", &redis.url(), "--retention", "1s"]);
    let rules = json!({ "per_user_limit": 2, "limit_period": "daily" });
    let hold = ("Hold", json!(["g", "h", 1, { "user_id": "bob" }]));
    let cancel = ("CancelHold", json!(["g", "h"]));
    node.wire().pipeline([
        ("SetStock", json!(["g", 9, rules])),
        order("o", "ann"),
        hold,
        cancel,
        delete(),
    ]);
    let keys = || {
        ["*good*", "*:g", "*:g:*"]
            .map(|pattern| redis.run::<Vec<String>>(&format!("KEYS {pattern}")))
            .concat()
    };
    wait_until("its keys to leave", || keys().is_empty());
}

fn the_ledger_follows_a_good_through_its_lives(engine: Engine) {
    let (mut redis, sql) = (Redis::start(), Sql::start(engine));
    let node = node_with(&redis, &sql, &[]);
    let (mut wire, mut snapshots) = (node.wire(), vec![None]);
    for (calls, row) in [
        (
            vec![make(), order("a", "ann"), ("Hold", json!(["g", "h", 1, { "user_id": "bob" }]))],
            "9 2 live",
        ),
        (vec![("ConfirmHold", json!(["g", "h"])), delete()], "0 0 deleted"),
        (vec![make(), order("b", "bob"), delete(), make(), order("a", "cy")], "9 2 live"),
    ] {
        wire.ok("Atomic", atomic(calls));
        let state = "CASE WHEN deleted_at_ms IS NULL THEN 'live' ELSE 'deleted' END";
        let stored = ["total", "released", state]
            .map(|column| sql.rows(&format!("SELECT {column} FROM goods")));
        assert_eq!(stored.concat().join(" "), row);
        let (keys, present) = (money_keys(&redis), redis.snapshot());
        for snapshot in &snapshots {
            redis.restore(snapshot.as_deref());
            wait_until_healed(&mut wire);
            assert_eq!(money_keys(&redis), keys);
        }
        job("audit", &redis, &sql).succeeded();
        snapshots.push(Some(present));
    }
    let deletions = wire.ok("ListEvents", json!([{ "kind": "stock_deleted" }]));
    assert_eq!(column(&deletions["events"], "amount"), json!([2, 3]));
}

#[test]
fn sqlite_follows_a_good_through_its_lives() {
    the_ledger_follows_a_good_through_its_lives(Engine::Sqlite);
}

#[test]
fn postgres_follows_a_good_through_its_lives() {
    the_ledger_follows_a_good_through_its_lives(Engine::Postgres);
}

#[test]
fn mysql_follows_a_good_through_its_lives() {
    the_ledger_follows_a_good_through_its_lives(Engine::Mysql);
}

#[test]
fn healing_forgets_the_buyers_of_a_good_that_was_deleted_long_ago() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &["--retention", "1s"]);
    let mut wire = node.wire();
    wire.pipeline([make(), order("a", "ann"), delete()]);
    wait_until("the retention", || !redis.run::<bool>("EXISTS ranknode:deleted-good:g"));
    wire.pipeline([make(), order("b", "bob")]);
    redis.restore(None);
    wait_until_healed(&mut wire);
    assert_eq!(wire.pipeline([order("c", "ann"), order("d", "bob")]), [2, 0]);
}

#[test]
fn a_deletion_that_the_ledger_refused_is_taken_back_with_the_buyers() {
    let (mut old, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    node_with(&old, &sql, &[]).wire().pipeline([make(), order("a", "ann")]);
    let new = copy_of(&old);
    let refused = [order("b", "bob"), delete(), make(), order("a", "cy")];
    leave_events_waiting(&["--redis", &old.url()], &sql, refused);
    node_with(&new, &sql, &[]).wire().pipeline([order("d", "di")]);
    old.restart();
    let node = node_with(&old, &sql, &[]);
    wait_until_healed(&mut node.wire());
    assert_eq!(money_keys(&old), money_keys(&new));
    assert_eq!(node.wire().pipeline([order("e", "ann"), order("f", "bob")]), [0, 2]);
    job("audit", &old, &sql).succeeded();
}

#[test]
fn an_order_that_outlasts_a_lowered_retention_is_still_the_deleted_goods() {
    let redis = Redis::start();
    Node::on(&redis.url()).wire().pipeline([make(), order("a", "ann")]);
    let node = Node::start(&["--redis", &redis.url(), "--retention", "1s"]);
    node.wire().pipeline([delete()]);
    let [marker, order] = ["deleted-good:g", "hold:1:g:a"]
        .map(|key| redis.run::<i64>(&format!("PEXPIRETIME ranknode:{key}")));
    assert!(marker >= order, "{marker} is before {order}");
}
