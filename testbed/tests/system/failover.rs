//! Sentinel, Cluster, an endpoint that moves, and TLS. The fault suite puts the first three under load.

use ranknode_testbed::{Cluster, Endpoint, Node, Sentinels, http_get, ranknode, wait_until};
use serde_json::json;

#[test]
fn a_node_follows_a_sentinel_failover_and_leaves_the_old_master() {
    let mut sentinels = Sentinels::start();
    let node = Node::start(&["--redis", &sentinels.url(), "--demo-players"]);
    let mut wire = node.wire();
    for (round, fail_over) in (1..).zip([Sentinels::switch_master, Sentinels::crash_master]) {
        fail_over(&mut sentinels);
        let request = json!({ "func_name": "AddPlayerExp", "params": [1, 1], "request_id": round });
        wait_until("the new master", || wire.exchange(&request)["errorcode"] == 0);
        assert_eq!(
            sentinels.servers[sentinels.master()].run::<i64>("HGET playerInfo:1 exp"),
            round
        );
    }
}

#[test]
fn a_node_follows_an_endpoint_that_moves_and_fails_its_check_until_then() {
    let mut endpoint = Endpoint::start();
    let node = Node::start(&["--redis", &endpoint.url(), "--min-replicas", "1", "--demo-players"]);
    let mut wire = node.wire();
    endpoint.promote_replica();
    endpoint.demote_old_master();
    wire.refused("AddPlayerExp", json!([1, 1]), 8, "READONLY");
    let check = || http_get(&node.http, "/check").unwrap();
    assert_eq!(check(), (503, "Redis is a read-only replica\n".to_owned()));

    endpoint.follow_master();
    wait_until("the new master", || wire.call("AddPlayerExp", json!([1, 1]))["errorcode"] == 0);
    wait_until("the check to pass", || check().0 == 200);
    assert_eq!(endpoint.servers[0].run::<i64>("HGET playerInfo:1 exp"), 1);
}

#[test]
fn a_cluster_spreads_partitions_over_its_masters_and_takes_any_id() {
    let cluster = Cluster::start();
    let node = Node::start(&["--redis", &cluster.url(), "--namespace", "eu"]);
    let mut wire = node.wire();
    let ids: Vec<_> = ["}x", "{}", "{a}", "a{b"]
        .map(String::from)
        .into_iter()
        .chain((0..60).map(|id| id.to_string()))
        .collect();
    wire.pipeline(ids.iter().flat_map(|id| {
        [
            ("SetStock", json!([id, 5])),
            ("CreateBoard", json!([id])),
            ("SubmitScore", json!([id, id, 1])),
        ]
    }));
    for slot in [0, 8_192] {
        cluster.move_slot(slot);
    }
    assert!(
        wire.pipeline(ids.iter().map(|id| ("Reserve", json!([id, 5]))))
            .iter()
            .all(|sold| sold == 5)
    );
    assert_eq!(wire.ok("ListBoards", json!([])).as_array().unwrap().len(), ids.len() + 1);
    for master in cluster.servers.iter().filter(|server| server.is_master()) {
        assert!(master.run::<Vec<String>>("KEYS eu:{*}goods:*").len() > 5);
    }

    let start = |flags: &[&str]| {
        ranknode(&[&["--listen", "0", "--http", "0", "--namespace", "eu"], flags].concat())
    };
    start(&["--redis", &cluster.url(), "--partitions", "4"]).failed_with("made with 16 partitions");
    start(&["--redis", &cluster.servers[0].url()]).failed_with("use redis+cluster://");
}
