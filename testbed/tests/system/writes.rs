//! One call of every method that writes, for the tests that must cover them all.

use ranknode_client::Request;
use ranknode_testbed::Wire;
use serde_json::{Value, json};

use crate::{atomic, in_millis, one_node};

const COINS: &str = "{g}coins";
const PRICED: &str = "{g}priced";

/// A prepared hold must outlast the slowest test, and still be lengthened by the extensions in [`each`].
const HOLD_SECONDS: i64 = 3_500;

/// Stores what the calls of [`each`] need, which makes a key of every family that holds users' data.
pub fn prepare(wire: &mut Wire) {
    let hold = |id| ("Hold", json!(["g", id, 1, held_by("ann")]));
    wire.pipeline([
        ("SetPlayer", json!([1, "one", { "lv": 3 }])),
        ("SetPlayer", json!([2, "two", { "lv": 3 }])),
        ("BanMember", json!(["lv", 2, true])),
        ("CreateEnvelope", json!(["e", 90, 3, { "split": "equal", "sender_id": "host" }])),
        ("Grab", json!(["ann", "e"])),
        ("SetStock", json!(["g", 20, { "per_user_limit": 9, "opens_at": in_millis(-1_000) }])),
        hold("to-confirm"),
        hold("to-cancel"),
        hold("to-refund"),
        ("ConfirmHold", json!(["g", "to-refund"])),
        ("CreateBoard", json!(["b", { "operator": "sum", "period": "monthly" }])),
        ("SubmitScore", json!(["b", "ann", 5])),
        ("SubmitScore", json!(["b", "bob", 5])),
        ("BanMember", json!(["b", "bob", true])),
    ]);
    let cart = |id| ("HoldCart", json!([id, items(), held_by("bob")]));
    let options = json!({ "sender_id": "host", "min_share": 30, "max_share": 30, "metadata": { "say": "hi" } });
    wire.pipeline([
        ("SetStock", json!(["{g}2", 20])),
        ("Reserve", json!(["g", 3, { "user_id": "cy", "order_id": "order" }])),
        cart("{g}to-confirm"),
        cart("{g}to-cancel"),
        ("CreateEnvelope", json!(["bounded", 60, 2, options])),
        ("CreateEnvelope", json!(["over", 5, 1])),
        ("CloseEnvelope", json!(["over"])),
        ("SetLevelCurve", json!([[100, 100, 100, 100, 100, 100, 100, 500]])),
        ("SetPlayer", json!([3, "three", { "lv": 2 }])),
        ("BanUser", json!([3, true])),
        ("CreateBoard", json!(["league", league()])),
        ("SubmitScore", json!(["league", "ann", 5, { "subscore": 1 }])),
        ("SubmitScore", json!(["league", "leaver", 5])),
        ("CreateBoard", json!(["race", { "rewards": [{ "to_rank": 1, "amount": 9 }] }])),
        ("SubmitScore", json!(["race", "ann", 5])),
    ]);
    let paid_hold = |id| ("Hold", json!([PRICED, id, 2, held_by("ann")]));
    let prizes = json!({ "rewards": [{ "to_rank": 1, "amount": 9 }], "currency": COINS });
    wire.pipeline([
        ("Credit", json!(["ann", COINS, 1_000])),
        ("Credit", json!(["leaver", COINS, 7])),
        ("SendEnvelope", json!(["{g}funded", "ann", COINS, 90, 3, { "split": "equal" }])),
        ("SetStock", json!([PRICED, 20, { "price": 5, "currency": COINS }])),
        paid_hold("to-confirm"),
        paid_hold("to-cancel"),
        ("Reserve", json!([PRICED, 3, { "user_id": "ann", "order_id": "order" }])),
        ("HoldCart", json!(["{g}paid", paid_items(), held_by("ann")])),
        ("CreateBoard", json!(["{g}race", prizes])),
        ("SubmitScore", json!(["{g}race", "ann", 5])),
    ]);
    let order = |good| ("Reserve", json!([good, 2, { "user_id": "ann", "order_id": "order" }]));
    wire.pipeline([
        ("SetStock", json!(["daily", 20, { "per_user_limit": 5, "limit_period": "monthly" }])),
        ("SetStock", json!(["retiring", 20])),
        ("SetStock", json!(["retired", 20])),
        order("daily"),
        order("retiring"),
        order("retired"),
        ("DeleteStock", json!(["retired"])),
        ("CreateBoard", json!(["guilds"])),
        ("LoadScores", json!(["guilds", [{ "member": "3", "score": 1 }]])),
    ]);
    for board in ["cup", "old-cup"] {
        wire.pipeline([
            ("CreateBoard", json!([board, { "rewards": [{ "to_rank": 2, "amount": 50 }] }])),
            ("SubmitScore", json!([board, "ann", 2])),
            ("SubmitScore", json!([board, "bob", 1])),
            ("FinalizeBoard", json!([board])),
            ("ClaimReward", json!([board, "ann"])),
            ("UpdateBoard", json!([board, { "rewards": [] }])),
        ]);
    }
}

fn held_by(user: &str) -> Value {
    json!({ "user_id": user, "ttl_seconds": HOLD_SECONDS })
}

fn player(id: i64, lv: i64) -> Value {
    json!({ "player_id": id, "player_name": "loaded", "lv": lv })
}

fn league() -> Value {
    json!({ "group_size": 2, "subscore": "asc", "ties": "shared", "max_submissions": 9 })
}

/// The tag keeps a cart with both goods on a Cluster.
fn items() -> Value {
    json!([{ "good_id": "g", "quantity": 1 }, { "good_id": "{g}2", "quantity": 2 }])
}

fn paid_items() -> Value {
    json!([{ "good_id": "{g}2", "quantity": 1 }, { "good_id": PRICED, "quantity": 2 }])
}

/// Each changes something after [`prepare`], alone or in this order.
pub fn each() -> impl Iterator<Item = (&'static str, Value)> {
    [
        ("SubmitScore", json!(["league", "ann", 7])),
        ("SubmitScore", json!(["league", "cy", 7])),
        ("CreateEnvelope", json!(["greeting", 100, 3, { "max_share": 40, "metadata": "hello" }])),
        ("Reserve", json!(["g", 1, { "user_id": "ann", "order_id": "new-order" }])),
        ("RefundHold", json!(["g", "order", { "quantity": 1 }])),
        ("ExtendHold", json!(["g", "to-confirm", 3_600])),
        ("HoldCart", json!(["{g}new", items(), { "user_id": "bob" }])),
        ("ExtendCart", json!(["{g}to-confirm", 3_600])),
        ("ConfirmCart", json!(["{g}to-confirm"])),
        ("CancelCart", json!(["{g}to-cancel"])),
        (
            "Atomic",
            atomic([
                ("Reserve", json!(["{g}2", 1])),
                ("Hold", json!(["g", "joined", 1, { "user_id": "di" }])),
            ]),
        ),
        ("Credit", json!(["ann", COINS, 50, { "reason": "top-up" }])),
        ("Credit", json!(["bob", COINS, 50])),
        ("Debit", json!(["ann", COINS, 20])),
        ("SendEnvelope", json!(["{g}sent", "ann", COINS, 10, 2])),
        ("Grab", json!(["cy", "{g}funded"])),
        ("CloseEnvelope", json!(["{g}funded"])),
        ("Reserve", json!([PRICED, 1, { "user_id": "ann" }])),
        ("Reserve", json!([PRICED, 1, { "user_id": "ann", "order_id": "new-order" }])),
        ("HoldCart", json!(["{g}new-paid", paid_items(), { "user_id": "ann" }])),
        ("SetStock", json!([PRICED, 20, { "price": 6 }])),
        ("Hold", json!([PRICED, "new", 1, { "user_id": "ann" }])),
        ("ConfirmHold", json!([PRICED, "to-confirm"])),
        ("CancelHold", json!([PRICED, "to-cancel"])),
        ("CancelCart", json!(["{g}paid"])),
        ("RefundHold", json!([PRICED, "order", { "quantity": 2 }])),
        ("FinalizeBoard", json!(["{g}race"])),
        ("CreateBoard", json!(["new-league", league()])),
        ("SetScore", json!(["league", "ann", 2, { "subscore": 4, "metadata": "corrected" }])),
        ("LoadScores", json!(["league", [{ "member": "ann", "score": 3 }, { "member": "di", "score": 3, "group": 4 }]])),
        ("LoadPlayers", json!([[player(2, 4), player(8, 1), player(9, 4)]])),
        ("UpdateBoard", json!(["guilds", { "members": "teams", "reward_threshold": 1 }])),
        ("Reserve", json!(["daily", 1, { "user_id": "ann" }])),
        ("RefundHold", json!(["daily", "order", { "restock": false }])),
        ("SetStock", json!(["daily", 20, { "limit_period": "daily", "timezone": "Asia/Shanghai" }])),
        ("DeleteStock", json!(["retiring"])),
        ("SetStock", json!(["retired", 5])),
        ("UpdateBoard", json!(["cup", { "keep": 3, "metadata": "over" }])),
        ("ClaimReward", json!(["cup", "bob"])),
        ("BanUser", json!([3, false])),
        ("BanUser", json!(["leaver", true])),
        ("EraseUser", json!(["leaver"])),
        ("FinalizeBoard", json!(["league"])),
        ("FinalizeBoard", json!(["race"])),
        ("SetLevelCurve", json!([[100, 100, 100, 100, 100, 100, 900]])),
        ("SetPlayer", json!([1, "uno", { "lv": 5 }])),
        ("AddPlayerExp", json!([1, 130])),
        ("AddPlayerExp", json!([2, 130])),
        ("GainExp", json!([1, 130])),
        ("BanMember", json!(["lv", 2, false])),
        ("BanMember", json!(["lv", 1, true])),
        ("DeletePlayer", json!([1])),
        ("CreateEnvelope", json!(["new", 100, 3])),
        ("Grab", json!(["bob", "e"])),
        ("CloseEnvelope", json!(["e"])),
        ("SetStock", json!(["g", 30])),
        ("AddStock", json!(["g", 5])),
        ("Reserve", json!(["g", 2, { "user_id": "ann" }])),
        ("Hold", json!(["g", "new", 1, { "user_id": "ann" }])),
        ("ConfirmHold", json!(["g", "to-confirm"])),
        ("CancelHold", json!(["g", "to-cancel"])),
        ("RefundHold", json!(["g", "to-refund"])),
        ("CreateBoard", json!(["new", { "period": "daily" }])),
        ("SubmitScore", json!(["b", "ann", 5])),
        ("SubmitScore", json!(["b", "cy", 5, { "at": in_millis(-35 * 86_400_000) }])),
        ("BanMember", json!(["b", "bob", false])),
        ("BanMember", json!(["b", "ann", true])),
        ("RemoveScore", json!(["b", "ann"])),
        ("FinalizePeriod", json!(["b", in_millis(-35 * 86_400_000)[..7]])),
        ("DeleteBoard", json!(["b"])),
        ("DeleteBoard", json!(["old-cup"])),
    ]
    .into_iter()
}

/// Reads of what those calls change.
pub fn read_state(wire: &mut Wire) -> Vec<Value> {
    wire.pipeline([
        ("GetPlayerByLvRank", json!([0, 0])),
        ("ListEnvelopes", json!([])),
        ("ListStock", json!([])),
        ("GetCart", json!(["{g}to-confirm"])),
        ("GetBalances", json!(["ann", [COINS]])),
        ("GetBalances", json!(["cy", [COINS]])),
        ("ListBoards", json!([])),
        ("GetStandings", json!(["ann"])),
        ("GetLevelCurve", json!([])),
    ])
}

#[test]
fn the_list_has_every_method_that_writes() {
    let (_redis, _node, mut wire) = one_node();
    for method in wire.ok("ListMethods", json!([])).as_array().unwrap() {
        let name = method["name"].as_str().unwrap();
        assert!(Request::new(name).is_read_only() || each().any(|write| write.0 == name), "{name}");
    }
}
