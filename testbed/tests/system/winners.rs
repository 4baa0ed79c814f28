//! Winners are recorded when their period becomes final, and only they are ever paid.

use ranknode_testbed::{Engine, Redis, Sql, Wire, wait_until};
use serde_json::{Value, json};

use crate::healing::wait_until_healed;
use crate::{column, fields, in_millis, job, node_with, one_node};

fn board_with(wire: &mut Wire, options: Value, members: i64) {
    wire.ok("CreateBoard", json!(["b", options]));
    wire.pipeline((0..members).map(|member| ("SubmitScore", json!(["b", member, -member]))));
}

fn all_winners(wire: &mut Wire) -> Vec<Value> {
    let (mut winners, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = wire.ok("ListRewards", json!(["b", { "cursor": cursor, "count": 70 }]));
        winners.append(page["rewards"].as_array_mut().unwrap());
        cursor = page["next"].take();
        if cursor.is_null() {
            return winners;
        }
    }
}

#[test]
fn the_list_has_each_winner_of_each_group_and_the_time_of_their_claim() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let rewards = json!([{ "to_rank": 1, "amount": 50 }, { "to_rank": 3, "amount": 10 }]);
    board_with(&mut wire, json!({ "group_size": 5, "rewards": rewards }), 1_002);
    wire.refused("ListRewards", json!(["b"]), 5, "FinalizeBoard");
    wire.ok("FinalizeBoard", json!(["b"]));
    assert_eq!(
        sql.rows("SELECT kind, COUNT(*), SUM(amount) FROM events"),
        ["reward_due|602|14060"]
    );

    let claimed_at = wire.ok("ClaimReward", json!(["b", 6]))["claimed_at"].take();
    let due = (0..1_002).filter(|member| member % 5 < 3).map(|member| {
        let (rank, claimed_at) = (member % 5 + 1, (member == 6).then_some(&claimed_at));
        let amount = if rank == 1 { 50 } else { 10 };
        json!({ "member": member.to_string(), "rank": rank, "amount": amount, "claimed_at": claimed_at })
    });
    assert_eq!(all_winners(&mut wire), due.collect::<Vec<_>>());
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn a_board_without_rewards_has_no_winners() {
    let (_redis, _node, mut wire) = one_node();
    board_with(&mut wire, json!({}), 3);
    wire.ok("FinalizeBoard", json!(["b"]));
    assert_eq!(wire.ok("ListRewards", json!(["b"])), json!({ "rewards": [], "next": null }));
    wire.refused("ListRewards", json!(["none"]), 4, "no such board");
}

#[test]
fn the_true_winners_are_paid_after_redis_goes_back_to_before_a_ban() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let rewards = json!([{ "to_rank": 1, "amount": 1_000 }, { "to_rank": 2, "amount": 200 }]);
    board_with(&mut wire, json!({ "rewards": rewards }), 2);
    let snapshot = redis.snapshot();
    wire.pipeline([
        ("SubmitScore", json!(["b", "late", 7])),
        ("BanMember", json!(["b", 0, true])),
        ("FinalizeBoard", json!(["b"])),
        ("ClaimReward", json!(["b", "late"])),
    ]);
    let winners = all_winners(&mut wire);
    redis.restore(Some(&snapshot));
    wait_until_healed(&mut wire);
    assert_eq!(all_winners(&mut wire), winners);
    let claims =
        wire.pipeline(["0", "1", "late"].map(|member| ("ClaimReward", json!(["b", member]))));
    let claims: Value = claims.iter().map(|claim| fields(claim, "amount first")).collect();
    assert_eq!(claims, json!([[null, null], [200, true], [1_000, false]]));
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn a_list_that_was_cut_short_goes_on_unless_redis_has_lost_the_ranking() {
    for loses_the_ranking in [false, true] {
        let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
        // With this limit, each step of the list has a commit of its own.
        let node = node_with(&redis, &sql, &["--ledger-backlog", "1"]);
        let mut wire = node.wire();
        board_with(&mut wire, json!({ "rewards": [{ "to_rank": 900, "amount": 1 }] }), 900);
        let snapshot = redis.snapshot();
        sql.rows("CREATE TRIGGER cut BEFORE INSERT ON events WHEN NEW.seq > 250 BEGIN SELECT RAISE(ABORT, 'cut'); END");
        wire.refused("FinalizeBoard", json!(["b"]), 9, "not all recorded");
        wait_until("the first step", || sql.rows("SELECT COUNT(*) FROM events") == ["250"]);
        if loses_the_ranking {
            redis.restore(Some(&snapshot));
        }
        sql.rows("DROP TRIGGER cut");
        let mut claim = |member| wire.retry(&crate::request("ClaimReward", json!(["b", member])));
        assert_eq!(claim(249)["data"][0]["first"], true);
        if loses_the_ranking {
            crate::assert_refused(&claim(250), 5, "Redis lost the final ranking");
        } else {
            wait_until("the sweep", || sql.rows("SELECT COUNT(*) FROM events") == ["901"]);
            assert_eq!(claim(899)["data"][0]["rank"], 900);
        }
    }
}

/// Lua names the period of an event, and Rust names those that callers see.
#[test]
fn an_event_names_its_period_as_the_board_does() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    for (cadence, days) in [("daily", 3), ("weekly", 7), ("monthly", 32)] {
        let rewards = json!([{ "to_rank": 1, "amount": 1 }]);
        wire.ok(
            "CreateBoard",
            json!([cadence, { "period": cadence, "keep": 1_000, "rewards": rewards }]),
        );
        let times = (1..320).map(|past| in_millis(-past * days * 86_400_000));
        wire.pipeline(times.map(|at| ("SubmitScore", json!([cadence, "ann", 1, { "at": at }]))));
        let periods = column(&wire.ok("ListPeriods", json!([cadence])), "period");
        let past = &periods.as_array().unwrap()[1..];
        wire.pipeline(past.iter().map(|period| ("FinalizePeriod", json!([cadence, period]))));
        let events = wire.ok("ListEvents", json!([{ "target_id": cadence, "count": 1_000 }]));
        let mut named = column(&events["events"], "period").as_array().unwrap().clone();
        named.sort_by_key(|period| std::cmp::Reverse(period.to_string()));
        assert_eq!((named.len(), &named[..]), (319, past));
    }
}

#[test]
fn a_list_passes_over_many_groups_below_the_threshold_and_is_healed_whole() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let rules = json!({ "group_size": 1, "reward_threshold": 1, "rewards": [{ "to_rank": 1, "amount": 9 }] });
    let rows = (0..1_000).map(
        |number| json!({ "member": number, "score": i64::from(number == 300 || number == 600) }),
    );
    wire.pipeline([
        ("CreateBoard", json!(["b", rules])),
        ("LoadScores", json!(["b", Vec::from_iter(rows)])),
    ]);
    let before = redis.snapshot();
    wire.pipeline([
        ("FinalizeBoard", json!(["b"])),
        ("UpdateBoard", json!(["b", { "reward_threshold": null }])),
    ]);
    for _ in 0..2 {
        assert_eq!(
            column(&wire.ok("ListRewards", json!(["b"]))["rewards"], "member"),
            json!(["300", "600"])
        );
        assert!(wire.ok("ClaimReward", json!(["b", 0])).is_null());
        redis.restore(Some(&before));
        wait_until_healed(&mut wire);
    }
}
