//! Carts are held, sold and freed whole. `shop_model.rs` covers their ordinary life.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use ranknode_testbed::{Engine, Redis, Sql, Wire, ranknode, wait_until};
use serde_json::{Value, json};

use crate::{fields, items, job, node_with, one_node};

#[test]
fn a_bad_item_is_refused_with_its_place_and_changes_nothing() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([
        ("SetStock", json!(["a", 5])),
        ("SetStock", json!(["7", 5, { "per_user_limit": 1 }])),
    ]);
    let with_second = |item: Value| json!([items("a:1")[0], item]);
    for (items, cause) in [
        (json!([]), "expected 1 to 100 items, got 0"),
        ((0..101).map(|good| json!({ "good_id": good, "quantity": 1 })).collect(), "got 101"),
        (items("a:9 7:1"), "item 1: its good has a per-user limit"),
        (items("a:1 b:0"), "item 1: quantity"),
        (items("a:1 b:1 a:2"), r#"item 2: the good "a" is item 0 too"#),
        (with_second(json!("b")), "item 1: expected an object with the fields good_id, quantity"),
        (with_second(json!({ "good_id": "b" })), "item 1: quantity: is missing"),
        (with_second(json!({ "good_id": "b", "qty": 1 })), r#"the field "qty""#),
        (
            with_second(json!({ "Good_ID": 7, "quantity": 1.0 })),
            "item 1: its good has a per-user limit",
        ),
    ] {
        wire.refused("HoldCart", json!(["c", items]), 3, cause);
    }
    assert_eq!(wire.ok("GetStock", json!(["a"]))["held"], 0);
    assert_eq!(wire.ok("GetCart", json!(["c"])), Value::Null);
}

#[test]
fn the_largest_cart_expires_whole_though_nobody_asks() {
    let (redis, _node, mut wire) = one_node();
    let ids: Vec<_> = (0..100).map(|good| format!("{good}:\"玩家\"{}", "x".repeat(110))).collect();
    wire.pipeline(ids.iter().map(|id| ("SetStock", json!([id, 30]))));
    let items: Value = ids.iter().map(|id| json!({ "good_id": id, "quantity": 1 })).collect();
    let carts =
        wire.pipeline((0..30).map(|cart| ("HoldCart", json!([cart, items, { "ttl_seconds": 1 }]))));
    assert!(carts.iter().all(|cart| cart["state"] == "held"));
    wait_until("the sweep", || redis.run::<Vec<String>>("KEYS ranknode:holds:*").is_empty());
    assert_eq!(redis.run::<String>("HGET ranknode:cart:29 state"), "expired");
    assert_eq!(fields(&wire.ok("GetCart", json!([0])), "state items"), json!(["expired", items]));
    assert_eq!(wire.ok("Reserve", json!([ids[99], 30])), 30);
}

#[test]
fn a_cart_that_has_lost_an_item_fails_the_audit_and_can_only_be_freed() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline(["a", "b"].map(|good| ("SetStock", json!([good, 5]))));
    wire.ok("HoldCart", json!(["c", items("a:1 b:2")]));
    let audit = || ranknode(&["audit", "--redis", &redis.url()]);
    audit().succeeded();
    redis.run::<()>("DEL ranknode:hold:1:b:c");
    assert!(
        audit()
            .out
            .contains(r#"good "a": 1 of its open holds are in carts that are not wholly held"#)
    );
    wire.refused("ConfirmCart", json!(["c"]), 10, "only 1 of its 2 items are held");
    assert_eq!(wire.ok("CancelCart", json!(["c"]))["state"], "cancelled");
    assert_eq!(wire.ok("GetStock", json!(["a"]))["available"], 5);
}

#[test]
fn a_cart_and_its_items_leave_redis_together_even_after_a_refund() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["a", 5]));
    wire.pipeline([("HoldCart", json!(["c", items("a:2")])), ("ConfirmCart", json!(["c"]))]);
    thread::sleep(Duration::from_millis(5));
    wire.ok("RefundHold", json!(["a", "c", { "quantity": 1 }]));
    let gone_at = |key| redis.run::<i64>(&format!("PEXPIRETIME ranknode:{key}"));
    assert_eq!(gone_at("hold:1:a:c"), gone_at("cart:c"));
}

const GOODS: usize = 12;
const UNITS: i64 = 100;

/// Holds a random cart, and pays at once, about when it expires, or not at all. Returns the cart as the buyer last saw it.
fn buy(wire: &mut Wire, buyer: u64) -> Value {
    let random = &mut StdRng::seed_from_u64(buyer);
    let size = random.random_range(2..6);
    let item = |good| json!({ "good_id": good, "quantity": random.random_range(1..4) });
    let goods = index::sample(&mut StdRng::seed_from_u64(buyer), GOODS, size);
    let items: Value = goods.into_iter().map(item).collect();
    let is_prompt = buyer.is_multiple_of(5);
    let hold =
        json!([buyer, items, { "user_id": buyer, "ttl_seconds": if is_prompt { 60 } else { 1 } }]);
    let mut cart = wire.ok("HoldCart", hold.clone());
    for _ in 0..8 {
        if cart["state"] == "refused" {
            thread::sleep(Duration::from_millis(random.random_range(200..800)));
            cart = wire.ok("HoldCart", hold.clone());
        }
    }
    if cart["state"] == "refused" || !is_prompt && random.random_ratio(1, 3) {
        return cart;
    } else if is_prompt {
        return wire.ok("ConfirmCart", json!([buyer]));
    }
    thread::sleep(Duration::from_millis(random.random_range(800..1_200)));
    wire.ok(["ConfirmCart", "ConfirmCart", "CancelCart"][random.random_range(0..3)], json!([buyer]))
}

#[test]
fn a_thousand_buyers_race_for_overlapping_carts_and_none_is_ever_partly_held_or_sold() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let nodes = [(); 3].map(|()| node_with(&redis, &sql, &[]));
    let mut wire = nodes[0].wire();
    wire.pipeline((0..GOODS).map(|good| ("SetStock", json!([good, UNITS]))));
    // The buyers come 500 at a time, which is within the usual limit on open files.
    let carts: Vec<Value> = thread::scope(|scope| {
        let shop = |first: u64| {
            let mut wire = nodes[first as usize % 3].wire();
            scope.spawn(move || [buy(&mut wire, first), buy(&mut wire, first + 500)])
        };
        let buyers: Vec<_> = (0..500).map(shop).collect();
        buyers.into_iter().flat_map(|buyer| buyer.join().unwrap()).collect()
    });
    wait_until("the last carts to expire", || {
        redis.run::<Vec<String>>("KEYS ranknode:holds:*").is_empty()
    });
    nodes[0].wait_until_drained();

    // An event's id starts with that of the atomic step that made it.
    let mut steps = BTreeMap::<(String, String), Vec<(String, Value)>>::new();
    for row in sql.rows("SELECT hold_id, kind, event_id, target_id, amount FROM events WHERE hold_id IS NOT NULL ORDER BY seq") {
        let [cart, kind, event_id, good, units] = row.split('|').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let step = event_id.rsplit_once('-').unwrap().0.to_owned();
        steps.entry((cart.into(), kind.into())).or_default().push((step, items(&format!("{good}:{units}"))[0].take()));
    }
    let (mut sold, mut endings) = ([0; GOODS], BTreeSet::new());
    for cart in carts {
        let state = cart["state"].as_str().unwrap().replace("held", "expired");
        let kinds = if state == "refused" { vec![] } else { vec!["created", &state] };
        for kind in kinds {
            let key = (cart["cart_id"].as_str().unwrap().to_owned(), format!("hold_{kind}"));
            let (steps, items): (Vec<_>, Vec<_>) = steps.remove(&key).unwrap().into_iter().unzip();
            assert!(
                steps.iter().all(|step| *step == steps[0]) && cart["items"] == json!(items),
                "{cart}"
            );
        }
        for item in cart["items"].as_array().unwrap().iter().filter(|_| state == "confirmed") {
            sold[item["good_id"].as_str().unwrap().parse::<usize>().unwrap()] +=
                item["quantity"].as_i64().unwrap();
        }
        endings.insert(state);
    }
    assert!(steps.is_empty(), "no buyer was told of these: {steps:?}");
    assert!(
        ["confirmed", "expired", "refused"].iter().all(|&state| endings.contains(state)),
        "{endings:?}"
    );
    for (good, sold) in sold.into_iter().enumerate() {
        assert!(sold <= UNITS);
        assert_eq!(fields(&wire.ok("GetStock", json!([good])), "released held"), json!([sold, 0]));
    }
    job("audit", &redis, &sql).succeeded();
}
