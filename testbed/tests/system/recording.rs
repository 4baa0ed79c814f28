//! What a release stored and answered. `tests/recordings.md` describes each recording.

use std::fs;
use std::path::PathBuf;

use ranknode_testbed::{Engine, Node, Redis, Sql, Wire, in_repository, ranknode};
use serde_json::{Value, json};

use crate::column;

/// With the default, the finished envelopes and holds of a recording would be dropped.
pub const RETENTION: [&str; 2] = ["--retention", "3650d"];

/// A folder under `tests`.
#[derive(Clone, Copy)]
pub struct Recording(pub &'static str);

impl Recording {
    pub fn path(self, name: &str) -> PathBuf {
        in_repository("testbed/tests").join(self.0).join(name)
    }

    pub fn lines_of(self, name: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.path(name)).unwrap();
        text.lines().map(|line| line.parse().unwrap()).collect()
    }

    pub fn redis(self) -> Redis {
        let mut redis = Redis::start();
        redis.restore(Some(&fs::read(self.path("dump.rdb")).unwrap()));
        redis
    }

    pub fn ledger(self, engine: Engine) -> Sql {
        Sql::with_ledger(engine, &self.path("ledger.db"))
    }

    /// A Redis and a SQLite ledger as the release left them.
    pub fn store(self) -> (Redis, Sql) {
        (self.redis(), self.ledger(Engine::Sqlite))
    }

    /// Checks that a node with these store flags answers as the release did, and that the audit agrees.
    #[track_caller]
    pub fn assert_answers_the_reads(self, flags: &[&str]) {
        let node = Node::start(&[flags, &RETENTION].concat());
        node.wait_until_drained();
        assert_answers(&mut node.wire(), &self.lines_of("reads.jsonl"), &["next"]);
        let audit = ranknode(&[&["audit"], flags].concat());
        match fs::read_to_string(self.path("audit.txt")) {
            Ok(recorded) => assert_eq!(audit.out, recorded, "{audit:?}"),
            Err(_) => drop(audit.succeeded()),
        }
    }
}

/// Whether `actual` has all that `recorded` has. The fields in `free` may have other values.
fn includes(actual: &Value, recorded: &Value, free: &[&str]) -> bool {
    match (actual, recorded) {
        (Value::Object(actual), Value::Object(recorded)) => recorded.iter().all(|(name, value)| {
            let is_free = free.contains(&name.as_str()) && value.is_string();
            actual.get(name).is_some_and(|given| is_free || includes(given, value, free))
        }),
        (Value::Array(actual), Value::Array(recorded)) => {
            actual.len() == recorded.len()
                && actual.iter().zip(recorded).all(|(given, value)| includes(given, value, free))
        }
        _ => actual == recorded,
    }
}

#[track_caller]
pub fn assert_answers(wire: &mut Wire, exchanges: &[Value], free: &[&str]) {
    for exchange in exchanges {
        let reply = wire.exchange(&exchange["send"]);
        assert!(includes(&reply, &exchange["reply"], free), "{exchange}\nbut now: {reply}");
    }
}

#[track_caller]
pub fn assert_lists_everything(redis: &Redis, wire: &mut Wire) {
    for (start, method, list, id) in [
        ("goods:", "ListStock", "stocks", "good_id"),
        ("ranknode:envelope:", "ListEnvelopes", "envelopes", "envelope_id"),
    ] {
        let listed = column(&wire.ok(method, json!([{ "count": 1_000 }]))[list], id);
        let mut listed: Vec<_> = listed
            .as_array()
            .unwrap()
            .iter()
            .map(|id| format!("{start}{}", id.as_str().unwrap()))
            .collect();
        let mut stored: Vec<String> = redis.run(&format!("KEYS {start}*"));
        listed.sort();
        stored.sort();
        assert!(stored.len() > 1 && listed == stored, "{listed:?} {stored:?}");
    }
}

#[test]
fn a_recording_may_gain_fields_but_not_lose_or_change_them() {
    let recorded = json!({ "a": [1], "next": "x" });
    assert!(includes(&json!({ "a": [1], "b": 2, "next": "y" }), &recorded, &["next"]));
    for changed in
        [json!({ "a": [1] }), json!({ "a": [2], "next": "x" }), json!({ "a": [1, 1], "next": "x" })]
    {
        assert!(!includes(&changed, &recorded, &["next"]));
    }
}
