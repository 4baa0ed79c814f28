//! A key that another program has overwritten fails the calls that use it, whole, and no others.

use std::collections::{BTreeMap, BTreeSet};

use ranknode_testbed::{Engine, Node, Redis, Sql, Wire, ranknode, wait_until};
use redis::{Cmd, Connection, FromRedisValue};
use serde_json::{Value, json};

use crate::{assert_refused, node_with, one_node, request, with_id, writes};

const STORE: &str = "ranknode:store";
const JOURNAL: &str = "ranknode:journal-2";

/// These are written beside a call, whether or not that succeeds.
fn is_bookkeeping(key: &str) -> bool {
    key.starts_with("ranknode:writer:") || key.starts_with("ranknode:admin-call")
}

/// A store that can be put back as it was, and whose events stay in Redis to be counted.
struct Specimen {
    redis: Connection,
    wire: Wire,
    keys: Vec<String>,
    _servers: (Redis, Node),
}

/// What a call did.
#[derive(Debug, Default, PartialEq)]
struct Effect {
    changed_keys: BTreeSet<String>,
    events: i64,
}

impl Specimen {
    fn prepare() -> Self {
        let (redis, sql) = (Redis::with("enable-debug-command yes"), Sql::start(Engine::Postgres));
        let node = node_with(&redis, &sql, &["--async-ledger"]);
        drop(sql);
        let mut wire = node.wire();
        writes::prepare(&mut wire);
        wire.ok("SetStock", json!(["bystander", 9]));
        let mut keys: Vec<String> = redis.run("KEYS *");
        keys.retain(|key| !is_bookkeeping(key));
        keys.iter().for_each(|key| redis.run(&format!("COPY {key} {key} DB 1")));
        Self { redis: redis.connection(), wire, keys, _servers: (redis, node) }
    }

    fn run<T: FromRedisValue>(&mut self, command: &str) -> T {
        Cmd::new().arg(command.split(' ').collect::<Vec<_>>()).query(&mut self.redis).unwrap()
    }

    fn put_back(&mut self) {
        let mut commands = redis::pipe();
        commands.atomic().cmd("FLUSHDB").cmd("SELECT").arg(1);
        for key in &self.keys {
            commands.cmd("COPY").arg(key).arg(key).arg("DB").arg(0);
        }
        commands.cmd("SELECT").arg(0).exec(&mut self.redis).unwrap();
    }

    /// Commands that give `key` the wrong type, or wrong contents.
    fn ways_to_damage(&mut self, key: &str) -> Vec<String> {
        self.put_back();
        let mut ways = match self.run::<String>(&format!("TYPE {key}")).as_str() {
            "hash" => {
                let fields: Vec<String> = self.run(&format!("HKEYS {key}"));
                // With a NUL, the junk is not even a valid name.
                fields.iter().map(|field| format!("HSET {key} {field} junk\0")).collect()
            }
            "list" => vec![format!("RPUSH {key} junk")],
            "set" => vec![format!("SADD {key} junk")],
            "zset" => vec![format!("ZADD {key} 1 junk")],
            "stream" => vec![format!("XADD {key} * junk junk")],
            "string" => vec![format!("APPEND {key} junk")],
            other => panic!("{key} is a {other}"),
        };
        ways.push(format!("SET {key} junk"));
        ways
    }

    fn digests(&mut self) -> BTreeMap<String, String> {
        let keys: Vec<String> = self.run("KEYS *");
        let digests: Vec<String> = self.run(&format!("DEBUG DIGEST-VALUE {}", keys.join(" ")));
        keys.into_iter().zip(digests).collect()
    }

    fn backlog(&mut self) -> i64 {
        redis::cmd("HGET").arg(STORE).arg("backlog").query(&mut self.redis).unwrap_or_default()
    }

    /// Makes `write` between two sales of another good, in one batch. Returns the three replies.
    fn observe(&mut self, damage: &str, write: &Value) -> (Vec<Value>, Effect) {
        self.put_back();
        self.run::<()>(damage);
        let (before, backlog) = (self.digests(), self.backlog());
        let sale = request("Reserve", json!(["bystander", 1]));
        let replies = self.wire.exchange_all(&[sale.clone(), write.clone(), sale]);
        let after = self.digests();
        let is_own = |key: &&String| {
            ![STORE, JOURNAL, "goods:bystander"].contains(&key.as_str()) && !is_bookkeeping(key)
        };
        let keys = before.keys().chain(after.keys()).filter(is_own);
        let changed_keys = keys.filter(|&key| before.get(key) != after.get(key)).cloned().collect();
        let sales = [&replies[0], &replies[2]].into_iter().filter(|sale| sale["data"][0] == 1);
        let events = self.backlog() - backlog - sales.count() as i64;
        (replies, Effect { changed_keys, events })
    }
}

#[test]
fn whatever_key_is_damaged_a_write_happens_whole_or_not_at_all() {
    let mut specimen = Specimen::prepare();
    // An erasure has many steps by design, and goes on once the key is mended.
    let writes = writes::each().filter(|(method, _)| *method != "EraseUser");
    let writes = writes.map(|(method, params)| with_id(method, params));
    let healthy: Vec<_> = writes.map(|write| (specimen.observe("PING", &write).1, write)).collect();
    let mut misjudged = Vec::new();
    for key in specimen.keys.clone() {
        let is_shared = [STORE, JOURNAL, "goods:bystander"].contains(&key.as_str());
        let mut failures = 0;
        for damage in specimen.ways_to_damage(&key) {
            for (expected, write) in &healthy {
                let (replies, mut effect) = specimen.observe(&damage, write);
                let context = format!("{damage}, then {write}: {replies:?} {effect:?}");
                assert!(is_shared || replies[0]["data"][0] == 1, "{context}");
                assert_eq!(replies[0], replies[2], "{context}");
                // The sweep of deadlines may mend the damaged key at any moment.
                effect.changed_keys.remove(&key);
                if replies[1]["errorcode"] == 0 {
                    let mut changed_keys = expected.changed_keys.clone();
                    changed_keys.remove(&key);
                    assert_eq!(effect, Effect { changed_keys, ..*expected }, "{context}");
                } else {
                    assert!(
                        replies[1]["error"].as_str().unwrap().contains("the key "),
                        "{context}"
                    );
                    // The winners of a board are recorded after it has become final, and its caller is told so.
                    let is_unfinished =
                        write["func_name"] == "FinalizeBoard" && replies[1]["errorcode"] == 9;
                    assert!(is_unfinished || effect == Effect::default(), "{context}");
                }
                failures += replies.iter().filter(|reply| reply["errorcode"] != 0).count();
            }
        }
        // A list can be made again, so damage to it fails no write. No write reads the two envelopes, or
        // the period of the board that is only deleted, or the player who is only banned, or the rewards and ranks of a
        // period whose winners are listed, or the orders and buyers of a good that is only deleted.
        let is_unused = [
            "ranknode:goods",
            "ranknode:envelopes:",
            "-departures",
            ":bounded",
            ":over",
            ":0:old-cup",
            "winner-lists:old-cup",
            "winner-lists:cup",
            "rewards:0:cup",
            "ranking:0:cup",
            "members:0:cup",
            "playerInfo:3",
            "retiring:order",
            "retired:order",
            "buyers:retiring",
        ]
        .iter()
        .any(|part| key.contains(part));
        misjudged.extend(((failures == 0) != is_unused).then_some(key));
    }
    assert_eq!(misjudged, [""; 0]);
}

#[test]
fn the_last_unit_is_sold_once_beside_a_call_that_meets_a_damaged_key() {
    for (key, failing) in [
        ("ranknode:grabs:e", request("Grab", json!(["ann", "e"]))),
        ("ranknode:envelope-deadlines", request("CreateEnvelope", json!(["f", 5, 1]))),
    ] {
        let (redis, _node, mut wire) = one_node();
        wire.pipeline([("SetStock", json!(["g", 1])), ("CreateEnvelope", json!(["e", 10, 2]))]);
        redis.run::<()>(&format!("SET {key} junk"));
        let sale = with_id("Reserve", json!(["g", 1]));
        let close = request("CloseEnvelope", json!(["e"]));
        let replies = wire.exchange_all(&[failing, close, sale.clone()]);
        assert_refused(&replies[0], 10, key);
        assert_eq!([&replies[2]["data"][0], &wire.exchange(&sale)["data"][0]], [1, 1]);
        assert_eq!(wire.ok("Reserve", json!(["g", 1])), 0);
    }
}

#[test]
fn a_damaged_admin_log_stops_no_write_and_is_named() {
    for key in ["ranknode:admin-call-count", "ranknode:admin-calls:0"] {
        let (redis, node, mut wire) = one_node();
        wire.ok("SetStock", json!(["g", 1]));
        redis.run::<()>(&format!("SET {key} junk"));
        assert_eq!(wire.ok("AddStock", json!(["g", 1]))["total"], 2);
        assert!(
            node.process.log().contains("a call of AddStock may be missing from the admin log")
        );
        wire.refused("ListAdminCalls", json!([]), 10, key);
    }
}

#[test]
fn a_damaged_request_key_fails_only_its_retry_and_sells_nothing() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 9]));
    let sale = with_id("Reserve", json!(["g", 1]));
    wire.exchange(&sale);
    let key = redis.run::<Vec<String>>("KEYS ranknode:request:*").remove(0);
    for (player, damage) in (1..).zip(["SET", "RPUSH"]) {
        redis.run::<()>(&format!("DEL {key}"));
        redis.run::<()>(&format!("{damage} {key} junk"));
        let replies =
            wire.exchange_all(&[sale.clone(), with_id("AddPlayerExp", json!([player, 1]))]);
        assert_refused(&replies[0], 10, &key);
        assert_eq!(replies[1]["data"][0], true);
    }
    assert_eq!(wire.ok("GetStock", json!(["g"]))["released"], 1);
}

#[test]
fn a_node_goes_on_under_a_new_name_when_its_writer_key_is_damaged() {
    let (redis, _node, mut wire) = one_node();
    for (points, damage) in (1..).zip(["SET", "RPUSH"]) {
        for key in redis.run::<Vec<String>>("KEYS ranknode:writer:*") {
            redis.run::<()>(&format!("DEL {key}"));
            redis.run::<()>(&format!("{damage} {key} junk"));
        }
        wire.refused("AddPlayerExp", json!([1, 1]), 8, "is damaged");
        wire.ok("AddPlayerExp", json!([1, 1]));
        assert_eq!(wire.ok("GetPlayer", json!([1]))["exp"], points);
    }
}

#[test]
fn a_damaged_hold_or_envelope_does_not_keep_others_from_expiring() {
    let (redis, node, mut wire) = one_node();
    let life = json!({ "ttl_seconds": 2 });
    wire.ok("SetStock", json!(["g", 5]));
    for id in ["damaged", "sound"] {
        wire.ok("Hold", json!(["g", id, 1, life]));
        wire.ok("CreateEnvelope", json!([id, 5, 1, life]));
    }
    redis.run::<()>("SET ranknode:hold:1:g:damaged junk");
    redis.run::<()>("SET ranknode:envelope:damaged junk");
    wait_until("the sound ones to expire", || {
        redis.run::<i64>("HGET goods:g held") == 1
            && redis.run::<i64>("HGET ranknode:envelope:sound refunded") == 5
    });
    assert_eq!(wire.ok("Reserve", json!(["g", 4])), 4);
    assert!(node.process.log().contains(":damaged"));
}

#[test]
fn a_damaged_journal_entry_is_named_and_no_event_behind_it_is_lost() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let entry: String = redis.run(&format!("XADD {JOURNAL} * junk junk"));
    let write = with_id("SetStock", json!(["g", 5]));
    assert!(node.wire().exchange(&write)["error"].as_str().unwrap().contains(&entry));
    wait_until("the log to name it", || node.process.log().contains(&entry));
    redis.run::<()>(&format!("XDEL {JOURNAL} {entry}"));
    assert_eq!(node.wire().retry(&write)["errorcode"], 0);
    node.wait_until_drained();
    let report = ranknode(&["audit", "--redis", &redis.url(), "--ledger", &sql.url]).succeeded();
    assert!(report.contains("events: 1,"), "{report}");
}
