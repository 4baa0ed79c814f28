//! Ids with a `{tag}`, which keep a cart with its goods on a Cluster.

use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql, Wire, ranknode, wait_until};
use serde_json::{Value, json};

use crate::{items, node_with, replayed, with_id};

/// An empty store that the first release made, and that has been upgraded.
fn redis_that_places_whole_ids() -> Redis {
    let redis = Redis::start();
    redis.run::<()>("HSET ranknode:store format 1 partitions 1 id old");
    ranknode(&["upgrade", "--redis", &redis.url()]).succeeded();
    redis
}

/// Stocks two tagged goods and sells one. Returns that sale and its reply.
fn open_shop(wire: &mut Wire) -> (Value, Value) {
    wire.pipeline(["{shop}sword", "{shop}shield"].map(|good| ("SetStock", json!([good, 9]))));
    let sale = with_id("Reserve", json!(["{shop}sword", 1]));
    let reply = wire.exchange(&sale);
    (sale, reply)
}

fn cart() -> Value {
    json!(["{shop}cart", items("{shop}sword:1 {shop}shield:2")])
}

fn export(redis: &Redis) -> String {
    let file = redis.process.path("backup.jsonl").display().to_string();
    ranknode(&["export", &file, "--redis", &redis.url(), "--pause"]).succeeded();
    file
}

#[test]
fn a_tagged_cart_works_on_a_cluster_after_an_import_and_after_a_recovery() {
    let (redis, sql, cluster) = (Redis::start(), Sql::start(Engine::Sqlite), Cluster::start());
    let (source, url) = (node_with(&redis, &sql, &[]), cluster.url());
    let (sale, reply) = open_shop(&mut source.wire());
    source.wire().ok("HoldCart", cart());
    let file = export(&redis);
    drop(source);
    for (namespace, job) in [("imported", &["import", &file][..]), ("recovered", &["recover"])] {
        // Each store gets a ledger of its own.
        let copy = Sql::start(Engine::Sqlite);
        std::fs::remove_file(copy.file()).ok();
        sql.rows(&format!("VACUUM INTO '{}'", copy.file().display()));
        let flags = ["--redis", &url, "--namespace", namespace, "--ledger", &copy.url];
        ranknode(&[job, &flags].concat()).succeeded();
        let node = Node::start(&flags);
        let mut wire = node.wire();
        assert_eq!(wire.exchange(&sale), replayed(&reply));
        assert_eq!(wire.ok("ConfirmCart", json!(["{shop}cart"]))["state"], "confirmed");
        assert_eq!(wire.ok("GetStock", json!(["{shop}sword"]))["released"], 2);
        let split = json!(["{shop}other", items("{shop}sword:1 potion:1")]);
        wire.refused(
            "HoldCart",
            split,
            5,
            r#"item 1: the good "potion" is in another partition than the cart: give"#,
        );
        ranknode(&[&["audit"], &flags[..]].concat()).succeeded();
    }
}

#[test]
fn a_store_from_format_1_keeps_its_placing_through_an_upgrade_a_backup_and_a_recovery() {
    let (redis, sql, cluster) =
        (redis_that_places_whole_ids(), Sql::start(Engine::Sqlite), Cluster::start());
    let (source, url) = (node_with(&redis, &sql, &[]), cluster.url());
    let (sale, reply) = open_shop(&mut source.wire());
    let file = export(&redis);
    drop(source);
    for (namespace, job) in [("imported", &["import", &file][..]), ("recovered", &["recover"])] {
        let flags = ["--redis", &url, "--namespace", namespace, "--ledger", &sql.url];
        ranknode(&[job, &flags].concat()).succeeded();
        let node = Node::start(&flags);
        assert_eq!(node.wire().exchange(&sale), replayed(&reply));
        node.wire().refused("HoldCart", cart(), 5, "without regard to a {tag}");
    }
}

#[test]
fn a_node_that_runs_through_an_import_takes_up_the_placing_of_the_backup() {
    let (redis, target) = (redis_that_places_whole_ids(), Redis::start());
    let (sale, reply) = open_shop(&mut Node::start(&["--redis", &redis.url()]).wire());
    let node = Node::start(&["--redis", &target.url()]);
    ranknode(&["import", &export(&redis), "--redis", &target.url()]).succeeded();
    assert_eq!(node.wire().retry(&sale), replayed(&reply));
}

#[test]
fn an_import_refuses_to_split_a_held_cart_and_changes_nothing() {
    let (redis, cluster) = (Redis::start(), Cluster::start());
    let node = Node::start(&["--redis", &redis.url()]);
    let mut wire = node.wire();
    wire.pipeline(["sword", "shield"].map(|good| ("SetStock", json!([good, 9]))));
    wire.ok("HoldCart", json!(["cart", items("sword:1 shield:2")]));
    let import = |flags: &[&str]| {
        ranknode(&[&["import", &export(&redis), "--redis", &cluster.url()], flags].concat())
    };
    import(&[]).failed_with(r#"the cart "cart" in another partition than its "sword""#);
    import(&["--namespace", "one", "--partitions", "1"]).succeeded();
    wire.ok("ConfirmCart", json!(["cart"]));
    import(&[]).succeeded();
    let cart = Node::start(&["--redis", &cluster.url()]).wire().ok("GetCart", json!(["cart"]));
    assert_eq!(cart, wire.ok("GetCart", json!(["cart"])));
}

#[test]
fn a_recovery_lists_the_held_cart_that_it_splits_and_its_units_come_back() {
    let (redis, sql, cluster) = (Redis::start(), Sql::start(Engine::Sqlite), Cluster::start());
    let source = node_with(&redis, &sql, &[]);
    source.wire().pipeline(["sword", "shield"].map(|good| ("SetStock", json!([good, 9]))));
    source.wire().ok("HoldCart", json!(["cart", items("sword:1 shield:2"), { "ttl_seconds": 3 }]));
    source.wait_until_drained();
    drop(source);
    let flags = ["--redis", &cluster.url(), "--ledger", &sql.url];
    let recovery = ranknode(&[&["recover"], &flags[..]].concat());
    assert!(
        recovery.code == 3
            && recovery.out.contains(r#"good "sword": the held cart "cart" is in another"#),
        "{recovery:?}"
    );
    let node = Node::start(&flags);
    wait_until("its units", || node.wire().ok("Reserve", json!(["shield", 9])) == 9);
}
