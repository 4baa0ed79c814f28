//! A board's calendar is in the zone that its maker meant, by that zone's present rules.

use ranknode_client::Time;
use ranknode_client::types::{BoardOptions, Cadence};
use serde_json::json;

use crate::{fields, one_node};

const MIDNIGHT_IN_CHINA: &str = "2031-03-01T00:00:00+08:00";

#[test]
fn a_new_board_whose_start_has_an_offset_needs_a_zone() {
    let (_redis, _node, mut wire) = one_node();
    let mut options = json!({ "period": "monthly", "starts_at": MIDNIGHT_IN_CHINA });
    wire.refused("CreateBoard", json!(["b", options]), 3, "give a timezone");
    wire.refused("PreviewPeriods", json!([2, options]), 3, "give a timezone");
    let winter = json!({ "period": "daily", "starts_at": "2031-01-01T00:00+00:00[Europe/London]" });
    wire.refused("CreateBoard", json!(["b", winter]), 3, "give a timezone");
    wire.ok("CreateBoard", json!(["once", { "starts_at": MIDNIGHT_IN_CHINA }]));

    // A game server that makes its boards at every start must go on starting.
    let in_utc = wire.ok(
        "CreateBoard",
        json!(["old", { "period": "monthly", "starts_at": "2031-02-28T16:00Z" }]),
    );
    assert_eq!(wire.ok("CreateBoard", json!(["old", options])), in_utc);

    options["timezone"] = "Asia/Shanghai".into();
    let second = &wire.ok("PreviewPeriods", json!([2, options]))[1];
    assert_eq!(fields(second, "period starts_at"), json!(["2031-04-01", "2031-03-31T16:00:00Z"]));
}

#[tokio::test]
async fn the_rust_client_passes_an_offset_on() {
    let (_redis, node, _wire) = one_node();
    let start: Time = MIDNIGHT_IN_CHINA.parse().unwrap();
    assert_eq!(start, "2031-02-28T16:00Z".parse().unwrap());
    let options = BoardOptions::default().period(Cadence::Monthly).starts_at(start);
    let refusal = node.client().await.create_board("b", options).await.unwrap_err();
    assert!(refusal.to_string().contains("give a timezone"), "{refusal}");
}

#[test]
fn a_node_that_starts_replaces_older_rules_but_not_newer_ones() {
    const KEY: &str = "ranknode:zone:Asia/Almaty";
    let (redis, mut node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "period": "daily", "timezone": "Asia/Almaty" }]));
    let changes = || redis.run::<Vec<String>>(&format!("ZRANGE {KEY} 0 +inf BYSCORE"));
    let present = changes();
    // Kazakhstan went from +06 to +05 in 2024.
    assert!(present.last().unwrap().ends_with(" 18000"));
    redis.run::<()>(&format!("DEL {KEY}"));
    node.restart();
    ranknode_testbed::wait_until("the rules", || changes() == present);
    for (version, is_replaced) in [(None, true), (Some("2023c"), true), (Some("2999a"), false)] {
        redis.run::<()>(&format!("ZPOPMAX {KEY}"));
        redis.run::<()>(&format!("ZREMRANGEBYSCORE {KEY} -inf (0"));
        version.iter().for_each(|version| redis.run::<()>(&format!("ZADD {KEY} -1 {version}")));
        node.restart();
        if is_replaced {
            ranknode_testbed::wait_until("the rules", || changes() == present);
        } else {
            node.wire()
                .ok("CreateBoard", json!(["b", { "period": "daily", "timezone": "Asia/Almaty" }]));
            assert_eq!(changes(), present[..present.len() - 1]);
        }
    }
}

#[test]
fn the_rules_of_a_goods_zone_are_replaced_too() {
    const KEY: &str = "ranknode:zone:Asia/Almaty";
    let (redis, mut node, mut wire) = one_node();
    let rules = json!({ "per_user_limit": 1, "limit_period": "daily", "timezone": "Asia/Almaty" });
    wire.ok("SetStock", json!(["g", 1, rules]));
    let present: i64 = redis.run(&format!("ZCARD {KEY}"));
    redis.run::<()>(&format!("ZPOPMAX {KEY}"));
    node.restart();
    ranknode_testbed::wait_until("the rules", || {
        redis.run::<i64>(&format!("ZCARD {KEY}")) == present
    });
}
