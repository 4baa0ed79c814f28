//! A board of teams, whose ids may be those of users.

use ranknode_testbed::{Engine, Redis, Sql, Wire};
use serde_json::{Value, json};

use crate::erasure::erase;
use crate::healing::wait_until_healed;
use crate::{column, job, node_with, one_node};

fn members(wire: &mut Wire, board: &str) -> Value {
    column(
        &wire.ok("GetRange", json!([board, 0, 9, { "group": (board == "league").then_some(1) }]))["entries"],
        "member",
    )
}

#[test]
fn an_erasure_leaves_a_team_its_score_seat_submissions_and_ban() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([
        (
            "CreateBoard",
            json!(["league", { "members": "teams", "group_size": 2, "max_submissions": 1 }]),
        ),
        ("CreateBoard", json!(["barred", { "members": "teams" }])),
        ("CreateBoard", json!(["solo"])),
        ("SubmitScore", json!(["league", 1501, 5])),
        ("SubmitScore", json!(["solo", 1501, 5])),
        ("BanMember", json!(["barred", 1501, true])),
        ("SubmitScore", json!(["league", 7, 4])),
    ]);
    erase(&mut wire, "1501");
    assert_eq!(
        [members(&mut wire, "league"), members(&mut wire, "solo")],
        [json!(["1501", "7"]), json!([])]
    );
    wire.refused("SubmitScore", json!(["league", 1501, 6]), 5, "max_submissions");
    wire.refused("SubmitScore", json!(["barred", 1501, 6]), 5, "BanMember");
    wire.ok("RemoveScore", json!(["league", 1501]));
    assert_eq!(wire.ok("SetScore", json!(["league", 1501, 6]))["group"], 1);
}

#[test]
fn an_erasure_leaves_a_teams_prizes_in_the_ledger_and_renames_the_users() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let create = |board: &str, members| {
        (
            "CreateBoard",
            json!([board, { "members": members, "rewards": [{ "to_rank": 1, "amount": 5 }] }]),
        )
    };
    let win = |board: &str, members| {
        [
            create(board, members),
            ("SubmitScore", json!([board, 1501, 5])),
            ("FinalizeBoard", json!([board])),
        ]
    };
    // More of them than one page of an erasure.
    wire.pipeline((0..260).flat_map(|number| win(&format!("guilds-{number}"), "teams")));
    wire.pipeline(
        [
            win("gone", "teams"),
            win("changed", "users"),
            win("reused", "users"),
            win("solo", "users"),
        ]
        .concat(),
    );
    wire.pipeline([
        ("DeleteBoard", json!(["gone"])),
        ("UpdateBoard", json!(["changed", { "members": "teams" }])),
        ("DeleteBoard", json!(["reused"])),
        create("reused", "teams"),
    ]);
    erase(&mut wire, "1501");
    assert_eq!(
        sql.rows("SELECT target_id FROM events WHERE user_id LIKE 'erased-%' ORDER BY seq"),
        ["reused", "solo"]
    );
    assert_eq!(wire.ok("ClaimReward", json!(["changed", 1501]))["first"], true);
    redis.restore(None);
    wait_until_healed(&mut wire);
    // The board is lost, and its prize waits for it.
    erase(&mut wire, "1501");
    let claim =
        wire.pipeline([create("guilds-0", "teams"), ("ClaimReward", json!(["guilds-0", 1501]))]);
    assert_eq!(claim[1]["amount"], 5);
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn a_teams_prize_cannot_reach_the_balance_of_a_user() {
    let (_redis, _node, mut wire) = one_node();
    wire.refused(
        "CreateBoard",
        json!(["b", { "members": "teams", "currency": "coins" }]),
        3,
        "have teams claim",
    );
    wire.ok("CreateBoard", json!(["b", { "currency": "coins" }]));
    wire.refused("UpdateBoard", json!(["b", { "members": "teams" }]), 5, "users' balances");
}
