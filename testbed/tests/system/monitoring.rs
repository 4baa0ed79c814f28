//! Metrics and logs.

use ranknode_testbed::{Node, http_get};
use serde_json::{Value, json};

use crate::one_node;

#[test]
fn metrics_count_calls_by_method_and_code_under_no_label_of_a_callers() {
    let (_redis, node, mut wire) = one_node();
    wire.pipeline((0..100).map(|_| ("AddPlayerExp", json!([1, 1]))));
    wire.call("AddPlayerExp", json!([]));
    wire.call("Invented", json!([]));
    for (series, value) in [
        (r#"ranknode_calls_total{method="AddPlayerExp",code="0"}"#, 100.0),
        (r#"ranknode_calls_total{method="AddPlayerExp",code="3"}"#, 1.0),
        (r#"ranknode_calls_total{method="none",code="2"}"#, 1.0),
        (r#"ranknode_call_duration_seconds_count{method="AddPlayerExp"}"#, 101.0),
        ("ranknode_batch_size_sum", 100.0),
        ("ranknode_connections", 1.0),
    ] {
        assert_eq!(node.metric(series), value, "{series}");
    }
    assert!(node.metric("ranknode_batch_size_count") < 50.0, "pipelined calls share batches");
    assert!(!http_get(&node.http, "/metrics").unwrap().1.contains("Invented"));
    assert_eq!(http_get(&node.http, "/").unwrap().0, 404);
}

#[test]
fn logs_can_be_json_and_calls_add_nothing_to_them() {
    let node = Node::start(&["--log-format", "json"]);
    let (before, mut wire) = (node.process.log(), node.wire());
    wire.pipeline((0..500).map(|_| ("AddPlayerExp", json!([1, 1]))));
    wire.send("junk\n".repeat(500));
    assert_eq!(wire.finish().len(), 500);
    assert_eq!(node.process.log(), before);
    let last: Value = serde_json::from_str(before.lines().last().unwrap()).unwrap();
    assert_eq!(last["message"], format!("listening on {}", node.address));
}
