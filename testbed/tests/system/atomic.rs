//! `Atomic`: its replies, roles, request ids and limits. `atomic_model.rs` tests that a failure changes nothing.

use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql};
use serde_json::{Value, json};

use crate::{
    assert_refused, atomic, column, items, node_with, numbered, one_node, replayed, request,
    with_id, writes,
};

fn check_in(player: i64) -> Value {
    atomic([
        ("Reserve", json!(["gift", 1, { "user_id": player }])),
        ("GainExp", json!([player, 50])),
    ])
}

#[test]
fn later_calls_see_what_earlier_ones_did() {
    let (_redis, _node, mut wire) = one_node();
    let values = wire.ok(
        "Atomic",
        atomic([
            ("GetEnvelope", json!(["e"])),
            ("CreateEnvelope", json!(["e", 10, 2, { "split": "equal" }])),
            ("Grab", json!(["ann", "e"])),
            ("ListGrabs", json!(["e", 0, 9])),
            ("GetGrab", json!(["bob", "e"])),
        ]),
    );
    assert_eq!(
        [&values[0], &values[1]["amount"], &values[2], &values[4]],
        [&json!(null), &json!(10), &json!(5), &json!(null)]
    );
    assert_eq!(column(&values[3]["entries"], "user_id"), json!(["ann"]));
}

#[test]
fn a_write_that_comes_to_nothing_fails_the_whole() {
    let (redis, _node, mut wire) = one_node();
    writes::prepare(&mut wire);
    let (ann, bob) = (json!({ "user_id": "ann" }), json!({ "user_id": "bob" }));
    wire.pipeline([
        ("CancelHold", json!(["g", "early"])),
        ("CancelCart", json!(["early-cart"])),
        ("HoldCart", json!(["sold", items("g:1"), bob])),
        ("ConfirmCart", json!(["sold"])),
    ]);
    let before = redis.dump();
    for (method, params, reason) in [
        ("Reserve", json!(["g", 0, ann]), "the quantity is 0"),
        ("Reserve", json!(["{g}2", 99]), "sold_out"),
        ("Reserve", json!(["nope", 1]), "unknown_good"),
        ("Reserve", json!(["g", 9, { "user_id": "ann", "order_id": "big" }]), "user_limit"),
        ("Reserve", json!(["g", 3, { "user_id": "cy", "order_id": "order" }]), "made before"),
        ("Grab", json!(["ann", "e"]), "has a share already"),
        ("Grab", json!(["ann", "over"]), "no share is left"),
        ("Hold", json!(["{g}2", "h", 99]), "refused: sold_out"),
        ("Hold", json!(["g", "early", 1, ann]), "cancelled already"),
        ("Hold", json!(["g", "to-cancel", 1, ann]), "held already"),
        ("ConfirmHold", json!(["g", "early"]), "cancelled already"),
        ("ConfirmHold", json!(["g", "to-refund"]), "confirmed already"),
        ("CancelHold", json!(["g", "to-refund"]), "confirmed already"),
        ("ExtendHold", json!(["g", "to-refund", 60]), "confirmed already"),
        ("RefundHold", json!(["g", "to-cancel"]), "nothing to refund"),
        ("HoldCart", json!(["c", items("g:1 {g}2:99"), bob]), r#""{g}2": sold_out"#),
        ("HoldCart", json!(["sold", items("g:1"), bob]), "confirmed already"),
        ("HoldCart", json!(["early-cart", items("g:1"), bob]), "cancelled already"),
        ("ConfirmCart", json!(["sold"]), "confirmed already"),
        ("CancelCart", json!(["sold"]), "confirmed already"),
        ("ExtendCart", json!(["sold", 60]), "confirmed already"),
        ("AddPlayerExp", json!([404, 1]), "no such player"),
        ("ClaimReward", json!(["cup", "ann"]), "claimed before"),
        ("ClaimReward", json!(["cup", "nobody"]), "no prize is due"),
    ] {
        let reply = wire.call("Atomic", atomic([("GainExp", json!([1, 500])), (method, params)]));
        assert_refused(&reply, 5, &format!("call 2: {method}: "));
        assert_refused(&reply, 5, reason);
        assert_eq!(redis.dump(), before, "{reply}");
    }
}

#[test]
fn a_grab_that_is_undone_between_two_of_its_batch_leaves_no_name_behind() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateEnvelope", json!(["e", 30, 3]));
    let grab = |user: &str| ("Grab", json!([user, "e"]));
    let undone = ("Atomic", atomic([grab("bob"), ("GainExp", json!([404, 1]))]));
    wire.exchange_all(
        &[grab("ann"), undone, grab("cy")].map(|(method, params)| request(method, params)),
    );
    assert_eq!(
        column(&wire.ok("ListGrabs", json!(["e", 0, 9]))["entries"], "user_id"),
        json!(["ann", "cy"])
    );
}

#[test]
fn a_bad_call_is_reported_with_its_place() {
    let (redis, _node, mut wire) = one_node();
    let before = redis.dump();
    let exp = request("GainExp", json!([4, 500]));
    for (bad, code, cause) in [
        (request("GainExp", json!([404, 1])), 4, "call 2: GainExp: there is no such player"),
        (request("GainExp", json!([4, "x"])), 3, "call 2: GainExp(player_id, exp): exp: "),
        (request("GainExp", json!([4])), 3, "call 2: GainExp(player_id, exp) takes 2"),
        (
            request("GainExp", json!({ "player_id": 4 })),
            3,
            "call 2: GainExp(player_id, exp): exp is missing",
        ),
        (
            request("GainXp", json!([])),
            2,
            "call 2: there is no method \"GainXp\"; did you mean GainExp?",
        ),
        (request("ListBoards", json!([])), 3, "call 2: ListBoards is not one step"),
        (request("Atomic", check_in(4)), 3, "call 2: Atomic is not one step"),
        (
            with_id("GainExp", json!([4, 1])),
            3,
            "call 2: request_id, request_ttl and string_ids go on the Atomic",
        ),
        (
            json!({ "func_name": "Reserve", "params": ["g", 1], "order_id": "o" }),
            3,
            "call 2: Reserve(",
        ),
        (json!(["GainExp", 4, 1]), 3, "call 2: expected an object"),
        (json!({ "func_name": "GainExp", "params": 4 }), 3, "call 2: "),
    ] {
        wire.refused("Atomic", json!([[exp, bad]]), code, cause);
    }
    let page = request("GetRange", json!(["lv", 0, 6_000]));
    wire.refused(
        "Atomic",
        json!([[page, exp, page]]),
        6,
        "call 3: the calls up to here have 12000 rows",
    );
    wire.refused("Atomic", json!([[]]), 3, "expected 1 to 100 calls, got 0");
    wire.refused("Atomic", json!([vec![&exp; 101]]), 3, "expected 1 to 100 calls, got 101");
    assert_eq!(redis.dump(), before);
    assert_eq!(wire.ok("Atomic", json!([vec![&exp; 100]]))[99]["player"]["lv"], 501);
}

#[test]
fn a_write_whose_values_are_too_large_to_store_is_undone() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    wire.pipeline(
        (0..600).map(|member| {
            ("SubmitScore", json!(["b", member, 1, { "metadata": "x".repeat(2_000) }]))
        }),
    );
    let page = ("GetRange", json!(["b", 0, 600]));
    wire.refused(
        "Atomic",
        atomic([("GainExp", json!([4, 7])), page.clone()]),
        6,
        "the limit is 1048576",
    );
    let values = wire.ok("Atomic", atomic([("GetPlayer", json!([4])), page]));
    assert_eq!((&values[0]["exp"], &values[1]["total"]), (&json!(0), &json!(600)));
}

#[test]
fn the_request_id_covers_the_whole() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["gift", 3]));
    for request in [with_id("Atomic", check_in(4)), numbered(1, "Atomic", check_in(4))] {
        let first = wire.exchange(&request);
        assert_eq!(wire.exchange(&request), replayed(&first));
    }
    let mut changed = check_in(4);
    changed[0][1]["params"][1] = 51.into();
    assert_refused(&wire.exchange(&with_id("Atomic", changed)), 5, "other parameters");
    // As for any method, other ids make another call.
    assert_eq!(wire.exchange(&with_id("Atomic", check_in(5)))["data"][0][0], 1);

    let sold_out = wire.exchange(&with_id("Atomic", check_in(3)));
    wire.ok("AddStock", json!(["gift", 1]));
    assert_eq!(wire.exchange(&with_id("Atomic", check_in(3))), replayed(&sold_out));
    assert_eq!(wire.ok("GetStock", json!(["gift"]))["released"], 3);
}

#[test]
fn an_expiry_that_a_failed_atomic_came_upon_is_left_for_later() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline([("SetStock", json!(["g", 1])), ("Hold", json!(["g", "h", 1]))]);
    // The sweep goes by another key, so only a look at the hold finds that its time is up.
    redis.run::<()>("HSET ranknode:hold:1:g:h expires_at 1");
    node.wait_until_drained();
    let (before, look) = (redis.dump(), ("GetHold", json!(["g", "h"])));
    // The last call is spared its notes for undoing, unless it comes to expire something.
    wire.refused(
        "Atomic",
        atomic([("AddStock", json!(["g", 1])), ("ConfirmHold", json!(["g", "h"]))]),
        5,
        "expired",
    );
    wire.refused("Atomic", atomic([look.clone(), ("Reserve", json!(["g", 2]))]), 5, "sold_out");
    assert_eq!(redis.dump(), before);
    assert_eq!(wire.ok("Atomic", atomic([look, ("Reserve", json!(["g", 1]))]))[1], 1);
    assert_eq!(
        sql.rows("SELECT kind FROM events ORDER BY seq"),
        ["stock_set", "hold_created", "hold_expired", "reserved"]
    );
}

#[test]
fn each_call_needs_its_role_and_scope_and_counts_against_the_rate() {
    let (redis, folder) = (Redis::start(), tempfile::tempdir().unwrap());
    let file = folder.path().join("tokens");
    let lines = "read reader-0123456789\nwrite player-0123456789 methods=players\nwrite slowly-0123456789 rate=1\n\
        admin keeper-0123456789 name=keeper";
    std::fs::write(&file, lines).unwrap();
    let node = Node::start(&[
        "--redis",
        &redis.url(),
        "--demo-players",
        "--tokens",
        file.to_str().unwrap(),
    ]);
    let [mut reader, mut player, mut slow, mut keeper] = ["reader", "player", "slowly", "keeper"]
        .map(|name| {
            let mut wire = node.wire();
            wire.ok("Auth", json!([format!("{name}-0123456789")]));
            wire
        });
    let (get, exp) = (("GetPlayer", json!([4])), ("GainExp", json!([4, 1])));
    node.wire().refused("Atomic", atomic([get.clone()]), 7, "needs the read role");
    reader.ok("Atomic", atomic([get.clone()]));
    reader.refused(
        "Atomic",
        atomic([get.clone(), exp.clone()]),
        7,
        "call 2: GainExp needs the write role",
    );
    player.ok("Atomic", atomic([exp.clone()]));
    player.refused("Atomic", check_in(4), 7, "call 1: Reserve is not among this token's methods");
    slow.ok("Atomic", atomic(vec![get.clone(); 100]));
    std::thread::sleep(std::time::Duration::from_millis(1_100));
    slow.refused("GetPlayer", json!([4]), 8, "past its rate");

    keeper.ok("Atomic", atomic([("SetStock", json!(["g", 1])), exp]));
    keeper.refused(
        "Atomic",
        atomic([("DeletePlayer", json!([4])), ("GainExp", json!([4, 1]))]),
        4,
        "call 2",
    );
    let log = keeper.ok("ListAdminCalls", json!([]))["calls"].take();
    assert_eq!(
        ["func_name", "errorcode", "caller"].map(|field| column(&log, field)),
        [json!(["DeletePlayer", "SetStock"]), json!([4, 0]), json!(["keeper", "keeper"])]
    );
}

#[test]
fn it_takes_names_over_http_and_whole_calls_in_the_cli() {
    let (_redis, node, mut wire) = one_node();
    wire.ok("SetStock", json!(["gift", 2]));
    let body = json!({ "calls": [
        { "func_name": "Reserve", "params": { "good_id": "gift", "quantity": 1, "user_id": 4 } },
        { "func_name": "GainExp", "params": ["4", 150] },
        { "func_name": "SubmitScore", "params": ["b", 4, 1, { "metadata": { "player_id": 4 } }] },
    ] });
    node.api().post("Atomic?string_ids=true", &[], &body).refused(404, 4, "call 3: SubmitScore");
    wire.ok("CreateBoard", json!(["b"]));
    let values = node.api().post("Atomic?string_ids=true", &[], &body).ok();
    assert_eq!(
        [&values[1]["player"]["player_id"], &values[2]["metadata"]["player_id"]],
        [&json!("4"), &json!(4)]
    );

    let words = ["call", "Atomic", "Reserve gift 1 user_id=4", "SetPlayer 7 'Ann Lee'"];
    let reply: Value = serde_json::from_str(&node.cli(&words).succeeded()).unwrap();
    assert_eq!(reply["data"][0][1]["player_name"], "Ann Lee");
    assert!(node.cli(&words).out.contains("call 1: Reserve: nothing was sold: sold_out"));
    let json = atomic([("GetStock", json!(["gift"]))])[0].to_string();
    assert!(node.cli(&["call", "Atomic", &json]).succeeded().contains(r#""released":2"#));
}

#[test]
fn on_a_cluster_the_calls_must_share_a_partition() {
    let cluster = Cluster::start();
    let node = Node::on(&cluster.url());
    let mut wire = node.wire();
    wire.pipeline([("SetStock", json!(["gift", 1])), ("SetStock", json!(["{3560}gift", 1]))]);
    wire.refused("Atomic", check_in(4), 5, "call 2: it is in another partition than call 1");
    let calls = [
        ("Reserve", json!(["{3560}gift", 1])),
        ("DeletePlayer", json!([4])),
        ("GainExp", json!([4, 1])),
    ];
    wire.refused("Atomic", atomic(calls.clone()), 4, "call 3");
    assert_eq!(
        wire.ok("Atomic", atomic([calls[0].clone(), calls[2].clone()]))[1]["player"]["exp"],
        1
    );
}
