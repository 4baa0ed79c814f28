//! `require_change`, with which the HTTP API refuses a write that would change nothing.

use ranknode_testbed::{Cluster, Node, Redis};
use serde_json::{Value, json};

use crate::in_millis;

/// Each changes something, and would change nothing if it were made again at once.
fn writes() -> Vec<(&'static str, Value, &'static str)> {
    let (hold, cart) = (json!({ "good_id": "g", "hold_id": "h" }), json!({ "cart_id": "{g}c" }));
    let items = json!([{ "good_id": "g", "quantity": 1 }]);
    let past = in_millis(-2 * 86_400_000);
    vec![
        ("SetStock", json!({ "good_id": "g", "total": 3 }), "these rules already"),
        ("Hold", json!({ "good_id": "g", "hold_id": "h", "quantity": 1 }), ""),
        ("ConfirmHold", hold.clone(), "the hold is confirmed already"),
        ("RefundHold", hold, "nothing to refund"),
        ("HoldCart", json!({ "cart_id": "{g}c", "items": items }), ""),
        ("CancelCart", cart, "the cart is cancelled already"),
        ("Reserve", json!({ "good_id": "g", "quantity": 3 }), "nothing was sold: sold_out"),
        ("DeleteStock", json!({ "good_id": "g" }), "no such good"),
        (
            "CreateEnvelope",
            json!({ "envelope_id": "e", "amount": 9, "count": 2 }),
            "exists already",
        ),
        ("CloseEnvelope", json!({ "envelope_id": "e" }), "the envelope is closed already"),
        ("CreateBoard", json!({ "board": "b", "period": "daily" }), "exists already"),
        ("SubmitScore", json!({ "board": "b", "member": 1, "score": 1 }), ""),
        ("RemoveScore", json!({ "board": "b", "member": 1 }), "no score there"),
        ("BanMember", json!({ "board": "b", "member": 1, "banned": true }), "banned already"),
        ("BanMember", json!({ "board": "lv", "member": 1, "banned": true }), "banned already"),
        ("BanUser", json!({ "user_id": 2, "banned": true }), "banned already"),
        ("FinalizePeriod", json!({ "board": "b", "period": past[..10] }), "final already"),
        ("FinalizeBoard", json!({ "board": "b" }), "final already"),
        ("DeleteBoard", json!({ "board": "b" }), "no such board"),
        ("SetPlayer", json!({ "player_id": 1, "player_name": "one" }), ""),
        ("DeletePlayer", json!({ "player_id": 1 }), "no such player"),
    ]
}

#[test]
fn a_write_that_would_change_nothing_is_refused_only_if_the_caller_asks() {
    let (redis, cluster) = (Redis::start(), Cluster::start());
    for url in [redis.url(), cluster.url()] {
        let node = Node::on(&url);
        let mut api = node.api();
        for (method, params, reason) in writes() {
            let strict = format!("{method}?require_change=true");
            let first = api.post(&strict, &["Idempotency-Key: first"], &params).ok();
            for retry in [&strict, method] {
                assert_eq!(api.post(retry, &["Idempotency-Key: first"], &params).ok(), first);
            }
            if !reason.is_empty() {
                api.post(&strict, &[], &params).refused(409, 5, reason);
                api.post(method, &[], &params).ok();
            }
        }
        api.post("Ping?require_change=maybe", &[], "{}").refused(400, 3, "require_change");
    }
}

#[test]
fn a_ban_that_only_some_partitions_lack_is_a_change() {
    let cluster = Cluster::start();
    let node = Node::on(&cluster.url());
    let (mut api, params) = (node.api(), json!({ "user_id": "ann", "banned": true }));
    api.post("BanUser", &[], &params).ok();
    // The first partition is the last to change, so this is what an interrupted lifting leaves.
    let first = cluster.master_of(0);
    let mut servers = cluster.servers.iter().enumerate();
    let (_, other) = servers.find(|(place, server)| *place != first && server.is_master()).unwrap();
    let key = other.run::<Vec<String>>("KEYS *ranknode:user-bans").remove(0);
    assert!(other.run::<bool>(&format!("SREM {key} ann")));

    api.post("BanUser?require_change=true", &[], &params).ok();
    assert!(other.run::<bool>(&format!("SISMEMBER {key} ann")));
    api.post("BanUser?require_change=true", &[], &params).refused(409, 5, "banned already");
}

#[test]
fn its_value_has_ids_as_text_if_that_is_asked_for() {
    let redis = Redis::start();
    let node = Node::on(&redis.url());
    let params = json!({ "player_id": "76561198000000001", "player_name": "one" });
    let player = node.api().post("SetPlayer?require_change=1&string_ids=1", &[], &params).ok();
    assert_eq!(player["player_id"], params["player_id"]);
}
