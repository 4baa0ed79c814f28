//! The admin log: who changed what, through crashes, backups and erasures.

use ranknode_testbed::{Engine, Node, Proxy, Redis, Sql, Wire, ranknode, wait_until};
use serde_json::{Value, json};

use crate::erasure::erase;
use crate::tokens::{TOKEN, node_with_tokens, signed_in};
use crate::{all_pages, atomic, column, fields, in_millis, one_node, with_id};

fn calls(wire: &mut Wire) -> Value {
    all_pages(wire, "ListAdminCalls", "calls", json!({ "count": 2 }))
}

#[test]
fn it_has_each_admin_write_once_with_its_caller_and_its_errorcode() {
    let redis = Redis::start();
    let node =
        node_with_tokens(&redis, &format!("admin {TOKEN} name=运营\nwrite game-{TOKEN}"), &[]);
    let other = Node::on(&redis.url());
    let (mut wire, started) = (signed_in(&node, TOKEN), jiff::Timestamp::now().as_millisecond());
    wire.retry(&with_id("SetStock", json!(["g", 5, { "per_user_limit": 2 }])));
    wire.ok("Reserve", json!(["g", 1, { "user_id": "ann" }]));
    wire.refused("AddStock", json!(["g", -9]), 5, "");
    wire.refused("DeleteBoard", json!([]), 3, "");
    signed_in(&node, &format!("game-{TOKEN}")).refused("DeleteBoard", json!(["b"]), 7, "");
    node.api()
        .post("CreateBoard", &[&format!("Authorization: Bearer {TOKEN}")], r#"{"board":"b"}"#)
        .ok();
    let mut unnamed = other.wire();
    unnamed.ok("DeletePlayer", json!([76_561_198_000_000_001_i64]));

    let listed = calls(&mut unnamed);
    let rows = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|call| fields(call, "caller address func_name params errorcode"));
    assert_eq!(
        rows.collect::<Value>(),
        json!([
            [null, "127.0.0.1", "DeletePlayer", [76_561_198_000_000_001_i64], 0],
            ["运营", "127.0.0.1", "CreateBoard", ["b"], 0],
            ["运营", "127.0.0.1", "DeleteBoard", [], 3],
            ["运营", "127.0.0.1", "AddStock", ["g", -9], 5],
            ["运营", "127.0.0.1", "SetStock", ["g", 5, { "per_user_limit": 2 }], 0],
        ])
    );
    assert!(
        listed[4]["at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond()
            >= started
    );
    let as_text = other.api().post("ListAdminCalls?string_ids=true", &[], "{}").ok();
    assert_eq!(as_text["calls"][0]["params"], json!(["76561198000000001"]));
    wire.refused("ListAdminCalls", json!([{ "cursor": "x" }]), 3, "cursor");

    let (file, copy) = (redis.process.path("backup").display().to_string(), Redis::start());
    ranknode(&["export", &file, "--redis", &redis.url()]).succeeded();
    ranknode(&["import", &file, "--redis", &copy.url()]).succeeded();
    assert_eq!(calls(&mut Node::on(&copy.url()).wire()), listed);
}

#[test]
fn a_write_whose_node_is_killed_before_it_has_the_outcome_is_there() {
    let (redis, _node, mut wire) = one_node();
    let proxy = Proxy::to(&redis.address());
    let mut doomed = Node::on(&format!("redis://{}", proxy.address));
    let mut caller = doomed.wire();
    proxy.lose_replies_to("sword", usize::MAX);
    caller.send(crate::request("SetStock", json!(["sword", 3])).to_string());
    wait_until("the write", || wire.ok("GetStock", json!(["sword"])) != Value::Null);
    doomed.process.kill();
    assert_eq!(fields(&calls(&mut wire)[0], "func_name errorcode"), json!(["SetStock", 9]));
}

#[test]
fn long_and_deep_values_are_kept_as_their_size() {
    let (_redis, _node, mut wire) = one_node();
    let deep = (0..20).fold(json!(1), |inner, _| json!([inner]));
    wire.ok("SetLevelCurve", json!([vec![100; 1_000]]));
    wire.call("CreateEnvelope", json!(["e", 9, 1, { "sender_id": "ann", "metadata": deep }]));
    let expected =
        json!([["e", 9, 1, { "sender_id": "ann", "metadata": "(41 bytes)" }], ["(4001 bytes)"]]);
    assert_eq!(column(&calls(&mut wire), "params"), expected);
}

#[test]
fn it_keeps_the_last_hundred_thousand() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline((1..=250).map(|total| ("SetStock", json!(["g", total]))));
    // The entries in between are left out, which a reader takes for gaps.
    redis.run::<()>("SET ranknode:admin-call-count 100099");
    wire.pipeline((100..=230).map(|total| ("SetStock", json!(["h", total]))));
    let listed = all_pages(&mut wire, "ListAdminCalls", "calls", json!({}));
    let totals = listed.as_array().unwrap().iter().map(|call| call["params"][1].as_i64().unwrap());
    assert!(totals.eq((100..=230).rev().chain((231..=250).rev())));
    assert_eq!(redis.run::<i64>("EXISTS ranknode:admin-calls:0 ranknode:admin-calls:1"), 0);
}

#[test]
fn an_erased_user_leaves_it() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline([
        ("CreateBoard", json!(["b"])),
        ("BanMember", json!(["b", 7_654_321, true])),
        ("CreateEnvelope", json!(["e", 9, 1, { "sender_id": "7654321", "metadata": "from Ann" }])),
        ("CloseEnvelope", json!(["e"])),
        ("DeletePlayer", json!([7_654_321])),
        ("BanUser", json!(["bob", true])),
    ]);
    wait_until("the erasure", || wire.ok("EraseUser", json!([7_654_321]))["done"] == true);
    let pseudonym = wire.ok("GetEnvelope", json!(["e"]))["sender_id"].take();
    let params = column(&calls(&mut wire), "params");
    let expected = json!([[null], ["bob", true], [pseudonym], ["e"], ["e", 9, 1, { "sender_id": pseudonym }], ["b", pseudonym, true], ["b"]]);
    assert_eq!(
        params.as_array().unwrap().last_chunk::<7>().unwrap(),
        &expected.as_array().unwrap()[..]
    );
    let stored = redis.run::<Vec<String>>("HVALS ranknode:admin-calls:0").concat();
    assert!(!stored.contains("7654321") && !stored.contains("Ann"), "{stored}");
}

#[test]
fn an_erased_user_leaves_it_however_a_call_spelt_the_id() {
    let (redis, _node, mut wire) = one_node();
    wire.pipeline([
        ("CreateEnvelope", json!(["e", 9, 1, { "Sender_ID": 7_654_321, "METADATA": "from Ann" }])),
        ("CloseEnvelope", json!(["e"])),
        ("BanUser", json!([7_654_321.0, true])),
    ]);
    wire.retry(&json!({ "func_name": "DeletePlayer", "params": ["07654321"], "string_ids": true }));
    wait_until("the erasure", || wire.ok("EraseUser", json!([7_654_321]))["done"] == true);
    let stored = redis.run::<Vec<String>>("HVALS ranknode:admin-calls:0").concat();
    assert!(
        stored.contains("DeletePlayer") && !stored.contains("7654321") && !stored.contains("Ann"),
        "{stored}"
    );
}

#[test]
fn an_entry_whose_number_is_used_again_has_nothing_of_the_old_one() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("BanUser", json!(["ann", true]));
    redis.run::<()>("DEL ranknode:admin-call-count");
    wire.ok("SetStock", json!(["g", 1]));
    assert_eq!(column(&calls(&mut wire), "params"), json!([["g", 1]]));
}

#[test]
fn it_has_the_refunds_and_the_levels_that_a_person_sets() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let tokens = format!("write {TOKEN} name=support\nwrite game-{TOKEN}\nadmin admin-{TOKEN}");
    let node = node_with_tokens(&redis, &tokens, &["--ledger", &sql.url]);
    let mut admin = signed_in(&node, &format!("admin-{TOKEN}"));
    admin.pipeline([
        ("SetStock", json!(["g", 5])),
        ("Reserve", json!(["g", 2, { "order_id": "o" }])),
    ]);
    for token in [TOKEN.to_owned(), format!("game-{TOKEN}")] {
        signed_in(&node, &token).pipeline([
            ("SetPlayer", json!([4, "Ann", { "online": true }])),
            ("SetPlayer", json!([4, "Ann", { "exp": 7 }])),
            ("Atomic", atomic([("RefundHold", json!(["g", "o", { "quantity": 1 }]))])),
        ]);
    }
    admin.ok("LoadPlayers", json!([[{ "player_id": 4, "player_name": "Ann", "lv": 2 }]]));
    let listed = calls(&mut admin);
    assert_eq!(
        column(&listed, "func_name"),
        json!(["LoadPlayers", "RefundHold", "RefundHold", "SetPlayer", "SetStock"])
    );
    assert_eq!(column(&listed, "caller"), json!([null, null, "support", "support", null]));
    let refunds = admin.ok("ListEvents", json!([{ "kind": "hold_refunded" }]));
    assert_eq!(column(&refunds["events"], "caller"), json!([null, "support"]));

    assert_eq!(listed[3]["params"], json!([4, "Ann", { "exp": 7 }]));
    erase(&mut admin, "4");
    assert!(!calls(&mut admin).to_string().contains("Ann"));
}

#[test]
fn it_is_searched_by_time() {
    let (_redis, _node, mut wire) = one_node();
    for first in (0..700).step_by(50) {
        wire.pipeline((first..first + 50).map(|total| ("SetStock", json!(["g", total]))));
    }
    let all = all_pages(&mut wire, "ListAdminCalls", "calls", json!({}));
    let time_of = |call: &Value| call["at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    for (oldest, newest) in [(699, 0), (690, 420), (330, 101), (5, 5)] {
        let (since, until) = (time_of(&all[oldest]), time_of(&all[newest]));
        let times = json!({ "since": since.to_string(), "until": until.to_string(), "count": 70 });
        let within =
            all.as_array().unwrap().iter().filter(|call| (since..until).contains(&time_of(call)));
        let found = all_pages(&mut wire, "ListAdminCalls", "calls", times);
        assert_eq!(column(&found, "params"), column(&within.cloned().collect(), "params"));
    }
    let backwards = json!([{ "since": in_millis(0), "until": in_millis(-9_000) }]);
    wire.refused("ListAdminCalls", backwards, 3, "until must not be before since");
}
