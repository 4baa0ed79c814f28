//! The Go original's callers and data, and the Redis recipes' data, carry on.

use std::io::Read;

use ranknode_testbed::{Node, Redis};
use serde_json::{Value, json};

use crate::{column, fields, one_node};

#[test]
fn every_recorded_exchange_gets_the_originals_reply_in_one_read() {
    let node = Node::start(&[]);
    let mut wire = node.wire();
    for line in include_str!("original.jsonl").lines() {
        let exchange: Value = serde_json::from_str(line).unwrap();
        let (request, recorded) =
            (exchange["send"].as_str().unwrap(), exchange["reply"].as_str().unwrap());
        wire.send(request);
        let mut buffer = [0; 1024];
        let length = wire.socket().read(&mut buffer).unwrap();
        let reply = str::from_utf8(&buffer[..length]).unwrap();
        if recorded.ends_with(r#""errorcode":0}"#) {
            assert_eq!(reply, format!("{recorded}\n"), "{request}");
        } else {
            let start = format!(r#"{},"error":""#, recorded.trim_end_matches('}'));
            assert!(reply.starts_with(&start) && reply.ends_with("\"}\n"), "{request}: {reply}");
        }
    }
    assert_eq!(wire.finish(), [] as [Value; 0]);
}

#[test]
fn players_that_the_original_ranked_stay_ahead_of_later_arrivals() {
    let redis = Redis::start();
    for (id, lv) in [(1, 2), (2, 1)] {
        redis.run::<()>(&format!(
            "HSET playerInfo:{id} player_id {id} player_name 老{id} exp 7 lv {lv} online false"
        ));
    }
    redis.run::<()>("ZADD Rank:PlayerLv 2.787 1");
    let node = Node::on(&redis.url());
    let mut wire = node.wire();
    wire.ok("AddPlayerExp", json!([2, 100]));
    let ranking = wire.ok("GetPlayerByLvRank", json!([0, 5]));
    assert_eq!(column(&ranking, "player_id"), json!([1, 2]));
    assert_eq!(
        ranking[1],
        json!({ "player_id": 2, "player_name": "老2", "exp": 7, "lv": 2, "online": false })
    );
}

#[test]
fn what_we_write_is_what_the_original_reads() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetPlayer", json!([9, "nine", { "lv": 3, "exp": 100_000_000 }]));
    let stored: Vec<String> = redis.run("HMGET playerInfo:9 player_id player_name exp lv online");
    assert_eq!(stored, ["9", "nine", "100000000", "3", "true"]);
    assert_eq!(redis.run::<f64>("ZSCORE Rank:PlayerLv 9").floor(), 3.0);
}

#[test]
fn the_recipes_envelopes_and_goods_carry_on() {
    let (redis, _node, mut wire) = one_node();
    redis.run::<()>("RPUSH envelope:redEnvelopeId:7 30 20");
    redis.run::<()>("HSET envelope:record:7 early 1");
    let grabs = ["early", "a", "a", "b", "c"].map(|user| ("Grab", json!([user, 7])));
    assert_eq!(wire.pipeline(grabs), [-1, 20, -1, 30, -2]);
    assert_eq!(wire.ok("GetGrab", json!(["a", "7"]))["amount"], 20);
    wire.refused("CreateEnvelope", json!([7, 10, 2]), 5, "outside ranknode");

    redis.run::<()>("HSET goods:1 total 10 released 8");
    assert_eq!(wire.pipeline([3, 2].map(|quantity| ("Reserve", json!([1, quantity])))), [0, 2]);
    assert_eq!(redis.run::<String>("HGET goods:1 released"), "10");
    assert_eq!(
        fields(&wire.ok("GetStock", json!([1])), "good_id total available"),
        json!(["1", 10, 0])
    );
}

#[test]
fn names_are_escaped_as_go_escapes_them() {
    let (_redis, _node, mut wire) = one_node();
    wire.send(r#"{"func_name":"SetPlayer","params":[1,"<a&b>"]}"#);
    assert!(wire.line().contains(r#""\u003ca\u0026b\u003e""#));
}
