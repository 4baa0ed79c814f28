//! Sales, limits, windows and holds.

use ranknode_testbed::{Node, Redis, Wire, wait_until};
use serde_json::{Value, json};

use crate::{column, fields, in_millis, one_node, race, sum, three_nodes};

/// What is released, held and available.
fn units(wire: &mut Wire) -> Value {
    fields(&wire.ok("GetStock", json!(["g"])), "released held available")
}

fn states(wire: &mut Wire, hold: &str, methods: &[&str]) -> Value {
    column(
        &wire.pipeline(methods.iter().map(|&method| (method, json!(["g", hold])))).into(),
        "state",
    )
}

#[test]
fn racing_buyers_buy_exactly_what_there_is() {
    let redis = Redis::start();
    let nodes = three_nodes(&redis);
    for (total, buyers) in [(1_000, 3_000), (1, 100)] {
        nodes[0].wire().ok("SetStock", json!([total, total]));
        assert_eq!(sum(&race(&nodes, buyers, |_| ("Reserve", json!([total, 1])))), total);
        assert_eq!(nodes[1].wire().ok("GetStock", json!([total]))["released"], total);
    }
}

#[test]
fn a_quantity_is_sold_whole_or_not_at_all() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 100_000_005]));
    wire.refused("Reserve", json!(["g", -5]), 3, "quantity");
    let calls = [("g", 100_000_000), ("g", 6), ("g", 0), ("unknown", 1)];
    assert_eq!(
        wire.pipeline(calls.map(|params| ("Reserve", json!(params)))),
        [100_000_000, 0, 0, 0]
    );
    assert_eq!(redis.run::<String>("HGET goods:g released"), "100000000");
}

#[test]
fn a_refused_buyer_uses_no_stock_and_holds_count_toward_the_limit() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 10, { "per_user_limit": 1 }]));
    assert_eq!(
        sum(&wire.pipeline((0..20).map(|_| ("Reserve", json!(["g", 1, { "user_id": "a" }]))))),
        1
    );
    assert_eq!(units(&mut wire), json!([1, 0, 9]));
    wire.refused("Reserve", json!(["g", 1]), 3, "user_id");

    let by_b = json!({ "user_id": "b" });
    wire.ok("Hold", json!(["g", "h", 1, by_b]));
    assert_eq!(wire.ok("Hold", json!(["g", "i", 1, by_b]))["reason"], "user_limit");
    wire.ok("CancelHold", json!(["g", "h"]));
    assert_eq!(wire.ok("Reserve", json!(["g", 1, by_b])), 1);
}

#[test]
fn a_good_sells_only_within_its_window() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 10, { "opens_at": in_millis(600_000) }]));
    assert_eq!(wire.ok("Hold", json!(["g", "h", 1]))["reason"], "not_open");
    wire.refused("SetStock", json!(["g", 10, { "closes_at": in_millis(0) }]), 3, "after opens_at");
    let never = json!({ "closes_at": "9999-12-31T23:59:59Z" });
    wire.refused("SetStock", json!(["g", 10, never]), 3, "to 9999-12-29");
    wire.ok("SetStock", json!(["g", 10, { "opens_at": null, "closes_at": in_millis(600_000) }]));
    assert_eq!(wire.ok("Reserve", json!(["g", 1])), 1);
    wire.ok("SetStock", json!(["g", 10, { "closes_at": in_millis(-1_000) }]));
    assert_eq!(wire.ok("Reserve", json!(["g", 1])), 0);
}

#[test]
fn a_new_total_keeps_sales_and_holds() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([
        ("SetStock", json!(["g", 10])),
        ("Reserve", json!(["g", 3])),
        ("Hold", json!(["g", "h", 2])),
    ]);
    wire.refused("SetStock", json!(["g", 4]), 5, "below the 5 units");
    wire.ok("SetStock", json!(["g", 5]));
    assert_eq!(units(&mut wire), json!([3, 2, 0]));
}

#[test]
fn each_transition_of_a_hold_happens_once() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([("SetStock", json!(["g", 1])), ("Hold", json!(["g", "a", 1]))]);
    assert_eq!(
        states(&mut wire, "a", &["RefundHold", "CancelHold", "CancelHold", "ConfirmHold"]),
        json!(["held", "cancelled", "cancelled", "cancelled"])
    );
    assert_eq!(units(&mut wire), json!([0, 0, 1]));

    wire.ok("Hold", json!(["g", "b", 1]));
    assert_eq!(
        states(&mut wire, "b", &["ConfirmHold", "ConfirmHold", "CancelHold"]),
        json!(["confirmed", "confirmed", "confirmed"])
    );
    assert_eq!(wire.ok("Hold", json!(["g", "b", 1]))["state"], "confirmed");
    wire.refused("Hold", json!(["g", "b", 2]), 5, "quantity");
    assert_eq!(units(&mut wire), json!([1, 0, 0]));
    assert_eq!(
        states(&mut wire, "b", &["RefundHold", "RefundHold"]),
        json!(["refunded", "refunded"])
    );
    assert_eq!(units(&mut wire), json!([0, 0, 1]));
    wire.refused("ConfirmHold", json!(["g", "c"]), 4, "no such hold");
}

#[test]
fn a_refusal_is_not_stored_and_a_cancel_may_overtake_its_hold() {
    let (_redis, _node, mut wire) = one_node();
    assert_eq!(
        fields(&wire.ok("Hold", json!(["g", "a", 2])), "state reason"),
        json!(["refused", "unknown_good"])
    );
    wire.ok("SetStock", json!(["g", 1]));
    assert_eq!(wire.ok("Hold", json!(["g", "a", 2]))["reason"], "sold_out");
    assert_eq!(wire.ok("GetHold", json!(["g", "a"])), Value::Null);

    wire.ok("CancelHold", json!(["g", "b"]));
    assert_eq!(wire.ok("Hold", json!(["g", "b", 1]))["state"], "cancelled");
    assert_eq!(units(&mut wire), json!([0, 0, 1]));
}

#[test]
fn a_hold_expires_though_nobody_asks() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 3_000]));
    wire.pipeline((0..3_000).map(|hold| ("Hold", json!(["g", hold, 1, { "ttl_seconds": 1 }]))));
    wait_until("the holds to expire", || redis.run::<i64>("HGET goods:g held") == 0);
    assert_eq!(
        states(&mut wire, "7", &["ConfirmHold", "CancelHold"]),
        json!(["expired", "expired"])
    );
    assert_eq!(units(&mut wire), json!([0, 0, 3_000]));
}

#[test]
fn holds_that_are_due_never_make_a_good_sold_out() {
    let (redis, node, mut wire) = one_node();
    wire.pipeline([("SetStock", json!(["g", 3_000])), ("SetStock", json!(["other", 1]))]);
    let holds = (0..3_000).map(|hold| ("g", hold)).chain([("other", 0)]);
    wire.pipeline(holds.clone().map(|(good, hold)| ("Hold", json!([good, hold, 1]))));
    // They are made due behind the sweep's back, so only the calls below expire any.
    let mut ageing = redis::pipe();
    for (good, hold) in holds {
        ageing.hset(format!("ranknode:hold:{}:{good}:{hold}", good.len()), "expires_at", 1);
        ageing.zadd(format!("ranknode:holds:{good}"), hold, 1);
    }
    ageing.exec(&mut redis.connection()).unwrap();

    let buy_all = json!({ "func_name": "Reserve", "params": ["g", 3_000], "request_id": "r" });
    let mut buyer = node.wire();
    buyer.send(format!(r#"{buy_all}{{"func_name":"Reserve","params":["other",1]}}"#));
    assert_eq!(buyer.reply()["errorcode"], 8);
    assert_eq!(buyer.reply()["data"][0], 1);
    wire.refused("SetStock", json!(["g", 0]), 8, "holds are expiring");
    assert_eq!(buyer.exchange(&buy_all)["data"][0], 3_000);
}

#[test]
fn ids_and_namespaces_cannot_pose_as_others() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline([
        ("SetStock", json!(["a", 5])),
        ("SetStock", json!(["a:b", 5])),
        ("Hold", json!(["a", "b:c", 1])),
    ]);
    assert_eq!(wire.ok("GetHold", json!(["a:b", "c"])), Value::Null);

    let realm = Node::start(&["--redis", &redis.url(), "--namespace", "eu"]);
    assert_eq!(realm.wire().ok("SetStock", json!(["a", 9]))["held"], 0);
    assert_eq!(
        [redis.run::<i64>("HGET goods:a total"), redis.run("HGET eu:goods:a total")],
        [5, 9]
    );
}
