//! A Redis that goes back in time is brought up to the ledger, with no person.

use std::collections::BTreeMap;
use std::fs;

use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql, Wire, ranknode, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    assert_refused, fields, job, node_with, numbered, request, start, sum, with_id, writes,
};

fn sell(wire: &mut Wire, tries: usize) -> i64 {
    sum(&wire.pipeline((0..tries).map(|_| ("Reserve", json!(["g", 1])))))
}

pub fn wait_until_healed(wire: &mut Wire) {
    wire.retry(&request("GetStock", json!(["g"])));
}

/// How the keys start that the ledger does not give back as they were. Any other key is compared, so a new kind
/// fails these tests until it is healed, or is named here.
const NOT_HEALED: [&str; 4] = [
    // Players.
    "playerInfo: Rank: ranknode:level- ranknode:user-bans",
    // Boards, but for their prizes.
    "ranknode:board ranknode:periods: ranknode:ranking: ranknode:members: ranknode:seats: ranknode:submissions: \
     ranknode:rewards: ranknode:bans: ranknode:zone:",
    // The shares that are left are cut afresh, and a good may be due for a look sooner than it was.
    "envelope:redEnvelopeId: ranknode:good-deadlines",
    // The store's own bookkeeping. Request ids are tested by retries.
    "ranknode:store ranknode:writer: ranknode:journal- ranknode:request ranknode:admin-call ranknode:eras \
     ranknode:recounting:",
];

/// Every key of money, stock and prizes, with what it holds and when it expires.
pub fn money_keys(redis: &Redis) -> BTreeMap<String, Vec<String>> {
    let starts = || NOT_HEALED.iter().flat_map(|starts| starts.split(' '));
    let keys = redis.run::<Vec<String>>("KEYS *").into_iter();
    let keys = keys.filter(|key| !starts().any(|start| key.starts_with(start)));
    let dump = |key: String| {
        let mut items: Vec<String> = match redis.run::<String>(&format!("TYPE {key}")).as_str() {
            "string" => vec![redis.run(&format!("GET {key}"))],
            "list" => redis.run(&format!("LRANGE {key} 0 -1")),
            "zset" => redis.run(&format!("ZRANGE {key} 0 -1 WITHSCORES")),
            _ => {
                let hash: BTreeMap<String, String> = redis.run(&format!("HGETALL {key}"));
                let fields = hash.iter().map(|(field, value)| format!("{field}={value}"));
                // A good that has never had a hold lacks this field, which means the same.
                fields.filter(|field| field != "held=0").collect()
            }
        };
        items.push(redis.run::<i64>(&format!("PEXPIRETIME {key}")).to_string());
        (key, items)
    };
    keys.map(dump).collect()
}

#[test]
fn a_sale_outlives_half_of_the_append_only_file() {
    let mut node = Node::start(&[]);
    node.wire().ok("SetStock", json!(["g", 1_000]));
    let file = node.process.path("ranknode-data/appendonlydir/appendonly.aof.1.incr.aof");
    let file = fs::File::options().write(true).open(file).unwrap();
    let (mut wire, before_sales) = (node.wire(), file.metadata().unwrap().len());
    assert_eq!((0..200).map(|_| sell(&mut wire, 1)).sum::<i64>(), 200);
    node.process.end_with(Signal::TERM);
    file.set_len(before_sales.midpoint(file.metadata().unwrap().len())).unwrap();

    node.restart();
    assert_eq!(sell(&mut node.wire(), 1_000), 800);
    assert!(node.process.log().contains("healed from the ledger"));
    let folder = node.process.path("ranknode-data").display().to_string();
    assert!(ranknode(&["audit", "--data-dir", &folder]).succeeded().contains("events: 1001"));
}

#[test]
fn a_redis_that_comes_back_empty_under_running_nodes_is_filled() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let nodes = [(); 3].map(|()| node_with(&redis, &sql, &[]));
    let mut wire = nodes[0].wire();
    wire.ok("SetStock", json!(["g", 1_000]));
    sell(&mut wire, 200);
    nodes[0].wait_until_drained();
    redis.restore(None);
    assert_eq!(wire.retry(&request("SetStock", json!(["g", 1_000])))["data"][0]["released"], 200);
    sell(&mut wire, 300);
    nodes[0].wait_until_drained();
    // This leaves the connections open, so there is no reconnection to go by.
    redis.run::<()>("FLUSHALL");
    wait_until_healed(&mut wire);
    assert_eq!(sell(&mut wire, 1_000), 500);
    job("audit", &redis, &sql).succeeded();
    assert!(nodes.iter().any(|node| node.process.log().contains("Redis has come back empty")));
    assert!(nodes.iter().all(|node| node.alerts() == ["redis_went_back"]));
}

fn heals_every_write_after_a_snapshot(engine: Engine) {
    let (mut redis, sql) = (Redis::start(), Sql::start(engine));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let at_start = redis.snapshot();
    writes::prepare(&mut wire);
    let prepared = redis.snapshot();
    let calls = writes::each().zip(0..).map(|((method, params), number)| match number % 2 {
        0 => with_id(method, params),
        _ => numbered(number, method, params),
    });
    let mut with_events = Vec::new();
    for call in calls {
        node.wait_until_drained();
        let (events, reply) = (sql.rows("SELECT last_seq FROM ledger"), wire.exchange(&call));
        node.wait_until_drained();
        // The reply to this one is a board, which is not in the ledger.
        if call["func_name"] != "FinalizeBoard" && events != sql.rows("SELECT last_seq FROM ledger")
        {
            with_events.push((call, reply));
        }
    }
    assert!(with_events.len() >= 18);
    let (keys, events) = (money_keys(&redis), sql.rows("SELECT last_seq FROM ledger"));

    for snapshot in [Some(&prepared[..]), Some(&at_start), None] {
        redis.restore(snapshot);
        for (call, reply) in &with_events {
            assert_eq!(wire.retry(call)["data"], reply["data"]);
        }
        assert_eq!(money_keys(&redis), keys);
        job("audit", &redis, &sql).succeeded();
        assert_eq!(sql.rows("SELECT last_seq FROM ledger"), events, "nothing is journaled twice");
    }
}

#[test]
fn sqlite_heals_every_write_after_a_snapshot() {
    heals_every_write_after_a_snapshot(Engine::Sqlite);
}

#[test]
fn mariadb_heals_every_write_after_a_snapshot() {
    heals_every_write_after_a_snapshot(Engine::Mysql);
}

#[test]
fn postgres_heals_every_write_after_a_snapshot() {
    heals_every_write_after_a_snapshot(Engine::Postgres);
}

#[test]
fn an_older_snapshot_gives_no_second_share_and_lifts_no_limit() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.ok("CreateEnvelope", json!(["e", 90, 3, { "split": "equal" }]));
    wire.ok("SetStock", json!(["g", 9, { "per_user_limit": 1 }]));
    let snapshot = redis.snapshot();
    let (grab, buy) = (json!(["ann", "e"]), json!(["g", 1, { "user_id": "ann" }]));
    assert_eq!(wire.pipeline([("Grab", grab.clone()), ("Reserve", buy.clone())]), [30, 1]);
    node.wait_until_drained();
    redis.restore(Some(&snapshot));
    assert_eq!(wire.retry(&request("Grab", grab))["data"][0], -1);
    assert_eq!(wire.ok("Reserve", buy), 0);
    assert_eq!(
        wire.pipeline(["bob", "cy", "di"].map(|user| ("Grab", json!([user, "e"])))),
        [30, 30, -2]
    );
}

#[test]
fn a_snapshot_from_before_the_ledger_is_healed_too() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    Node::start(&["--redis", &redis.url()]).wire().ok("SetStock", json!(["g", 10]));
    let snapshot = redis.snapshot();
    let mut node = node_with(&redis, &sql, &[]);
    sell(&mut node.wire(), 4);
    node.wait_until_drained();
    for restarts in [false, true] {
        if restarts {
            node.process.kill();
        }
        redis.restore(Some(&snapshot));
        if restarts {
            node.restart();
        }
        assert_eq!(node.wire().retry(&request("GetStock", json!(["g"])))["data"][0]["released"], 4);
    }
}

#[test]
fn what_is_past_its_retention_stays_gone_and_its_id_makes_a_new_one() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &["--retention", "1s"]);
    let mut wire = node.wire();
    let hold = |id| ("Hold", json!(["g", id, 2, { "user_id": "ann" }]));
    wire.pipeline([("SetStock", json!(["g", 10])), hold("old"), hold("again")]);
    wire.pipeline(["old", "again"].map(|id| ("CreateEnvelope", json!([id, 90, 3]))));
    let snapshot = redis.snapshot();
    for id in ["old", "again"] {
        let finish = [
            ("Grab", json!(["ann", id])),
            ("CloseEnvelope", json!([id])),
            ("ConfirmHold", json!(["g", id])),
        ];
        wire.pipeline(finish);
    }
    wait_until("the retention", || {
        wire.ok("GetHold", json!(["g", "again"])).is_null()
            && redis.run::<Vec<String>>("KEYS *envelope*").is_empty()
    });
    wire.pipeline([
        hold("again"),
        ("CreateEnvelope", json!(["again", 50, 2])),
        ("Grab", json!(["bob", "again"])),
    ]);
    node.wait_until_drained();
    let keys = money_keys(&redis);
    for snapshot in [Some(&snapshot[..]), None] {
        redis.restore(snapshot);
        wait_until_healed(&mut wire);
        assert_eq!(money_keys(&redis), keys);
    }
}

#[test]
fn a_partition_that_needs_healing_refuses_money_and_serves_the_rest_until_the_ledger_is_back() {
    let (mut redis, mut sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 5]));
    node.wait_until_drained();
    sql.kill();
    redis.restore(None);
    wire.retry(&request("SetPlayer", json!([1, "no money moves"])));
    for (method, params) in
        [("Reserve", json!(["g", 1])), ("GetStock", json!(["g"])), ("GetGrab", json!(["a", "e"]))]
    {
        assert_refused(&wire.call(method, params), 8, "healed from the ledger");
    }
    wait_until("the alerts", || node.alerts() == ["healing", "ledger_away", "redis_went_back"]);
    sql.restart();
    wait_until_healed(&mut wire);
    assert_eq!(sell(&mut wire, 9), 5);
}

#[test]
fn healers_that_die_in_the_middle_replay_nothing_twice() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let mut nodes = [(); 3].map(|()| node_with(&redis, &sql, &[]));
    let mut wire = nodes[0].wire();
    wire.pipeline([
        ("SetStock", json!(["g", 50_000])),
        ("CreateEnvelope", json!(["e", 1_000_000, 9_000])),
    ]);
    wire.pipeline(
        (0..20_000).map(|number| ("Reserve", json!(["g", 1, { "user_id": number % 70 }]))),
    );
    wire.pipeline((0..8_000).map(|user| ("Grab", json!([user, "e"]))));
    nodes[0].wait_until_drained();
    let keys = money_keys(&redis);
    redis.restore(None);
    let position = || redis.run::<Option<i64>>("HGET ranknode:store last_seq").unwrap_or(0);
    wait_until("the healing to be under way", || position() > 0);
    nodes.iter_mut().for_each(|node| node.process.kill());
    assert!(redis.run::<bool>("HEXISTS ranknode:store phase"), "the healers were too quick");
    nodes.iter_mut().for_each(Node::restart);
    wait_until_healed(&mut nodes[1].wire());
    assert_eq!(money_keys(&redis), keys);
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn a_cluster_heals_the_partitions_of_a_master_that_came_back_empty() {
    let (mut cluster, sql) = (Cluster::start(), Sql::start(Engine::Sqlite));
    let flags = ["--redis", &cluster.url(), "--ledger", &sql.url];
    let mut node = Node::start(&flags);
    let for_each_good = |method, more: Value| {
        (0..100).map(move |good| {
            (method, json!([&[json!(good)], &more.as_array().unwrap()[..]].concat()))
        })
    };
    node.wire().pipeline(
        for_each_good("SetStock", json!([5])).chain(for_each_good("Reserve", json!([2]))),
    );
    node.process.end_with(Signal::TERM);
    // This master has the first partition, whose record a starting node reads.
    cluster.restore(0, None);
    node.restart();
    // Nothing writes to the partitions of this one.
    cluster.restore(8_192, None);
    let mut wire = node.wire();
    for (method, params) in for_each_good("GetStock", json!([])) {
        assert_eq!(
            fields(&wire.retry(&request(method, params))["data"][0], "total released"),
            json!([5, 2])
        );
    }
    ranknode(&[&["audit"], &flags[..]].concat()).succeeded();
}

#[test]
fn an_older_copy_of_the_ledger_is_refused_until_it_is_accepted() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    node.wire().ok("SetStock", json!(["g", 10]));
    node.process.end_with(Signal::TERM);
    let copy = fs::read(sql.file()).unwrap();
    node.restart();
    sell(&mut node.wire(), 4);
    node.process.end_with(Signal::TERM);
    fs::write(sql.file(), &copy).unwrap();

    start(&["--redis", &redis.url(), "--ledger", &sql.url]).failed_with("the ledger has gone back");
    job("recover", &redis, &sql).failed_with("the ledger has gone back");
    assert!(fs::read(sql.file()).unwrap() == copy);
    job("replace-ledger", &redis, &sql).succeeded();
    node.restart();
    assert_eq!(sell(&mut node.wire(), 10), 6);
    node.wait_until_drained();
    assert!(node.alerts().is_empty());
}

#[test]
fn a_running_node_stops_draining_into_a_ledger_that_went_back() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 10]));
    sell(&mut wire, 1);
    node.wait_until_drained();
    // As if it had gone back, and had since been given another event with that number.
    sql.rows("UPDATE heads SET batch = 'another'");
    sql.rows("UPDATE events SET event_id = 'another' WHERE seq = 2");
    let sale = with_id("Reserve", json!(["g", 1]));
    assert!(wire.exchange(&sale)["error"].as_str().unwrap().contains("the ledger has gone back"));
    wait_until("the alert", || node.process.log().contains("ledger_went_back"));
    assert_eq!(node.alerts(), ["ledger_went_back"]);
    assert_eq!(node.metric(r#"ranknode_alert{kind="ledger_went_back"}"#), 1.0);
    assert_eq!(sql.rows("SELECT last_seq FROM ledger"), ["2"]);
    job("replace-ledger", &redis, &sql).succeeded();
    wait_until("the alerts to end", || node.alerts().is_empty());
    assert_eq!(wire.retry(&sale)["data"][0], 1);
    assert_eq!(sell(&mut wire, 10), 8);
}

#[test]
fn the_ledger_forgets_request_ids_that_have_expired() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Mysql));
    let node = node_with(&redis, &sql, &[]);
    for good in ["expired", "alive"] {
        node.wire().exchange(&with_id("SetStock", json!([good, 1])));
    }
    node.wait_until_drained();
    sql.rows("UPDATE requests SET expires_at_ms = at_ms - 60000 WHERE first_seq = 1");
    wait_until("the pruning", || sql.rows("SELECT first_seq FROM requests") == ["2"]);
}
