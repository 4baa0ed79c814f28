//! A per-user limit that starts afresh every day, week or month.

use jiff::tz::TimeZone;
use ranknode_testbed::{Engine, Redis, Sql, Wire, wait_until};
use serde_json::{Value, json};

use crate::healing::{money_keys, wait_until_healed};
use crate::one_history::copy_of;
use crate::{fields, job, leave_events_waiting, node_with, one_node};

/// Redis's clock cannot be moved, so this moves the good's counts one period back.
pub fn turn_period(redis: &Redis, good: &str) {
    redis.run::<i64>(&format!("HINCRBY goods:{good} period_number -1"));
}

fn monthly(limit: i64) -> (&'static str, Value) {
    let rules =
        json!({ "per_user_limit": limit, "limit_period": "monthly", "timezone": "Asia/Shanghai" });
    ("SetStock", json!(["g", 99, rules]))
}

fn order(id: &str) -> (&'static str, Value) {
    ("Reserve", json!(["g", 1, { "user_id": "ann", "order_id": id }]))
}

/// Buys for ann until she is refused.
fn buy_all(wire: &mut Wire) -> usize {
    let sales = wire.pipeline(vec![("Reserve", json!(["g", 1, { "user_id": "ann" }])); 9]);
    sales.iter().filter(|sold| **sold == 1).count()
}

#[test]
fn a_refund_frees_only_the_period_of_its_purchase() {
    let (redis, _node, mut wire) = one_node();
    let hold = |id| ("Hold", json!(["g", id, 1, { "user_id": "ann" }]));
    let replies = wire.pipeline([monthly(2), order("old"), hold("old-hold"), hold("third")]);
    assert_eq!(replies[3]["reason"], "user_limit");
    turn_period(&redis, "g");
    assert_eq!(wire.pipeline([order("a"), order("b"), order("c")]), [1, 1, 0]);
    wire.pipeline([("RefundHold", json!(["g", "old"])), ("CancelHold", json!(["g", "old-hold"]))]);
    assert_eq!(buy_all(&mut wire), 0);
    wire.ok("RefundHold", json!(["g", "a"]));
    assert_eq!(buy_all(&mut wire), 1);
}

#[test]
fn the_period_is_that_of_the_goods_time_zone() {
    let (redis, _node, mut wire) = one_node();
    // It is never the same day in these two.
    for zone in ["Pacific/Kiritimati", "Pacific/Pago_Pago"] {
        let today = || {
            let date = TimeZone::get(zone).unwrap().to_datetime(jiff::Timestamp::now()).date();
            date.since(jiff::civil::date(1970, 1, 1)).unwrap().get_days()
        };
        let rules = json!({ "per_user_limit": 1, "limit_period": "daily", "timezone": zone.to_lowercase() });
        let (before, stock) = (today(), wire.ok("SetStock", json!(["g", 5, rules])));
        assert_eq!(fields(&stock, "limit_period timezone"), json!(["daily", zone]));
        assert!((before..=today()).contains(&redis.run("HGET goods:g period_number")));
    }
}

#[test]
fn a_change_of_the_calendar_keeps_the_counts_unless_they_are_over() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 99, { "per_user_limit": 2 }]));
    assert_eq!(buy_all(&mut wire), 2);
    for change in [
        json!({ "limit_period": "weekly" }),
        json!({ "timezone": "Pacific/Kiritimati" }),
        json!({ "limit_period": null }),
        monthly(2).1[2].take(),
    ] {
        wire.ok("SetStock", json!(["g", 99, change]));
        assert_eq!(buy_all(&mut wire), 0, "{change}");
    }
    turn_period(&redis, "g");
    let stock = wire.ok("SetStock", json!(["g", 99, { "limit_period": "none" }]));
    assert_eq!(
        (buy_all(&mut wire), fields(&stock, "limit_period timezone")),
        (2, json!([null, null]))
    );
}

#[test]
fn a_period_needs_a_limit_and_a_zone_needs_a_period() {
    let (_redis, _node, mut wire) = one_node();
    for (rules, cause) in [
        (json!({ "limit_period": "daily" }), "limit_period needs a per_user_limit"),
        (json!({ "per_user_limit": 1, "timezone": "UTC" }), "timezone needs a limit_period"),
        (json!({ "per_user_limit": 1, "limit_period": "daily", "timezone": "+08:00" }), "IANA"),
    ] {
        wire.refused("SetStock", json!(["g", 5, rules]), 3, cause);
    }
    let replies =
        wire.pipeline([monthly(1), ("SetStock", json!(["g", 5, { "per_user_limit": null }]))]);
    assert_eq!(fields(&replies[1], "limit_period timezone"), json!([null, null]));
}

#[test]
fn old_counts_leave_with_no_call() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline([monthly(2), order("o")]);
    let next_check = || redis.run::<i64>("ZSCORE ranknode:good-deadlines g");
    let check_now = || {
        assert!(next_check() <= jiff::Timestamp::now().as_millisecond() + 3_600_000);
        redis.run::<()>("ZADD ranknode:good-deadlines 0 g");
        wait_until("the check", || next_check() > 0);
    };
    check_now();
    assert!(redis.run::<bool>("EXISTS ranknode:buyers:g"));
    turn_period(&redis, "g");
    check_now();
    assert!(!redis.run::<bool>("EXISTS ranknode:buyers:g"));
    wire.ok("RefundHold", json!(["g", "o"]));
    assert_eq!(buy_all(&mut wire), 2);
}

#[test]
fn healing_brings_back_the_counts_of_the_present_period_alone() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline([monthly(3), order("a"), order("b")]);
    let last_month = redis.snapshot();
    turn_period(&redis, "g");
    wire.pipeline([order("c"), ("RefundHold", json!(["g", "a"]))]);
    let keys = money_keys(&redis);
    for snapshot in [Some(&*last_month), None] {
        redis.restore(snapshot);
        wait_until_healed(&mut wire);
        assert_eq!(money_keys(&redis), keys);
    }
    assert_eq!(buy_all(&mut wire), 2);
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn a_turn_that_the_ledger_refused_gives_the_old_counts_back() {
    let (mut old, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    node_with(&old, &sql, &[]).wire().pipeline([monthly(3), order("a"), order("b")]);
    let new = copy_of(&old);
    turn_period(&old, "g");
    leave_events_waiting(&["--redis", &old.url()], &sql, [order("c")]);
    node_with(&new, &sql, &[]).wire().ok("AddStock", json!(["g", 1]));
    old.restart();
    let node = node_with(&old, &sql, &[]);
    wait_until_healed(&mut node.wire());
    assert_eq!(money_keys(&old), money_keys(&new));
    assert_eq!(buy_all(&mut node.wire()), 1);
}

#[test]
fn a_refused_sale_of_an_earlier_period_is_not_taken_off_the_present_one() {
    let (mut old, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    node_with(&old, &sql, &[]).wire().pipeline([monthly(3)]);
    let new = copy_of(&old);
    leave_events_waiting(&["--redis", &old.url()], &sql, [order("a")]);
    turn_period(&new, "g");
    node_with(&new, &sql, &[]).wire().ok("Reserve", json!(["g", 1, { "user_id": "bob" }]));
    old.restart();
    let node = node_with(&old, &sql, &[]);
    wait_until_healed(&mut node.wire());
    assert_eq!(buy_all(&mut node.wire()), 3);
}
