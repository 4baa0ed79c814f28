//! Experience, levels and the level ranking.

use ranknode_testbed::{Redis, Wire};
use serde_json::{Value, json};

use crate::{column, fields, one_node, race, three_nodes};

fn ranking(wire: &mut Wire) -> Value {
    column(&wire.ok("GetPlayerByLvRank", json!([0, 100])), "player_id")
}

#[test]
fn three_thousand_tens_through_three_nodes_make_three_hundred_levels() {
    let redis = Redis::start();
    let nodes = three_nodes(&redis);
    race(&nodes, 3_000, |_| ("AddPlayerExp", json!([1, 10])));
    assert_eq!(fields(&nodes[0].wire().ok("GetPlayer", json!([1])), "lv exp"), json!([301, 0]));
}

#[test]
fn one_call_gives_every_level_that_it_earns() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("AddPlayerExp", json!([1, 250]));
    assert_eq!(fields(&wire.ok("GetPlayer", json!([1])), "lv exp"), json!([3, 50]));
    wire.refused("AddPlayerExp", json!([1, 200_000_000]), 6, "limit of 1048575");
    assert_eq!(wire.ok("GetPlayer", json!([1]))["lv"], 3);
}

#[test]
fn ties_go_to_the_first_to_arrive_even_within_a_packet_and_at_the_highest_level() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("SetPlayer", json!([9, "nine"]));
    wire.pipeline([5, 9, 1].map(|player| ("AddPlayerExp", json!([player, 100]))));
    assert_eq!(ranking(&mut wire), json!([5, 9, 1]));
    wire.pipeline(
        [1, 9, 5].map(|player| ("SetPlayer", json!([player, "top", { "lv": 1_048_575 }]))),
    );
    assert_eq!(ranking(&mut wire), json!([1, 9, 5]));
}

#[test]
fn a_write_that_changes_no_level_changes_no_rank() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline(
        [[1, 100], [2, 100], [1, 0], [2, 99]].map(|params| ("AddPlayerExp", json!(params))),
    );
    wire.ok("SetPlayer", json!([1, "renamed", { "lv": 2, "online": false }]));
    assert_eq!(ranking(&mut wire), json!([1, 2]));
    assert_eq!(wire.ok("GetRanks", json!(["lv", [1]]))["entries"][0]["rank"], 1);
}

#[test]
fn every_digit_of_an_id_survives() {
    let (_redis, _node, mut wire) = one_node();
    let ids = [15_947_634_569_000_323, 15_947_634_569_000_324, i64::MAX, i64::MIN];
    wire.pipeline(ids.map(|id| ("SetPlayer", json!([id, "big"]))));
    wire.pipeline(ids.map(|id| ("AddPlayerExp", json!([id, 100]))));
    assert_eq!(ranking(&mut wire), json!(ids));
}

#[test]
fn another_node_reads_a_new_rank_at_once() {
    let redis = Redis::start();
    let nodes = three_nodes(&redis);
    let (mut writer, mut reader) = (nodes[0].wire(), nodes[1].wire());
    writer.ok("AddPlayerExp", json!([1, 100]));
    assert_eq!(ranking(&mut reader), json!([1]));
    writer.ok("AddPlayerExp", json!([2, 200]));
    assert_eq!(ranking(&mut reader), json!([2, 1]));
}

#[test]
fn setting_a_level_mends_a_ranking_that_the_original_left_behind() {
    let (redis, _node, mut wire) = one_node();
    redis.run::<()>("ZADD Rank:PlayerLv 5.787 1 3.787 2");
    wire.pipeline(
        [(3, 3), (2, 3), (1, 1), (3, 3)]
            .map(|(id, lv)| ("SetPlayer", json!([id, "p", { "lv": lv }]))),
    );
    assert_eq!(ranking(&mut wire), json!([2, 3]));
}

#[test]
fn a_deleted_player_leaves_the_ranking() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([1, 2].map(|player| ("AddPlayerExp", json!([player, 100]))));
    assert_eq!(
        wire.pipeline([1, 1].map(|player| ("DeletePlayer", json!([player])))),
        [true, false]
    );
    assert_eq!(wire.ok("GetPlayer", json!([1])), Value::Null);
    assert_eq!(ranking(&mut wire), json!([2]));
}

#[test]
fn the_row_limit_counts_the_rows_that_there_are() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline((1..=10_000).map(|id| ("SetPlayer", json!([id, "p", { "lv": 2 }]))));
    assert_eq!(
        wire.ok("GetPlayerByLvRank", json!([0, i64::MAX])).as_array().unwrap().len(),
        10_000
    );
    wire.ok("SetPlayer", json!([0, "p", { "lv": 2 }]));
    wire.refused("GetPlayerByLvRank", json!([0, 0]), 6, "10001 rows: the limit is 10000");
}

#[test]
fn one_damaged_key_fails_only_its_own_call() {
    let (redis, _node, mut wire) = one_node();
    redis.run::<()>("SET playerInfo:2 not-a-hash");
    wire.send(
        [1, 2, 3]
            .map(|id| json!({ "func_name": "AddPlayerExp", "params": [id, 1] }).to_string())
            .concat(),
    );
    assert_eq!(column(&wire.finish().into(), "errorcode"), json!([0, 10, 0]));
}
