//! A write takes effect once, however often it or its batch is sent.

use std::time::Duration;

use ranknode_client::{Client, Error, ErrorCode, Request};
use ranknode_testbed::{Node, Proxy, Redis, Wire, wait_until};
use serde_json::{Value, json};

use crate::{fields, one_node, three_nodes};

fn with_id(method: &str, params: Value) -> Value {
    json!({ "func_name": method, "params": params, "request_id": "match-1" })
}

fn exp(wire: &mut Wire, player: i64) -> Value {
    wire.ok("GetPlayer", json!([player]))["exp"].take()
}

fn node_behind_proxy() -> (Redis, Proxy, Node) {
    let redis = Redis::start();
    let proxy = Proxy::to(&redis.address());
    let node = Node::on(&format!("redis://{}", proxy.address));
    (redis, proxy, node)
}

#[test]
fn every_write_sent_again_to_another_node_gives_the_first_reply_and_changes_nothing() {
    let redis = Redis::start();
    let nodes = three_nodes(&redis);
    let [mut first, mut second, _] = nodes.each_ref().map(Node::wire);
    let yesterday = crate::in_millis(-86_400_000);
    let writes = [
        ("SetPlayer", json!([9, "nine"])),
        ("AddPlayerExp", json!([9, 30])),
        ("DeletePlayer", json!([1])),
        ("CreateEnvelope", json!(["e", 100, 3])),
        ("Grab", json!(["u", "e"])),
        ("CloseEnvelope", json!(["e"])),
        ("SetStock", json!(["g", 10])),
        ("Reserve", json!(["g", 2])),
        ("Hold", json!(["g", "h", 1])),
        ("ConfirmHold", json!(["g", "h"])),
        ("CancelHold", json!(["g", "h"])),
        ("RefundHold", json!(["g", "h"])),
        ("CreateBoard", json!(["b", { "operator": "sum", "period": "daily" }])),
        ("SubmitScore", json!(["b", "u", 5])),
        ("BanMember", json!(["b", "u", true])),
        ("RemoveScore", json!(["b", "u"])),
        ("FinalizePeriod", json!(["b", yesterday[..10]])),
        ("DeleteBoard", json!(["b"])),
    ];
    let methods = first.ok("ListMethods", json!([]));
    for name in methods.as_array().unwrap().iter().map(|method| method["name"].as_str().unwrap()) {
        assert!(
            Request::new(name).is_read_only() || writes.iter().any(|(method, _)| *method == name),
            "{name}"
        );
    }
    let requests = writes.map(|(method, params)| with_id(method, params));
    let replies = requests.each_ref().map(|request| first.exchange(request));
    assert!(replies.iter().all(|reply| reply["errorcode"] == 0), "{replies:?}");
    assert_eq!(requests.each_ref().map(|request| second.exchange(request)), replies);
    assert_eq!(exp(&mut first, 9), 30);
    assert_eq!(fields(&first.ok("GetStock", json!(["g"])), "released held"), json!([2, 0]));
}

#[test]
fn a_request_id_is_scoped_by_method_and_ids_and_refuses_other_parameters() {
    let (_redis, _node, mut wire) = one_node();
    wire.send(
        [1, 2, 1, 2].map(|player| with_id("AddPlayerExp", json!([player, 5])).to_string()).concat(),
    );
    assert!((0..4).all(|_| wire.reply()["data"][0] == true));
    assert_eq!(wire.exchange(&with_id("AddPlayerExp", json!([1, 6])))["errorcode"], 5);
    assert_eq!([exp(&mut wire, 1), exp(&mut wire, 2)], [5, 5]);
}

#[test]
fn a_request_id_is_forgotten_after_its_ttl() {
    let (_redis, _node, mut wire) = one_node();
    let request = |ttl| json!({ "func_name": "AddPlayerExp", "params": [1, 1], "requestId": 7, "request_ttl": ttl });
    assert_eq!(wire.exchange(&request(86_401))["errorcode"], 3);
    wait_until("the id to be forgotten", || {
        wire.exchange(&request(1))["errorcode"] == 0 && exp(&mut wire, 1) == 2
    });
}

#[test]
fn a_batch_whose_reply_is_lost_is_an_ordinary_success() {
    let (_redis, proxy, node) = node_behind_proxy();
    let mut wire = node.wire();
    wire.pipeline(
        (10..1_000).map(|id| ("SetPlayer", json!([id, "a name that fills a page", { "lv": 2 }]))),
    );
    wire.ok("CreateEnvelope", json!(["e", 100, 1]));
    proxy.lose_replies_to("add_exp", 3);
    // The last page is too large to be remembered, so a replay reads it again.
    let values = wire.pipeline([
        ("GetPlayer", json!([1])),
        ("GetPlayerByLvRank", json!([0, 900])),
        ("AddPlayerExp", json!([1, 7])),
        ("DeletePlayer", json!([10])),
        ("Grab", json!(["u", "e"])),
        ("GetPlayerByLvRank", json!([0, 900])),
    ]);
    assert_eq!(values[2..5], [json!(true), json!(true), json!(100)]);
    assert_eq!(values[0]["exp"], 0);
    assert_eq!([&values[1][0]["player_id"], &values[5][0]["player_id"]], [10, 11]);
    assert_eq!((exp(&mut wire, 1), proxy.losses_left()), (json!(7), 0));
}

#[test]
fn an_attempt_that_arrives_after_later_batches_is_not_applied() {
    let (redis, proxy, node) = node_behind_proxy();
    let mut wire = node.wire();
    proxy.hold_back("add_exp", Duration::from_secs(4));
    wire.ok("AddPlayerExp", json!([1, 7]));
    wire.ok("AddPlayerExp", json!([1, 1]));
    wait_until("the late attempt", || !redis.info("errorstat_STALE").is_empty());
    assert_eq!(exp(&mut wire, 1), 8);
}

#[test]
fn a_batch_that_may_have_run_is_never_said_not_to_have() {
    let (_redis, proxy, node) = node_behind_proxy();
    let (mut wire, request) = (node.wire(), with_id("AddPlayerExp", json!([1, 7])));
    proxy.lose_replies_to("add_exp", usize::MAX);
    assert_eq!(wire.exchange(&request)["errorcode"], 9);
    proxy.lose_replies_to("", 0);
    assert_eq!(wire.exchange(&request)["data"][0], true);
    assert_eq!(exp(&mut wire, 1), 7);
}

#[tokio::test]
async fn the_client_gets_the_same_share_when_the_reply_to_a_grab_is_lost() {
    let redis = Redis::start();
    let nodes = three_nodes(&redis);
    let proxies = nodes.each_ref().map(|node| Proxy::to(&node.address));
    nodes[0].wire().ok("CreateEnvelope", json!(["e", 100, 5]));
    let builder =
        proxies.iter().fold(Client::builder(), |builder, proxy| builder.address(&proxy.address));
    let client = builder.connect().await.unwrap();
    proxies.iter().for_each(|proxy| proxy.lose_replies_to("Grab", 1));
    let share = client.grab("u", "e").await.unwrap();
    assert!(proxies.iter().any(|proxy| proxy.losses_left() == 0));
    assert_eq!(client.get_envelope("e").await.unwrap().unwrap().remaining, 100 - share);
}

#[tokio::test]
async fn the_client_says_unknown_only_of_a_write_that_may_have_arrived() {
    let (_redis, mut node, _wire) = one_node();
    let proxy = Proxy::to(&node.address);
    let client = Client::builder()
        .address(&proxy.address)
        .deadline(Duration::from_secs(2))
        .connect()
        .await
        .unwrap();
    assert!(
        matches!(client.reserve("g", -1, Default::default()).await, Err(Error::Refused(error)) if error.code == ErrorCode::ParameterNotMatch)
    );

    proxy.lose_replies_to("Player", usize::MAX);
    assert!(matches!(client.get_player(1).await, Err(Error::Unavailable(_))));
    let Err(Error::Unknown { request_id, .. }) = client.add_player_exp(1, 7).await else {
        panic!("it was sent")
    };
    proxy.lose_replies_to("", 0);
    assert!(
        client
            .with_request_id(request_id, Duration::from_secs(60))
            .add_player_exp(1, 7)
            .await
            .unwrap()
    );
    assert_eq!(client.get_player(1).await.unwrap().unwrap().exp, 7);

    node.process.kill();
    while !client.nodes().is_empty() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert!(matches!(client.add_player_exp(1, 7).await, Err(Error::Unavailable(_))));
}
