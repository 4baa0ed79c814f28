//! Roles, tokens, allowed addresses and TLS.

use std::fs;

use ranknode_client::{Client, Error};
use ranknode_testbed::{Certificates, Node, Redis, wait_until};
use rustix::process::Signal;
use serde_json::json;

const ROLES: [&str; 3] = ["read", "write", "admin"];

/// What each role adds to the one before. All else is for anyone who may read.
const WRITE: &str = "AddPlayerExp SetPlayer SubmitScore Grab Reserve Hold ConfirmHold CancelHold RefundHold \
    ExtendHold HoldCart ConfirmCart CancelCart ExtendCart GainExp ClaimReward Debit SendEnvelope";
const ADMIN: &str = "DeletePlayer CreateBoard DeleteBoard RemoveScore BanMember FinalizePeriod CreateEnvelope \
                     CloseEnvelope SetStock ReadEvents ListEvents AddStock UpdateBoard FinalizeBoard \
                     SetLevelCurve BanUser EraseUser ListAdminCalls Credit SetScore LoadScores \
                     LoadPlayers DeleteStock";

fn token(role: &str) -> String {
    format!("{role}-hunter2-hunter2")
}

fn guarded_node(flags: &[&str]) -> (Redis, Node) {
    let redis = Redis::start();
    let file = redis.process.path("tokens");
    fs::write(&file, ROLES.map(|role| format!("{role} {}\n", token(role))).concat()).unwrap();
    let node = Node::start(
        &[&["--redis", &redis.url(), "--tokens", file.to_str().unwrap()], flags].concat(),
    );
    (redis, node)
}

#[test]
fn every_method_needs_its_role() {
    let (_redis, node) = guarded_node(&[]);
    let mut callers = [(); 4].map(|()| node.wire());
    for (wire, role) in callers[1..].iter_mut().zip(ROLES) {
        assert_eq!(wire.ok("Auth", json!([token(role)])), role);
    }
    for method in callers[1].ok("ListMethods", json!([])).as_array().unwrap() {
        let name = method["name"].as_str().unwrap();
        let is_in = |names: &str| names.split(' ').any(|listed| listed == name);
        let needed = [name == "Auth", true].iter().position(|&is| is).unwrap()
            + usize::from(is_in(WRITE))
            + 2 * usize::from(is_in(ADMIN));
        assert_eq!(
            method["role"].as_str(),
            needed.checked_sub(1).map(|role| ROLES[role]),
            "{name}"
        );
        for (rank, wire) in callers.iter_mut().enumerate() {
            // Too many parameters for any method, so that nothing changes.
            let code = wire.call(name, json!([0, 0, 0, 0, 0, 0]))["errorcode"].take();
            assert_eq!(code, if rank < needed { 7 } else { 3 }, "{name} as caller {rank}");
        }
    }
}

#[test]
fn a_reload_reaches_open_connections_and_a_bad_file_changes_nothing() {
    let (redis, node) = guarded_node(&["--log-level", "trace"]);
    let mut wire = node.wire();
    wire.refused("Auth", json!([token("new")]), 7, "does not know that token");
    wire.ok("Auth", json!([token("admin")]));

    fs::write(redis.process.path("tokens"), token("new")).unwrap();
    node.process.signal(Signal::HUP);
    wait_until("the complaint", || {
        node.process.log().contains("line 1: expected a role and a token")
    });
    wire.ok("Ping", json!([]));

    fs::write(redis.process.path("tokens"), format!("read {}", token("new"))).unwrap();
    node.process.signal(Signal::HUP);
    wait_until("the old token to lapse", || wire.call("Ping", json!([]))["errorcode"] == 7);
    assert_eq!(wire.ok("Auth", json!([token("new")])), "read");
    assert!(!node.process.log().contains("hunter2"));
}

#[test]
fn a_caller_with_no_role_is_sent_away_after_a_time() {
    let (_redis, node) = guarded_node(&[]);
    let (mut known, mut silent) = (node.wire(), node.wire());
    known.ok("Auth", json!([token("read")]));
    assert!(silent.line().contains("no Auth succeeded within 10 s"));
    assert_eq!(silent.line(), "");
    known.ok("Ping", json!([]));
}

#[test]
fn an_allowed_address_may_write_unless_another_role_is_named() {
    let redis = Redis::start();
    let allowing = |networks| Node::start(&["--redis", &redis.url(), "--allow", networks]);
    let node = allowing("127.0.0.0/8");
    assert_eq!(node.wire().ok("Reserve", json!(["g", 1])), 0);
    node.wire().refused(
        "SetStock",
        json!(["g", 1]),
        7,
        "needs the admin role: this caller has write",
    );
    allowing("127.0.0.0/8,127.0.0.1=admin").wire().ok("SetStock", json!(["g", 1]));
    allowing("127.0.0.2").wire().refused(
        "Ping",
        json!([]),
        7,
        "127.0.0.1 is not in this node's --allow",
    );
}

#[test]
fn a_redis_password_is_not_in_the_log_or_the_status() {
    let redis = Redis::with("requirepass hunter2");
    let node = Node::start(&[
        "--redis",
        &format!("redis://:hunter2@{}", redis.address()),
        "--log-level",
        "trace",
    ]);
    let shown = node.cli(&["status"]).succeeded() + &node.process.log();
    assert!(shown.contains(&redis.url()) && !shown.contains("hunter2"), "{shown}");
}

#[tokio::test]
async fn the_client_speaks_tls_and_checks_the_certificate() {
    let (Certificates { authority, chain, key, .. }, stranger) =
        (&Certificates::generate(), Certificates::generate());
    let (_redis, node) = guarded_node(&["--tls-cert", chain, "--tls-key", key]);
    let plain = Client::builder().address(&node.address).token(token("read"));
    let secured = plain.clone().tls(Some(authority.into()));
    let methods = secured.clone().connect().await.unwrap().list_methods().await.unwrap();
    assert!(methods.iter().any(|method| method.name == "Reserve"));
    assert!(matches!(secured.token("wrong").connect().await, Err(Error::Refused(_))));
    let trusting_stranger = plain.clone().tls(Some(stranger.authority.clone().into()));
    assert!(
        trusting_stranger
            .clone()
            .connect()
            .await
            .err()
            .unwrap()
            .to_string()
            .contains("certificate")
    );
    assert!(plain.connect().await.err().unwrap().to_string().contains("TLS"));

    fs::copy(&stranger.chain, chain).and(fs::copy(&stranger.key, key)).unwrap();
    node.process.signal(Signal::HUP);
    let flags = ["--tls-ca", &stranger.authority, "--token", &token("read"), "call", "Ping"];
    wait_until("the new certificate", || node.cli(&flags).code == 0);
}
