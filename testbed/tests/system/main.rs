//! The binaries, tested from outside on real servers. One program, so that it is linked once.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod access;
mod audit;
mod backup;
mod board_model;
mod boards;
mod cli;
mod discovery;
mod envelopes;
mod examples;
mod failover;
mod faults;
mod framing;
mod ledger;
mod lifecycle;
mod limits;
mod monitoring;
mod original;
mod periods;
mod players;
mod redis_outages;
mod retries;
mod stock;

use ranknode_testbed::{Node, Redis, Wire};
use serde_json::Value;

/// A Redis, a node on it with the demo players, and a connection to that.
fn one_node() -> (Redis, Node, Wire) {
    let redis = Redis::start();
    let node = Node::on(&redis.url());
    let wire = node.wire();
    (redis, node, wire)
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

fn sum(values: &[Value]) -> i64 {
    values.iter().map(|value| value.as_i64().unwrap()).sum()
}

/// The time so many milliseconds from now.
fn in_millis(millis: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_millis(millis)).to_string()
}
