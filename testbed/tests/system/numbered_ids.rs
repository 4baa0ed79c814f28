//! Ids of the form `~SESSION:N` are stored more cheaply than others, and promise the same.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use ranknode_client::Request;
use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql, Wire, cli, ranknode, wait_until};
use serde_json::{Value, json};

use crate::{assert_refused, node_with, numbered, one_node, replayed, request, three_nodes};

fn sale(number: u64) -> Value {
    numbered(number, "Reserve", json!(["g", 1]))
}

fn lasting(seconds: u32, mut request: Value) -> Value {
    request["request_ttl"] = seconds.into();
    request
}

fn sold(wire: &mut Wire) -> Value {
    wire.retry(&request("GetStock", json!(["g"])))["data"][0]["released"].take()
}

fn keys(redis: &Redis, family: &str) -> Vec<String> {
    redis.run(&format!("KEYS ranknode:{family}:*"))
}

#[track_caller]
fn assert_replays(wire: &mut Wire, requests: &[Value], replies: &[Value]) {
    assert_eq!(wire.exchange_all(requests), replies.iter().map(replayed).collect::<Vec<_>>());
}

#[test]
fn rising_ids_share_a_few_keys_that_all_expire() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 900]));
    let sales: Vec<_> = (0..1_000).map(sale).collect();
    let replies = wire.exchange_all(&sales);
    let logs = keys(&redis, "request-log");
    assert_eq!((logs.len(), keys(&redis, "request").len()), (4, 0));
    assert!(logs.iter().all(|key| (800..=905).contains(&redis.run(&format!("TTL {key}")))));
    // "Sold out" is a first reply too, so more stock does not change it.
    wire.ok("SetStock", json!(["g", 2_000]));
    assert_replays(&mut wire, &sales, &replies);
    assert_eq!(sold(&mut wire), 900);
}

#[test]
fn in_any_order_and_on_any_node_each_request_takes_effect_once() {
    let redis = Redis::start();
    let nodes = three_nodes(&redis);
    let (mut wires, mut random) = (nodes.each_ref().map(Node::wire), StdRng::seed_from_u64(7));
    wires[0].ok("CreateBoard", json!(["b", { "operator": "sum" }]));
    let (mut first_replies, mut highest) = (BTreeMap::new(), 0_u64);
    for _ in 0..300 {
        let mut draw = || {
            highest += random.random_range(0..3);
            let number = match random.random_range(0..6) {
                0 => random.random_range(0..=highest),
                1 => highest.saturating_sub(random.random_range(0..4)),
                _ => highest,
            };
            // An id's scope is the ids in its call, and a board that does not exist is a refusal.
            (number, ["b", "b", "b", "none"][random.random_range(0..4)], random.random_ratio(1, 8))
        };
        let calls: Vec<_> = (0..=first_replies.len() % 12).map(|_| draw()).collect();
        let submit = |&(number, board, member): &(u64, &str, bool)| {
            numbered(number, "SubmitScore", json!([board, member.to_string(), 1]))
        };
        let requests: Vec<_> = calls.iter().map(submit).collect();
        let replies = wires[random.random_range(0..3)].exchange_all(&requests);
        for (call, reply) in calls.into_iter().zip(replies) {
            if let Some(first) = first_replies.get(&call) {
                assert_eq!(reply, replayed(first), "{call:?}");
            } else {
                assert_eq!(reply.get("replayed"), None, "{call:?}");
                first_replies.insert(call, reply);
            }
        }
    }
    let scores = first_replies.keys().filter(|(_, board, member)| *board == "b" && !member).count();
    assert_eq!(wires[0].ok("GetRanks", json!(["b", ["false"]]))["entries"][0]["score"], scores);
    assert!(highest > 1_000 && !keys(&redis, "request").is_empty());
}

#[test]
fn a_retry_with_other_parameters_is_refused() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 9]));
    wire.exchange_all(&[sale(5), sale(3)]);
    for number in [5, 3] {
        let reply = wire.exchange(&numbered(number, "Reserve", json!(["g", 2])));
        assert_refused(&reply, 5, "other parameters");
        assert_eq!(reply.get("replayed"), None);
    }
    assert_eq!(sold(&mut wire), 2);
}

#[test]
fn each_id_is_remembered_for_its_own_ttl() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 9]));
    let (brief, long) = (lasting(1, sale(7)), [lasting(500, sale(8)), lasting(5_000, sale(2))]);
    wire.exchange(&brief);
    let replies = wire.exchange_all(&long);
    wait_until("the brief id to be forgotten", || wire.exchange(&brief).get("replayed").is_none());
    assert_replays(&mut wire, &long, &replies);
    assert_eq!(sold(&mut wire), 4);
    // Without its log, the late number 2 would seem new.
    assert!(redis.run::<i64>(&format!("TTL {}", keys(&redis, "request-log")[0])) > 4_900);
}

#[test]
fn a_call_that_was_turned_away_is_not_remembered() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 9]));
    redis.run::<()>("RENAME goods:g stashed");
    redis.run::<()>("SET goods:g junk");
    let calls = [sale(1), numbered(2, "AddPlayerExp", json!([1, 1]))];
    let first = wire.exchange_all(&calls);
    assert_refused(&first[0], 10, "goods:g");
    redis.run::<()>("RENAME stashed goods:g");
    let second = wire.exchange_all(&calls);
    assert_eq!((&second[0]["data"][0], &second[1]), (&json!(1), &replayed(&first[1])));
    assert_replays(&mut wire, &calls[..1], &second[..1]);
}

#[test]
fn a_damaged_log_fails_only_its_own_requests() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 9]));
    wire.exchange(&sale(1));
    let key = keys(&redis, "request-log").remove(0);
    for (number, damage) in (256..).zip(["APPEND", "SET", "RPUSH"]) {
        if damage == "RPUSH" {
            redis.run::<()>(&format!("DEL {key}"));
        }
        redis.run::<()>(&format!("{damage} {key} junk"));
        let replies = wire.exchange_all(&[sale(1), sale(2), sale(number)]);
        replies[..2].iter().for_each(|reply| assert_refused(reply, 10, &key));
        assert_eq!(replies[2]["data"][0], 1);
    }
    assert_eq!(sold(&mut wire), 4);
}

#[test]
fn they_move_with_a_backup_into_other_partitions() {
    let ((redis, _node, mut wire), cluster) = (one_node(), Cluster::start());
    wire.pipeline((0..20).map(|good| ("SetStock", json!([good, 9]))));
    let sales = (0..300).map(|number| numbered(number, "Reserve", json!([number % 20, 1])));
    let mut requests: Vec<_> = sales.collect();
    requests.swap(10, 200);
    requests.push(numbered(300, "CloseEnvelope", json!(["none"])));
    let replies = wire.exchange_all(&requests);
    let file = redis.process.path("backup.jsonl").display().to_string();
    ranknode(&["export", &file, "--redis", &redis.url()]).succeeded();
    ranknode(&["import", &file, "--redis", &cluster.url()]).succeeded();
    assert_replays(&mut Node::start(&["--redis", &cluster.url()]).wire(), &requests, &replies);
}

#[test]
fn healing_brings_back_those_of_a_whole_pipeline() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 900]));
    let sales: Vec<_> = (0..600).map(sale).collect();
    let mut replies = wire.exchange_all(&sales[..100]);
    let snapshot = redis.snapshot();
    replies.extend(wire.exchange_all(&sales[100..]));
    node.wait_until_drained();
    redis.restore(Some(&snapshot));
    assert_eq!(sold(&mut wire), 600);
    assert_replays(&mut wire, &sales, &replies);
}

#[tokio::test]
async fn the_client_and_the_cli_number_their_ids_and_show_a_replay() {
    let (redis, node, _wire) = one_node();
    let (client, add) = (node.client().await, Request::new("AddPlayerExp").param(1).param(1));
    client.pipeline(vec![add.clone(); 10]).await;
    node.cli(&["call", "AddPlayerExp", "1", "1"]).succeeded();
    assert_eq!((keys(&redis, "request-log").len(), keys(&redis, "request").len()), (2, 0));

    let outcomes = client.pipeline_outcomes(vec![add.with_request_id("own"); 2]).await;
    assert_eq!([outcomes[0].replayed, outcomes[1].replayed], [false, true]);
    let line = r#"{"func_name":"AddPlayerExp","params":[1,1],"request_id":"own"}"#;
    assert_eq!(
        cli(&["--addr", &node.address], line).succeeded(),
        "{\"func_name\":\"AddPlayerExp\",\"data\":[true],\"errorcode\":0,\"replayed\":true}\n"
    );
}
