//! An erased user's id is nowhere, ranks and sums stand, and that outlasts crashes.

use std::collections::BTreeSet;

use ranknode_testbed::{Cluster, Engine, Node, Proxy, Redis, Sql, Wire, ranknode, wait_until};
use serde_json::{Value, json};

use crate::{
    column, in_millis, items, node_with, node_without_ledger, one_node, replayed, request, with_id,
};

pub const USER: &str = "76561198000000001";

/// The user's metadata, which must go too.
const SECRET: &str = "my-street-address";

pub fn yesterday() -> String {
    in_millis(-86_400_000)
}

/// Leaves the user's id in every kind of place, with nothing still open.
pub fn live(wire: &mut Wire) {
    let (id, buyer) = (USER.parse::<i64>().unwrap(), json!({ "user_id": USER }));
    let league = json!({
        "period": "daily", "group_size": 3, "ties": "shared", "max_submissions": 5,
        "rewards": [{ "to_rank": 3, "amount": 10 }],
    });
    wire.pipeline([("CreateBoard", json!(["league", league])), ("CreateBoard", json!(["plain"]))]);
    for (member, metadata) in [("first", "a"), (USER, SECRET), ("last", "z")] {
        wire.pipeline([
            (
                "SubmitScore",
                json!(["league", member, 5, { "at": yesterday(), "metadata": metadata }]),
            ),
            ("SubmitScore", json!(["league", member, 5, { "metadata": metadata }])),
            ("SubmitScore", json!(["plain", member, 5, { "metadata": metadata }])),
        ]);
    }
    wire.pipeline([
        ("FinalizePeriod", json!(["league", yesterday()[..10]])),
        ("FinalizeBoard", json!(["plain"])),
        ("SetPlayer", json!([id, SECRET, { "lv": 9 }])),
        ("CreateEnvelope", json!(["sent", 10, 1, { "sender_id": USER, "metadata": SECRET }])),
        ("Grab", json!([USER, "sent"])),
        ("CreateEnvelope", json!(["other", 30, 3, { "split": "equal" }])),
        ("Grab", json!(["first", "other"])),
        ("Grab", json!([USER, "other"])),
        ("Grab", json!(["last", "other"])),
        ("SetStock", json!(["g", 20, { "per_user_limit": 9 }])),
        ("Reserve", json!(["g", 2, { "user_id": USER, "order_id": "order" }])),
        ("Hold", json!(["g", "hold", 1, buyer])),
        ("CancelHold", json!(["g", "hold"])),
        ("HoldCart", json!(["{g}cart", items("g:3"), buyer])),
        ("Credit", json!([USER, "coins", 70])),
    ]);
}

pub fn finish_and_be_banned(wire: &mut Wire) {
    wire.pipeline([
        ("ConfirmCart", json!(["{g}cart"])),
        ("ClaimReward", json!(["league", USER, { "period": yesterday()[..10] }])),
        ("BanMember", json!(["plain", USER, true])),
        ("BanUser", json!([USER, true])),
    ]);
}

/// What must stay as it is, but for the id and the metadata.
fn history(wire: &mut Wire) -> String {
    let mut events = wire.ok("ReadEvents", json!([null, 99]))["events"].take();
    events.as_array_mut().unwrap().retain(|event| event["reason"] != "EraseUser");
    json!(wire.pipeline([
        ("GetRange", json!(["league", 0, 9, { "period": yesterday()[..10], "group": 1 }])),
        ("GetRange", json!(["plain", 0, 9])),
        ("ListEnvelopes", json!([])),
        ("ListGrabs", json!(["other", 0, 9])),
        ("GetStock", json!(["g"])),
        ("GetHold", json!(["g", "order"])),
        ("GetCart", json!(["{g}cart"])),
    ]))
    .to_string()
        + &json!(events).to_string()
}

pub fn erase(wire: &mut Wire, user: &str) {
    wait_until("the erasure", || wire.ok("EraseUser", json!([user]))["done"] == true);
}

/// The keys that have the id or the metadata, but for a node's last batch, which is a stored reply.
pub fn traces_in(redis: &Redis) -> BTreeSet<String> {
    let has_trace = |key: &String| {
        let items = match redis.run::<String>(&format!("TYPE {key}")).as_str() {
            "hash" => format!("HGETALL {key}"),
            "list" => format!("LRANGE {key} 0 -1"),
            "set" => format!("SMEMBERS {key}"),
            "zset" => format!("ZRANGE {key} 0 -1"),
            "stream" => format!("XRANGE {key} - +"),
            _ => format!("GET {key}"),
        };
        let text = format!("{key} {:?}", bytes_of(redis.run(&items)));
        !key.contains("ranknode:writer:") && (text.contains(USER) || text.contains(SECRET))
    };
    redis.run::<Vec<String>>("KEYS *").into_iter().filter(has_trace).collect()
}

fn bytes_of(value: redis::Value) -> String {
    match value {
        redis::Value::BulkString(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        redis::Value::Array(items) => items.into_iter().map(bytes_of).collect::<Vec<_>>().join(" "),
        _ => String::new(),
    }
}

pub fn has_trace(sql: &Sql) -> bool {
    let columns = [
        "event_id, target_id, user_id, hold_id FROM events",
        "details FROM event_details",
        "sender_id FROM envelopes",
        "digest FROM erasures",
    ];
    let mut rows = columns.iter().flat_map(|columns| sql.rows(&format!("SELECT {columns}")));
    rows.any(|row| row.contains(USER) || row.contains(SECRET))
}

fn erases_everywhere(url: &str, masters: &[&Redis], engine: Engine) {
    let sql = Sql::start(engine);
    let flags = ["--redis", url, "--ledger", &sql.url];
    let node = Node::start(&flags);
    let mut wire = node.wire();
    live(&mut wire);
    finish_and_be_banned(&mut wire);
    node.wait_until_drained();
    let traces = || masters.iter().flat_map(|redis| traces_in(redis)).collect::<Vec<_>>();
    let before = history(&mut wire);
    assert!(traces().len() >= 20 && has_trace(&sql), "{:?}", traces());

    erase(&mut wire, USER);
    assert_eq!((traces(), has_trace(&sql)), (vec![], false));
    let log = node.process.log();
    assert!(log.contains("a user was erased") && !log.contains(USER));
    let pseudonym =
        wire.ok("GetHold", json!(["g", "order"]))["user_id"].as_str().unwrap().to_owned();
    assert_eq!(
        history(&mut wire),
        before.replace(USER, &pseudonym).replace(&format!("\"{SECRET}\""), "null")
    );
    let sent = wire.ok("ListEnvelopes", json!([{ "sender_id": pseudonym }]));
    assert_eq!(column(&sent["envelopes"], "envelope_id"), json!(["sent"]));
    let today = wire.ok("GetRange", json!(["league", 0, 9, { "group": 1 }]));
    assert_eq!(column(&today["entries"], "member"), json!(["first", "last"]));
    let period = json!({ "period": yesterday()[..10] });
    wire.refused("ClaimReward", json!(["league", pseudonym, period]), 5, "cannot claim");
    wire.refused("EraseUser", json!([pseudonym]), 3, "erased already");
    assert_eq!(wire.ok("ClaimReward", json!(["league", USER, period])), Value::Null);
    wire.ok("RefundHold", json!(["g", "order"]));
    assert_eq!(
        wire.ok("SubmitScore", json!(["league", USER, 1]))["group"],
        2,
        "the ban is forgotten"
    );
    ranknode(&[&["audit"], &flags[..]].concat()).succeeded();
}

#[test]
fn a_user_is_erased_from_redis_and_mysql() {
    let redis = Redis::start();
    erases_everywhere(&redis.url(), &[&redis], Engine::Mysql);
}

#[test]
fn a_user_is_erased_from_redis_and_postgres() {
    let redis = Redis::start();
    erases_everywhere(&redis.url(), &[&redis], Engine::Postgres);
}

#[test]
fn a_user_is_erased_from_a_cluster_and_sqlite() {
    let cluster = Cluster::start();
    let masters: Vec<_> = cluster.servers.iter().filter(|server| server.is_master()).collect();
    erases_everywhere(&cluster.url(), &masters, Engine::Sqlite);
}

#[test]
fn an_erasure_ends_while_sales_go_on() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Mysql));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 1_000_000]));
    wire.ok("Reserve", json!(["g", 1, { "user_id": USER }]));
    wait_until("the erasure", || {
        wire.ok("Reserve", json!(["g", 1]));
        wire.ok("EraseUser", json!([USER]))["done"] == true
    });
    assert_eq!((traces_in(&redis), has_trace(&sql)), (BTreeSet::new(), false));
}

#[test]
fn an_erasure_answers_while_a_commit_stalls_and_ends_afterwards() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline([
        ("SetStock", json!(["g", 1])),
        ("Reserve", json!(["g", 1, { "user_id": USER }])),
    ]);
    sql.while_commits_stall(|| wire.refused("EraseUser", json!([USER]), 9, "no answer"));
    wait_until("the ledger", || wire.ok("Status", json!([]))["ledger_reachable"] == true);
    erase(&mut wire, USER);
    assert_eq!((traces_in(&redis), has_trace(&sql)), (BTreeSet::new(), false));
}

#[test]
fn an_erasure_whose_last_step_is_refused_does_not_say_that_nothing_changed() {
    let redis = Redis::start();
    let proxy = Proxy::to(&redis.address());
    let node = Node::on(&format!("redis://{}", proxy.address));
    let mut wire = node.wire();
    proxy.answer_in_place("end_erasure", "-LOADING Redis is loading the dataset in memory\r\n");
    wire.refused("EraseUser", json!([4]), 9, "the erasure has begun");
    assert_eq!(wire.retry(&request("GetPlayer", json!([4])))["data"], json!([null]));
}

#[test]
fn an_erasure_changes_nothing_while_anything_is_open() {
    let (redis, _node, mut wire) = one_node();
    live(&mut wire);
    redis.run::<()>("RPUSH envelope:redEnvelopeId:bare 5 5");
    wire.pipeline([
        ("CreateEnvelope", json!(["mine", 10, 2, { "sender_id": USER }])),
        ("CreateEnvelope", json!(["theirs", 10, 2])),
        ("ConfirmCart", json!(["{g}cart"])),
    ]);
    for (opening, cause, ending) in [
        (
            ("Ping", json!([])),
            "sent the open envelope \"mine\"",
            ("CloseEnvelope", json!(["mine"])),
        ),
        (
            ("Grab", json!([USER, "theirs"])),
            "grabbed the open envelope",
            ("CloseEnvelope", json!(["theirs"])),
        ),
        (
            ("Grab", json!([USER, "bare"])),
            "grabbed the open envelope",
            ("Grab", json!(["last", "bare"])),
        ),
        (
            ("Hold", json!(["g", "h:2", 1, { "user_id": USER }])),
            "\"h:2\"",
            ("CancelHold", json!(["g", "h:2"])),
        ),
    ] {
        wire.pipeline([opening]);
        let traces = traces_in(&redis);
        wire.refused("EraseUser", json!([USER]), 5, cause);
        assert_eq!(traces_in(&redis), traces);
        wire.pipeline([ending]);
    }
    erase(&mut wire, USER);
    assert_eq!(traces_in(&redis), BTreeSet::new());
    assert_eq!(redis.run::<Vec<String>>("KEYS ranknode:erasure*"), [""; 0]);
}

#[test]
fn an_erasure_that_was_cut_short_goes_on_elsewhere_with_the_same_pseudonym() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 5_000]));
    wire.pipeline(
        (0..3_000)
            .map(|order| ("Reserve", json!(["g", 1, { "user_id": USER, "order_id": order }]))),
    );
    redis.run::<()>("SET ranknode:buyers:damaged junk");
    wire.refused("EraseUser", json!([USER]), 10, "ranknode:buyers:damaged");
    node.process.kill();
    redis.run::<()>("DEL ranknode:buyers:damaged");
    // The new process has its keys in another order, so the stored cursor would skip some.
    redis.restart();

    node_without_ledger(&redis.url()).wire().refused("EraseUser", json!([USER]), 8, "--ledger");
    let node = node_with(&redis, &sql, &[]);
    erase(&mut node.wire(), USER);
    assert_eq!((traces_in(&redis), has_trace(&sql)), (BTreeSet::new(), false));
    let holds = node.wire().pipeline((0..3_000).map(|order| ("GetHold", json!(["g", order]))));
    let users: BTreeSet<_> =
        holds.iter().map(|hold| hold["user_id"].as_str().unwrap().to_owned()).collect();
    assert_eq!(
        Vec::from_iter(users),
        sql.rows("SELECT DISTINCT user_id FROM events WHERE kind = 'reserved'")
    );
}

#[test]
fn a_late_retry_does_not_erase_a_user_who_has_come_back() {
    let (_redis, _node, mut wire) = one_node();
    let (erasure, first) =
        (with_id("EraseUser", json!([4])), wire.exchange(&with_id("EraseUser", json!([4]))));
    assert_eq!(
        [&first["data"][0]["done"], &wire.ok("GetPlayer", json!([4]))],
        [&json!(true), &Value::Null]
    );
    wire.ok("SetPlayer", json!([4, "back"]));
    assert_eq!(wire.exchange(&erasure), replayed(&first));
    assert_eq!(wire.ok("GetPlayer", json!([4]))["player_name"], "back");
}
