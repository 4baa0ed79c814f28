//! Named boards and the board `lv`.

use ranknode_testbed::Wire;
use serde_json::{Value, json};

use crate::{column, fields, one_node};

const LARGEST: i64 = (1 << 53) - 1;

fn submit(wire: &mut Wire, scores: &[(&str, i64)]) -> Vec<Value> {
    wire.pipeline(scores.iter().map(|(member, score)| ("SubmitScore", json!(["b", member, score]))))
}

fn ranked(wire: &mut Wire, field: &str) -> Value {
    column(&wire.ok("GetRange", json!(["b", 0, 100]))["entries"], field)
}

#[test]
fn a_tie_on_a_sum_goes_to_the_first_to_reach_it() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "operator": "sum" }]));
    let entries = submit(&mut wire, &[("A", 50), ("B", 100), ("A", 50), ("B", 0), ("Z", 0)]);
    assert_eq!(column(&entries.into(), "rank"), json!([1, 1, 2, 1, 3]));
    assert_eq!(ranked(&mut wire, "member"), json!(["B", "A", "Z"]));
}

#[test]
fn scores_are_exact_over_the_whole_range() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "operator": "sum" }]));
    submit(&mut wire, &[("A", LARGEST - 1), ("B", LARGEST), ("C", -LARGEST)]);
    wire.refused("SubmitScore", json!(["b", "A", 2]), 6, "9007199254740991");
    wire.refused("SubmitScore", json!(["b", "C", -1]), 6, "9007199254740991");
    wire.refused("SubmitScore", json!(["b", "D", LARGEST + 1]), 3, "score");
    assert_eq!(ranked(&mut wire, "score"), json!([LARGEST, LARGEST - 1, -LARGEST]));
}

#[test]
fn the_window_around_a_member_is_full_at_both_edges() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "order": "asc" }]));
    wire.pipeline((1..=10).map(|member| ("SubmitScore", json!(["b", member, member]))));
    for (member, first) in [(1, 1), (5, 3), (10, 6)] {
        let page = wire.ok("GetAround", json!(["b", member, 5]));
        assert_eq!(column(&page["entries"], "rank"), json!((first..first + 5).collect::<Vec<_>>()));
    }
    assert_eq!(
        wire.ok("GetAround", json!(["b", 1, 0])),
        json!({ "total": 10, "period": null, "entries": [] })
    );
}

#[test]
fn friends_come_in_rank_order_without_those_who_never_played() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    submit(&mut wire, &[("A", 3), ("B", 2), ("C", 1)]);
    let entries = wire.ok("GetRanks", json!(["b", ["C", "X", "A", "C"]]))["entries"].take();
    assert_eq!(fields(&entries[0], "member rank percentile"), json!(["A", 1, 100.0]));
    assert_eq!(fields(&entries[1], "member rank percentile"), json!(["C", 3, 33.33]));
    assert_eq!(entries[2], Value::Null);
}

#[test]
fn metadata_comes_back_on_one_line_with_every_digit() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    wire.send("{\"func_name\":\"SubmitScore\",\"params\":[\"b\",\"A\",5,{\"metadata\":{\n\"z\": 12345678901234567890123,\n\"a\": \"x y\"}}]}");
    assert!(wire.line().contains(r#""metadata":{"z":12345678901234567890123,"a":"x y"}"#));
    assert_eq!(
        wire.ok("SubmitScore", json!(["b", "A", 4, { "metadata": "worse" }]))["metadata"]["a"],
        "x y"
    );
    wire.refused("SubmitScore", json!(["b", "A", 9, { "metadata": "x".repeat(2_047) }]), 6, "2048");
}

#[test]
fn a_ban_sticks_and_leaves_no_gap() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    submit(&mut wire, &[("A", 2), ("B", 2), ("C", 1)]);
    assert_eq!(wire.ok("BanMember", json!(["b", "A", true])), true);
    wire.refused("SubmitScore", json!(["b", "A", 9]), 5, "banned");
    assert_eq!(
        [ranked(&mut wire, "member"), ranked(&mut wire, "rank")],
        [json!(["B", "C"]), json!([1, 2])]
    );
    wire.ok("BanMember", json!(["b", "A", false]));
    assert_eq!(ranked(&mut wire, "member"), json!(["A", "B", "C"]));
}

#[test]
fn a_deleted_board_leaves_no_key_and_is_freed_in_the_background() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    wire.refused("CreateBoard", json!(["b", { "order": "asc" }]), 5, "other options");
    wire.pipeline((0..2_000).map(|member| ("SubmitScore", json!(["b", member, member]))));
    wire.ok("BanMember", json!(["b", 1, true]));
    assert_eq!(column(&wire.ok("ListBoards", json!([])), "board"), json!(["b", "lv"]));
    assert_eq!(wire.pipeline([(); 2].map(|()| ("DeleteBoard", json!(["b"])))), [true, false]);
    assert_eq!(redis.run::<Vec<String>>("KEYS *:b"), [] as [String; 0]);
    ranknode_testbed::wait_until("the background thread", || {
        redis.info("lazyfreed_objects") == "2"
    });
    wire.refused("GetRange", json!(["b", 0, 1]), 4, "no such board");
}

#[test]
fn the_level_ranking_is_a_board_whose_bans_hide_players() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([[1, 200], [2, 100]].map(|params| ("AddPlayerExp", json!(params))));
    let entry = wire.ok("GetAround", json!(["lv", 2, 1]))["entries"][0].take();
    assert_eq!(fields(&entry, "rank member score"), json!([2, "2", 2]));
    assert_eq!(entry["metadata"], wire.ok("GetPlayer", json!([2])));
    wire.refused("SubmitScore", json!(["lv", 1, 1]), 5, "built in");
    wire.refused("DeleteBoard", json!(["lv"]), 5, "built in");
    wire.refused("BanMember", json!(["lv", "01", true]), 3, "a player's id");

    wire.pipeline([("BanMember", json!(["lv", 1, true])), ("AddPlayerExp", json!([1, 100]))]);
    assert_eq!(column(&wire.ok("GetPlayerByLvRank", json!([0, 9])), "player_id"), json!([2]));
    wire.ok("BanMember", json!(["lv", 1, false]));
    assert_eq!(column(&wire.ok("GetPlayerByLvRank", json!([0, 9])), "lv"), json!([4, 2]));
}
