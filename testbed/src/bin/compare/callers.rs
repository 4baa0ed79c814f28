//! Callers whose requests are written beforehand, so that they take little of the processors.

use std::thread;
use std::time::{Duration, Instant};

use ranknode_testbed::Node;
use serde_json::Value;

/// Sends each list of requests on a connection of its own, `together` at a time, and returns how long that took.
///
/// Every reply must start its value with something other than `0` or a minus sign, as a write that did nothing does.
pub fn send(node: &Node, lists: Vec<Vec<Value>>, together: usize, has_ids: bool) -> Duration {
    let prepare = |(connection, mut requests): (usize, Vec<Value>)| {
        for (number, request) in requests.iter_mut().enumerate().filter(|_| has_ids) {
            request["request_id"] = format!("~{connection:032x}:{number}").into();
        }
        let packet =
            |some: &[Value]| (some.iter().map(Value::to_string).collect::<String>(), some.len());
        (node.wire(), requests.chunks(together).map(packet).collect::<Vec<_>>())
    };
    let callers: Vec<_> = lists.into_iter().enumerate().map(prepare).collect();
    let started = Instant::now();
    thread::scope(|scope| {
        for (mut wire, packets) in callers {
            scope.spawn(move || {
                for (packet, replies) in packets {
                    wire.send(packet);
                    (0..replies).for_each(|_| assert_changed_something(&wire.line()));
                }
            });
        }
    });
    started.elapsed()
}

fn assert_changed_something(reply: &str) {
    let value = reply.split_once('[').map_or("", |(_, value)| value);
    assert!(reply.ends_with("\"errorcode\":0}\n") && !value.starts_with(['0', '-']), "{reply}");
}
