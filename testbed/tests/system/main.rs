//! The binaries, tested from outside on real servers. One program, so that it is linked once.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod access;
mod admin_log;
mod atomic;
mod atomic_model;
mod audit;
mod backup;
mod bans;
mod board_model;
mod boards;
mod carts;
mod cli;
mod cli_mistakes;
mod conformance;
mod corrections;
mod damaged_keys;
mod dead_master;
mod deleted_goods;
mod discovery;
mod envelopes;
mod erasure;
mod erasure_rollbacks;
mod event_search;
mod examples;
mod failed_starts;
mod failover;
mod faults;
mod framing;
mod healing;
mod http_api;
mod json_dialects;
mod later_releases;
mod ledger;
mod ledger_durability;
mod level_curves;
mod lifecycle;
mod limit_periods;
mod limits;
mod lists;
mod live_backups;
mod load;
mod lua_library;
mod misplaced_input;
mod monitoring;
mod numbered_ids;
mod odd_servers;
mod one_history;
mod openapi;
mod orders;
mod original;
mod own_methods;
mod packaging;
mod periods;
mod players;
mod private_files;
mod prizes;
mod recording;
mod recover;
mod redis_acl;
mod redis_connections;
mod redis_outages;
mod released_stores;
mod replicas;
mod required_change;
mod retries;
mod rust_client;
mod schedules;
mod shop_model;
mod sql_servers;
mod stock;
mod tags;
mod teams;
mod time_zones;
mod tls_to_stores;
mod tokens;
mod tournaments;
mod unsafe_redis;
mod upgrade;
mod upgrade_crashes;
mod wallet_erasure;
mod wallet_model;
mod wallet_recovery;
mod wallets;
mod winners;
mod writes;

use ranknode_testbed::{Node, Redis, Run, Sql, Wire, ranknode};
use serde_json::{Value, json};

/// A Redis, a node on it with the demo players, and a connection to that.
fn one_node() -> (Redis, Node, Wire) {
    let redis = Redis::start();
    let node = Node::on(&redis.url());
    let wire = node.wire();
    (redis, node, wire)
}

fn node_with(redis: &Redis, sql: &Sql, flags: &[&str]) -> Node {
    Node::start(&[&["--redis", &redis.url(), "--ledger", &sql.url], flags].concat())
}

/// A node on a store that has a ledger, which leaves money and stock alone.
fn node_without_ledger(url: &str) -> Node {
    Node::start(&["--redis", url, "--ledger", "none"])
}

/// Runs `work` while a SQLite ledger fails to take any event.
fn while_events_wait<T>(sql: &Sql, work: impl FnOnce() -> T) -> T {
    sql.rows("CREATE TRIGGER wait BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'cut'); END");
    let outcome = work();
    sql.rows("DROP TRIGGER wait");
    outcome
}

/// Makes calls on the store with these flags, and leaves their events waiting in Redis.
fn leave_events_waiting<'a>(
    store: &[&str],
    sql: &Sql,
    calls: impl IntoIterator<Item = (&'a str, Value)>,
) {
    let node = Node::start(&[store, &["--ledger", &sql.url, "--async-ledger"]].concat());
    while_events_wait(sql, move || drop((node.wire().pipeline(calls), node)));
}

/// Runs a node that is expected not to start.
fn start(flags: &[&str]) -> Run {
    ranknode(&[&["--listen", "0", "--http", "0"], flags].concat())
}

/// Runs a job, such as `recover --dry-run`, on a store and its ledger.
fn job(words: &str, redis: &Redis, sql: &Sql) -> Run {
    let (url, words) = (redis.url(), words.split(' '));
    ranknode(&words.chain(["--redis", &url, "--ledger", &sql.url]).collect::<Vec<_>>())
}

fn request(method: &str, params: Value) -> Value {
    json!({ "func_name": method, "params": params })
}

/// The parameters of an `Atomic` of these calls.
fn atomic<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    json!([Vec::from_iter(calls.into_iter().map(|(method, params)| request(method, params)))])
}

/// A request with the request id that all such requests share.
fn with_id(method: &str, params: Value) -> Value {
    json!({ "func_name": method, "params": params, "request_id": "match-1" })
}

/// A request whose id has this number in the session that all such requests share.
fn numbered(number: u64, method: &str, params: Value) -> Value {
    let id = format!("~{}:{number}", "5e".repeat(16));
    json!({ "func_name": method, "params": params, "request_id": id })
}

/// What the retry of a request gets, given the first reply.
fn replayed(first: &Value) -> Value {
    assert_eq!(first.get("replayed"), None, "{first}");
    let mut reply = first.clone();
    reply["replayed"] = true.into();
    reply
}

/// Checks that a reply is a failure with `code`, and has `cause` in its error.
#[track_caller]
fn assert_refused(reply: &Value, code: u8, cause: &str) {
    let error = reply["error"].as_str().unwrap_or_default();
    assert!(reply["errorcode"] == code && error.contains(cause), "{reply}");
}

/// Makes `count` calls at once over 30 connections to `nodes`, and returns their values in order.
fn race(
    nodes: &[Node],
    count: usize,
    call: impl Fn(usize) -> (&'static str, Value) + Sync,
) -> Vec<Value> {
    let numbers: Vec<_> = (0..count).collect();
    std::thread::scope(|scope| {
        let callers =
            numbers.chunks(count.div_ceil(30)).zip(nodes.iter().cycle()).map(|(numbers, node)| {
                let (mut wire, call) = (node.wire(), &call);
                scope.spawn(move || wire.pipeline(numbers.iter().copied().map(call)))
            });
        callers.collect::<Vec<_>>().into_iter().flat_map(|caller| caller.join().unwrap()).collect()
    })
}

fn three_nodes(redis: &Redis) -> [Node; 3] {
    [(); 3].map(|()| Node::on(&redis.url()))
}

/// One field of each object in a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// Some fields of an object, as a list.
fn fields(object: &Value, names: &str) -> Value {
    names.split(' ').map(|name| object[name].clone()).collect()
}

/// The items of a cart, from words such as `a:1 b:2`.
fn items(words: &str) -> Value {
    let item = |word: &str| {
        let (good_id, quantity) = word.rsplit_once(':').unwrap();
        json!({ "good_id": good_id, "quantity": quantity.parse::<i64>().unwrap() })
    };
    words.split(' ').map(item).collect()
}

/// Follows `next` to the end, and returns the rows that the pages have in their field `list`.
#[track_caller]
fn all_pages(wire: &mut Wire, method: &str, list: &str, mut options: Value) -> Value {
    let mut rows = Vec::new();
    loop {
        let mut page = wire.ok(method, json!([options]));
        let found = page[list].as_array_mut().unwrap();
        assert!(found.len() as u64 <= options["count"].as_u64().unwrap_or(100));
        rows.append(found);
        options["cursor"] = page["next"].take();
        if options["cursor"].is_null() {
            return rows.into();
        }
    }
}

fn sum(values: &[Value]) -> i64 {
    values.iter().map(|value| value.as_i64().unwrap()).sum()
}

/// The time so many milliseconds from now.
fn in_millis(millis: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_millis(millis)).to_string()
}
