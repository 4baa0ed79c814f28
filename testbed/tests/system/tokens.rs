//! Tokens with a name, a scope and a rate.

use std::fs;

use ranknode_testbed::{Node, Redis, Wire, wait_until};
use rustix::process::Signal;
use serde_json::json;

pub const TOKEN: &str = "0123456789abcdef";

/// A node whose token file has these lines.
pub fn node_with_tokens(redis: &Redis, lines: &str, flags: &[&str]) -> Node {
    let file = redis.process.path("tokens");
    fs::write(&file, lines).unwrap();
    Node::start(&[&["--redis", &redis.url(), "--tokens", file.to_str().unwrap()], flags].concat())
}

pub fn signed_in(node: &Node, token: &str) -> Wire {
    let mut wire = node.wire();
    wire.ok("Auth", json!([token]));
    wire
}

#[test]
fn a_scope_narrows_a_role_and_a_reload_changes_it_on_open_connections() {
    let redis = Redis::start();
    let node = node_with_tokens(
        &redis,
        &format!("admin {TOKEN} name=chat methods=CreateEnvelope,Grab"),
        &[],
    );
    let mut wire = signed_in(&node, TOKEN);
    wire.ok("CreateEnvelope", json!(["e", 10, 1]));
    assert!(node.cli(&["--token", TOKEN, "call", "Grab", "ann", "e"]).succeeded().contains("[10]"));
    wire.refused("DeleteBoard", json!(["b"]), 7, "DeleteBoard is not among this token's methods");
    wire.refused("GetEnvelope", json!(["e"]), 7, "not among");
    let bearer = format!("Authorization: Bearer {TOKEN}");
    node.api().post("ListBoards", &[&bearer], "{}").refused(403, 7, "not among");

    fs::write(redis.process.path("tokens"), format!("write {TOKEN} methods=boards")).unwrap();
    node.process.signal(Signal::HUP);
    wait_until("the new scope", || wire.call("ListBoards", json!([]))["errorcode"] == 0);
    wire.refused("DeleteBoard", json!(["b"]), 7, "needs the admin role");
    wire.refused("Grab", json!(["bob", "e"]), 7, "not among");
}

#[test]
fn a_caller_can_ask_what_it_may_call() {
    let redis = Redis::start();
    let node = node_with_tokens(&redis, &format!("write {TOKEN} name=chat methods=Grab"), &[]);
    let mut access = signed_in(&node, TOKEN).ok("GetAccess", json!([]));
    access["methods"].as_array_mut().unwrap().sort_by_key(ToString::to_string);
    let methods = ["Atomic", "Auth", "GetAccess", "Grab", "ListMethods", "Ping"];
    assert_eq!(
        access,
        json!({ "role": "write", "name": "chat", "methods": methods, "has_tokens": true })
    );
    node.wire().refused("GetAccess", json!([]), 7, "token");
}

#[test]
fn a_scope_takes_nothing_from_the_role_of_an_address() {
    let redis = Redis::start();
    let node = node_with_tokens(
        &redis,
        &format!("admin {TOKEN} methods=SetStock"),
        &["--allow", "127.0.0.1"],
    );
    let mut wire = signed_in(&node, TOKEN);
    wire.ok("SetStock", json!(["g", 1]));
    assert_eq!(wire.ok("Reserve", json!(["g", 1])), 1);
    wire.refused("AddStock", json!(["g", 1]), 7, "not among");
}

#[test]
fn a_rate_is_shared_by_a_tokens_connections_and_spares_other_tokens() {
    let redis = Redis::start();
    let node = node_with_tokens(&redis, &format!("write {TOKEN} rate=5\nadmin other-{TOKEN}"), &[]);
    let mut other = signed_in(&node, &format!("other-{TOKEN}"));
    other.ok("SetStock", json!(["g", 1_000]));
    let (started, mut sold) = (std::time::Instant::now(), 0);
    for _ in 0..50 {
        for reply in
            signed_in(&node, TOKEN)
                .exchange_all(&vec![crate::request("Reserve", json!(["g", 1])); 8])
        {
            match reply["errorcode"] == 0 {
                true => sold += 1,
                false => crate::assert_refused(&reply, 8, "past its rate of 5 calls a second"),
            }
        }
    }
    assert!((5..=5 * (2 + started.elapsed().as_secs())).contains(&sold), "{sold}");
    assert_eq!(other.ok("GetStock", json!(["g"]))["released"], sold);
    let bearer = format!("Authorization: Bearer {TOKEN}");
    let mut responses = (0..1_000).map(|_| node.api().post("Ping", &[&bearer], "{}"));
    responses.find(|response| response.status != 200).unwrap().refused(429, 8, "past its rate");
    wait_until("the next second", || {
        signed_in(&node, TOKEN).call("Ping", json!([]))["errorcode"] == 0
    });
}

#[test]
fn an_empty_file_gets_a_warning() {
    let log = node_with_tokens(&Redis::start(), "# none yet\n", &[]).process.log();
    assert!(
        log.lines().any(|line| line.contains("WARN") && line.contains("has no tokens")),
        "{log}"
    );
}
