//! Prizes are paid once, recorded, audited and healed.

use ranknode_testbed::{Engine, Redis, Sql, Wire};
use serde_json::{Value, json};

use crate::healing::wait_until_healed;
use crate::{column, fields, in_millis, job, node_with, one_node, race, sum};

const DAY: i64 = 86_400_000;

fn rewards() -> Value {
    json!([{ "to_rank": 1, "amount": 500 }, { "to_rank": 10, "amount": 100 }])
}

/// Makes the board `b`, on which ann leads bob.
fn played(options: Value, at: Option<&str>) -> Vec<(&'static str, Value)> {
    let score = |member, score| ("SubmitScore", json!(["b", member, score, { "at": at }]));
    vec![("CreateBoard", json!(["b", options])), score("ann", 9), score("bob", 5)]
}

fn claim(wire: &mut Wire, member: &str, period: Option<&str>) -> Value {
    fields(&wire.ok("ClaimReward", json!(["b", member, { "period": period }])), "rank amount first")
}

#[test]
fn racing_claims_pay_each_winner_once() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let nodes = [(); 3].map(|()| node_with(&redis, &sql, &[]));
    let mut wire = nodes[0].wire();
    wire.ok("CreateBoard", json!(["b", { "group_size": 20, "rewards": rewards() }]));
    wire.pipeline((0..1_000).map(|member| ("SubmitScore", json!(["b", member, member]))));
    wire.ok("FinalizeBoard", json!(["b"]));
    let claims = race(&nodes, 3_000, |number| ("ClaimReward", json!(["b", number % 1_000])));
    let paid: Vec<_> = claims
        .iter()
        .filter(|claim| claim["first"] == true)
        .map(|claim| claim["amount"].clone())
        .collect();
    assert_eq!((paid.len(), sum(&paid)), (500, 50 * 1_400));
    nodes[0].wait_until_drained();
    assert_eq!(
        sql.rows("SELECT COUNT(DISTINCT user_id), COUNT(*), SUM(amount) FROM events GROUP BY kind"),
        ["500|500|70000"; 2]
    );
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn an_event_that_is_called_off_takes_no_more_scores_and_pays() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline(played(json!({ "ends_at": in_millis(7 * DAY), "rewards": rewards() }), None));
    wire.refused("ClaimReward", json!(["b", "ann"]), 5, "FinalizeBoard");
    let board = wire.ok("FinalizeBoard", json!(["b"]));
    assert!(board["final"] == true && board["ends_at"].as_str().unwrap() < in_millis(DAY).as_str());
    assert_eq!(wire.ok("FinalizeBoard", json!(["b"])), board);
    wire.refused("SubmitScore", json!(["b", "cy", 1]), 5, "final");
    wire.refused("SubmitScore", json!(["b", "cy", 1, { "at": in_millis(-DAY) }]), 5, "final");
    wire.refused("RemoveScore", json!(["b", "ann"]), 5, "final");
    wire.refused("UpdateBoard", json!(["b", { "ends_at": in_millis(DAY) }]), 5, "final");
    wire.pipeline([("BanMember", json!(["b", "ann", true])), ("BanUser", json!(["bob", true]))]);
    let mut first = wire.ok("ClaimReward", json!(["b", "ann"]));
    assert_eq!(fields(&first, "rank amount first"), json!([1, 500, true]));
    first["first"] = false.into();
    assert_eq!(wire.ok("ClaimReward", json!(["b", "ann"])), first);
    assert_eq!(claim(&mut wire, "bob", None), json!([2, 100, true]));
    assert_eq!(wire.ok("ClaimReward", json!(["b", "cy"])), Value::Null);
    wire.refused("ClaimReward", json!(["none", "ann"]), 4, "no such board");
}

fn a_period_keeps_its_rewards_and_is_named_in_the_ledger(engine: Engine) {
    let (redis, sql) = (Redis::start(), Sql::start(engine));
    let (node, times) =
        (node_with(&redis, &sql, &[]), [-3, -2, -1].map(|day| in_millis(day * DAY)));
    let (mut wire, days) = (node.wire(), times.each_ref().map(|time| &time[..10]));
    wire.ok("CreateBoard", json!(["b", { "period": "daily" }]));
    for (amount, time) in (7..).zip(&times) {
        wire.ok("SubmitScore", json!(["b", "ann", 1, { "at": time }]));
        wire.refused(
            "ClaimReward",
            json!(["b", "ann", { "period": time[..10] }]),
            5,
            "FinalizePeriod",
        );
        wire.ok("FinalizePeriod", json!(["b", time[..10]]));
        wire.ok("UpdateBoard", json!(["b", { "rewards": [{ "to_rank": 1, "amount": amount }] }]));
    }
    wire.refused("ClaimReward", json!(["b", "ann"]), 3, "give {period}");
    assert_eq!(
        days.map(|day| claim(&mut wire, "ann", Some(day))[1].take()),
        [Value::Null, 7.into(), 8.into()]
    );
    node.wait_until_drained();
    let events = wire.ok("ReadEvents", json!([null, 9]))["events"].take();
    assert_eq!(
        [0, 2].map(|index| fields(&events[index], "kind target_id user_id amount period")),
        ["reward_due", "reward_claimed"].map(|kind| json!([kind, "b", "ann", 7, days[1]]))
    );
    let found = wire.ok("ListEvents", json!([{ "kind": "reward_claimed" }]));
    assert_eq!(column(&found["events"], "period"), json!([days[2], days[1]]));

    wire.pipeline([1, 9].map(|keep| ("UpdateBoard", json!(["b", { "keep": keep }]))));
    assert_eq!(
        redis.run::<Vec<String>>("KEYS ranknode:claims:*").len(),
        1,
        "claims leave with their period"
    );
    wire.refused("SubmitScore", json!(["b", "ann", 1, { "at": times[1] }]), 5, "has been dropped");
    wire.refused("FinalizePeriod", json!(["b", days[1]]), 5, "has been dropped");
    wire.refused("ClaimReward", json!(["b", "ann", { "period": days[1] }]), 5, "has been dropped");
    job("audit", &redis, &sql).succeeded();
    wire.ok("DeleteBoard", json!(["b"]));
    assert_eq!(redis.run::<Vec<String>>("KEYS *:b"), [""; 0]);
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn sqlite_records_prizes() {
    a_period_keeps_its_rewards_and_is_named_in_the_ledger(Engine::Sqlite);
}

#[test]
fn postgres_records_prizes() {
    a_period_keeps_its_rewards_and_is_named_in_the_ledger(Engine::Postgres);
}

#[test]
fn mysql_records_prizes() {
    a_period_keeps_its_rewards_and_is_named_in_the_ledger(Engine::Mysql);
}

#[test]
fn the_audit_finds_a_claim_that_is_lost_or_changed() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline(played(json!({ "rewards": rewards() }), None));
    wire.pipeline([("FinalizeBoard", json!(["b"])), ("ClaimReward", json!(["b", "ann"]))]);
    node.wait_until_drained();
    let (snapshot, audit) = (redis.snapshot(), |redis: &Redis| job("audit", redis, &sql).out);
    for (damage, finding) in [
        ("HDEL ranknode:claims:0:b ann", "paid is 500, but the sum of its claims is 0"),
        ("HSET ranknode:periods:b 0 open", "2 claims are for a period that is not final"),
        ("HSET ranknode:payouts:b paid 7", "paid is 7 in Redis, but 500 in SQL"),
        ("DEL ranknode:payouts:b", "SQL has it, but Redis does not"),
    ] {
        redis.run::<()>(damage);
        assert!(
            audit(&redis).contains(&format!("payouts \"b\": {finding}")),
            "{damage}: {}",
            audit(&redis)
        );
        redis.restore(Some(&snapshot));
    }
    sql.rows("UPDATE events SET amount = 499");
    assert!(audit(&redis).contains("in SQL, paid is 500, but the sum of its claims is 499"));
}

#[test]
fn a_claimed_period_is_final_again_with_its_rewards_after_redis_goes_back() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let (node, time) = (node_with(&redis, &sql, &[]), in_millis(-DAY));
    let (mut wire, day) = (node.wire(), Some(&time[..10]));
    wire.pipeline(played(json!({ "period": "daily" }), Some(&time)));
    let snapshot = redis.snapshot();
    wire.pipeline([
        ("UpdateBoard", json!(["b", { "rewards": rewards() }])),
        ("FinalizePeriod", json!(["b", day])),
    ]);
    claim(&mut wire, "ann", day);
    node.wait_until_drained();

    redis.restore(Some(&snapshot));
    wait_until_healed(&mut wire);
    wire.refused("SubmitScore", json!(["b", "cy", 99, { "at": time }]), 5, "final");
    assert_eq!(
        [claim(&mut wire, "ann", day), claim(&mut wire, "bob", day)],
        [json!([1, 500, false]), json!([2, 100, true])]
    );
    job("audit", &redis, &sql).succeeded();

    redis.restore(None);
    wait_until_healed(&mut wire);
    wire.ok("CreateBoard", json!(["b", { "period": "daily", "rewards": rewards() }]));
    wire.refused("SubmitScore", json!(["b", "ann", 9, { "at": time }]), 5, "final");
    assert_eq!(claim(&mut wire, "bob", day), json!([2, 100, false]));
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn the_claims_of_a_deleted_board_stay_gone_and_those_of_its_successor_come_back() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let (mut wire, mut snapshots) = (node.wire(), vec![None]);
    for winner in ["ann", "bob"] {
        wire.ok("DeleteBoard", json!(["b"]));
        wire.pipeline(played(json!({ "rewards": rewards() }), None));
        wire.ok("FinalizeBoard", json!(["b"]));
        snapshots.push(Some(redis.snapshot()));
        assert_eq!(claim(&mut wire, winner, None)[2], true);
        node.wait_until_drained();
        snapshots.push(Some(redis.snapshot()));
    }
    for snapshot in snapshots {
        redis.restore(snapshot.as_deref());
        wait_until_healed(&mut wire);
        let prizes = redis.run::<[String; 2]>("HMGET ranknode:claims:0:b ann bob");
        assert_eq!(prizes.map(|prize| prize.ends_with(':')), [true, false], "only bob has claimed");
        job("audit", &redis, &sql).succeeded();
    }
}

#[test]
fn the_claims_of_a_new_board_do_not_make_its_deleted_namesake_pay() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline(played(json!({}), None));
    let snapshot = redis.snapshot();
    wire.pipeline([
        ("DeleteBoard", json!(["b"])),
        ("CreateBoard", json!(["b", { "rewards": rewards() }])),
        ("SubmitScore", json!(["b", "cy", 1])),
        ("FinalizeBoard", json!(["b"])),
        ("ClaimReward", json!(["b", "cy"])),
    ]);
    node.wait_until_drained();
    redis.restore(Some(&snapshot));
    wait_until_healed(&mut wire);
    wire.refused("ClaimReward", json!(["b", "ann"]), 4, "no such board");
    job("audit", &redis, &sql).succeeded();
}
