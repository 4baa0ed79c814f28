//! An erased user's balances pass to the pseudonym, with nothing lost or doubled.

use std::collections::BTreeMap;

use ranknode_testbed::{Engine, Node, Redis, Sql, wait_until};
use serde_json::json;

use crate::erasure::{USER, erase, has_trace, traces_in};
use crate::healing::wait_until_healed;
use crate::wallets::{LIMIT, coins, priced, with_ledger};
use crate::{job, node_with};

/// Checks that the user's coins are all one pseudonym's, in Redis and in SQL.
#[track_caller]
fn assert_handed_over(redis: &Redis, sql: &Sql, balance: i64) {
    let stored: BTreeMap<String, i64> = redis.run("HGETALL ranknode:balances:coins");
    let heir = sql.rows("SELECT user_id FROM balances WHERE currency = 'coins'").concat();
    assert!(heir.starts_with("erased-"), "{heir}");
    assert_eq!(stored, BTreeMap::from([(heir, balance)]));
    job("audit", redis, sql).succeeded();
}

fn stay_with_one_pseudonym_when_redis_goes_back(engine: Engine) {
    let (mut redis, sql) = (Redis::start(), Sql::start(engine));
    Node::on(&redis.url())
        .wire()
        .pipeline([("Credit", json!([USER, "coins", 100])), ("Credit", json!([USER, "gems", 9]))]);
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let before_spending = redis.snapshot();
    wire.pipeline([("Debit", json!([USER, "coins", 80])), ("Debit", json!([USER, "gems", 9]))]);
    let with_every_event = redis.snapshot();
    erase(&mut wire, USER);
    assert_handed_over(&redis, &sql, 20);
    for snapshot in [Some(&with_every_event[..]), Some(&before_spending), None] {
        redis.restore(snapshot);
        wait_until_healed(&mut wire);
        assert_handed_over(&redis, &sql, 20);
        assert_eq!(redis.run::<i64>("HLEN ranknode:balances:gems"), 0);
    }
    assert_eq!(wire.ok("Credit", json!([USER, "coins", 5])), 5);
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn balances_in_sqlite_stay_with_one_pseudonym_when_redis_goes_back() {
    stay_with_one_pseudonym_when_redis_goes_back(Engine::Sqlite);
}

#[test]
fn balances_in_mariadb_stay_with_one_pseudonym_when_redis_goes_back() {
    stay_with_one_pseudonym_when_redis_goes_back(Engine::Mysql);
}

#[test]
fn balances_in_postgres_stay_with_one_pseudonym_when_redis_goes_back() {
    stay_with_one_pseudonym_when_redis_goes_back(Engine::Postgres);
}

#[test]
fn a_balance_past_the_limit_and_a_later_refund_go_to_the_pseudonym() {
    let (redis, sql, _node, mut wire) = with_ledger();
    let order = |id| ("Reserve", json!(["g", 1, { "user_id": USER, "order_id": id }]));
    wire.pipeline([
        ("Credit", json!([USER, "coins", 8])),
        priced("g", 4, "coins"),
        order("before"),
        order("after"),
        ("Credit", json!([USER, "coins", LIMIT])),
        ("RefundHold", json!(["g", "before"])),
    ]);
    erase(&mut wire, USER);
    wire.ok("RefundHold", json!(["g", "after"]));
    assert_handed_over(&redis, &sql, LIMIT + 8);
}

/// The erasure has passed the balances, and waits for SQL, when the user wins.
#[test]
fn money_that_reaches_a_user_during_their_erasure_does_not_stay_under_their_id() {
    for has_lapsed in [false, true] {
        let (redis, sql, _node, mut wire) = with_ledger();
        let win = |board| {
            [
                (
                    "CreateBoard",
                    json!([board, { "rewards": [{ "to_rank": 1, "amount": 500 }], "currency": "coins" }]),
                ),
                ("SubmitScore", json!([board, USER, 1])),
                ("FinalizeBoard", json!([board])),
            ]
        };
        wire.pipeline(win("earlier"));
        sql.rows(
            "CREATE TRIGGER fault BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'cut'); END",
        );
        wait_until("the erasure to fail", || {
            wire.call("EraseUser", json!([USER]))["errorcode"] == 9
        });
        wire.retry(&crate::request("Credit", json!(["bob", "gems", 1])));
        wire.refused("Credit", json!([USER, "coins", 1]), 5, "being erased");
        if has_lapsed {
            redis.run::<()>(&format!("DEL ranknode:erasing:{USER}"));
        }
        wire.pipeline(win("meanwhile"));
        assert_eq!(coins(&mut wire, USER), if has_lapsed { 500 } else { 0 });
        job("audit", &redis, &sql).succeeded();
        sql.rows("DROP TRIGGER fault");
        erase(&mut wire, USER);
        assert_handed_over(&redis, &sql, 1_000);
        assert!(!has_trace(&sql) && !traces_in(&redis).iter().any(|key| key.contains("erasing")));
    }
}

#[test]
fn an_erasure_that_redis_forgets_half_way_leaves_every_balance_the_sum_of_its_events() {
    let (mut redis, sql, _node, mut wire) = with_ledger();
    wire.pipeline(vec![("Credit", json!([USER, "coins", 1])); 300]);
    sql.rows("CREATE TRIGGER fault BEFORE UPDATE ON events WHEN OLD.seq = 280 BEGIN SELECT RAISE(ABORT, 'cut'); END");
    wait_until("the erasure to fail", || wire.call("EraseUser", json!([USER]))["errorcode"] == 9);
    sql.rows("DROP TRIGGER fault");
    redis.restore(None);
    wait_until_healed(&mut wire);
    job("audit", &redis, &sql).succeeded();
    erase(&mut wire, USER);
    job("audit", &redis, &sql).succeeded();
    assert_eq!(redis.run::<Vec<i64>>("HVALS ranknode:balances:coins"), [300]);
    assert!(!has_trace(&sql));
}

#[test]
fn an_id_that_comes_back_is_paid_though_redis_goes_back_to_the_middle_of_its_erasure() {
    let (mut redis, sql, _node, mut wire) = with_ledger();
    sql.rows(
        "CREATE TRIGGER fault BEFORE INSERT ON erasures BEGIN SELECT RAISE(ABORT, 'cut'); END",
    );
    wait_until("the erasure to fail", || wire.call("EraseUser", json!([USER]))["errorcode"] == 9);
    // The partition took the erasure's number before the commit failed.
    redis.run::<()>("DEL ranknode:erasures");
    let snapshot = redis.snapshot();
    sql.rows("DROP TRIGGER fault");
    wire.retry(&crate::request("Credit", json!(["bob", "gems", 1])));
    erase(&mut wire, USER);
    redis.restore(Some(&snapshot));
    wait_until_healed(&mut wire);
    assert_eq!(wire.ok("Credit", json!([USER, "coins", 5])), 5);
}
