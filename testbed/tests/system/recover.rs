//! `ranknode recover`: filling a Redis that a node would not.

use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql, ranknode};
use rustix::process::Signal;
use serde_json::json;

use crate::healing::money_keys;
use crate::{job, node_with, start, with_id, writes};

#[test]
fn an_empty_redis_is_refused_by_a_node_and_filled_by_recover() {
    let (redis, empty, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    writes::prepare(&mut node.wire());
    node.process.end_with(Signal::TERM);
    start(&["--redis", &empty.url(), "--ledger", &sql.url]).failed_with("run `ranknode recover`");
    assert!(
        job("recover --dry-run", &empty, &sql).succeeded().contains("to heal: 1, from events: 43,")
    );
    assert_eq!(empty.run::<i64>("DBSIZE"), 0);
    job("recover", &empty, &sql).succeeded();
    assert_eq!(money_keys(&empty), money_keys(&redis));
    assert_eq!(node_with(&empty, &sql, &[]).wire().ok("Grab", json!(["bob", "e"])), 30);
    job("audit", &empty, &sql).succeeded();
}

#[test]
fn a_store_of_its_own_is_taken_over_only_if_it_has_no_money() {
    let (redis, other, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    node.wire().ok("SetStock", json!(["g", 5]));
    node.wait_until_drained();
    drop(node);
    Node::on(&other.url()).wire().ok("SetStock", json!(["own", 1]));
    job("recover", &other, &sql).failed_with("money or stock of its own");
    other.run::<()>("DEL goods:own ranknode:goods");
    job("recover", &other, &sql).succeeded();
    assert_eq!(node_with(&other, &sql, &[]).wire().ok("GetStock", json!(["g"]))["total"], 5);
}

#[test]
fn a_backup_is_healed_in_another_layout() {
    let (redis, cluster, sql) = (Redis::start(), Cluster::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    node.wire().pipeline((0..50).map(|good| ("SetStock", json!([good, 5]))));
    let file = redis.process.path("backup.jsonl").display().to_string();
    job(&format!("export {file}"), &redis, &sql).succeeded();
    let sales: Vec<_> = (0..50).map(|good| with_id("Reserve", json!([good, 2]))).collect();
    node.wire().exchange_all(&sales);
    node.process.end_with(Signal::TERM);

    let flags = ["--redis", &cluster.url(), "--ledger", &sql.url];
    let run = |words: &[&str]| ranknode(&[words, &flags].concat());
    run(&["import", &file]).failed_with("run `ranknode recover`");
    start(&flags).failed_with("run `ranknode recover`");
    run(&["recover"]).succeeded();
    let node = Node::start(&flags);
    node.wire().exchange_all(&sales);
    let stocks = node.wire().pipeline((0..50).map(|good| ("GetStock", json!([good]))));
    assert!(stocks.iter().all(|stock| stock["released"] == 2), "{stocks:?}");
    run(&["audit"]).succeeded();
}

#[test]
fn what_the_ledger_cannot_rebuild_is_listed_and_stays_taken() {
    let (redis, empty, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Postgres));
    redis.run::<()>("RPUSH envelope:redEnvelopeId:bare 5 6");
    let before = [
        ("SetStock", json!(["g", 10])),
        ("Reserve", json!(["g", 3])),
        ("CreateEnvelope", json!(["e", 90, 3, { "split": "equal" }])),
        ("Grab", json!(["ann", "e"])),
    ];
    Node::start(&["--redis", &redis.url()]).wire().pipeline(before);
    let mut node = node_with(&redis, &sql, &[]);
    node.wire().pipeline([
        ("Hold", json!(["g", "h", 2])),
        ("Grab", json!(["bob", "e"])),
        ("Grab", json!(["cy", "bare"])),
    ]);
    node.process.end_with(Signal::TERM);
    sql.rows("DELETE FROM event_details");

    for words in ["recover --dry-run", "recover"] {
        let run = job(words, &empty, &sql);
        let listed = [
            "\"bare\": it is a bare list",
            "1 shares of 30 cents",
            "no deadline for the hold \"h\"",
            "3 units were sold",
        ];
        assert!(run.code == 3 && listed.iter().all(|line| run.out.contains(line)), "{run:?}");
    }
    let node = node_with(&empty, &sql, &[]);
    assert_eq!(node.wire().ok("GetStock", json!(["g"]))["available"], 5);
    assert_eq!(
        node.wire().pipeline(["bob", "di", "ed"].map(|user| ("Grab", json!([user, "e"])))),
        [-1, 30, -2]
    );
}
