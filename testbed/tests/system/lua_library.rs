//! The library stays loaded in Redis, keeps no data, and is loaded again when Redis has lost it.

use std::collections::HashMap;

use ranknode_testbed::{Cluster, Endpoint, Engine, Node, Redis, Sql, ranknode, wait_until};
use redis::{Value, cmd, from_redis_value_ref};
use serde_json::json;

use crate::{node_with, numbered, one_node, request, start, while_events_wait, with_id, writes};

/// The library's source, in which each module tells `kept_data.lua` of its variables.
fn watched_source(redis: &Redis) -> String {
    let listed: Vec<HashMap<String, Value>> = redis.run("FUNCTION LIST WITHCODE");
    let source: String = from_redis_value_ref(&listed[0]["library_code"]).unwrap();
    let (mut watched, mut module, mut variables) = (String::new(), None, String::new());
    for line in source.lines() {
        if let Some(rest) = line.strip_prefix("makers[") {
            (module, variables) = (rest.split(']').next(), String::new());
        } else if let Some(declared) = line.strip_prefix("local ") {
            let names = declared.split(['=', '(']).next().unwrap().trim_start_matches("function ");
            variables.extend(names.split(',').map(|name| format!("{name} = {name},")));
        } else if line.starts_with("return ")
            && let Some(module) = module.take()
        {
            watched += &format!("watched[{module}] = function() return {{ {variables} }} end\n");
        }
        watched += &format!("{line}\n");
    }
    watched.replacen('\n', "\nlocal watched = {}\n", 1) + include_str!("kept_data.lua")
}

/// The variables of modules that calls of every kind leave changed, once `edit` has changed the source.
fn kept_data(edit: impl FnOnce(String) -> String) -> Vec<String> {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let source = edit(watched_source(&redis));
    redis.query::<()>(cmd("FUNCTION").arg(&["LOAD", "REPLACE", &source])).unwrap();
    let mut wire = node.wire();
    writes::prepare(&mut wire);
    for (number, (method, params)) in (0..).zip(writes::each()) {
        let request = match number % 3 {
            0 => numbered(number, method, params),
            1 => json!({ "func_name": method, "params": params, "request_id": number }),
            _ => request(method, params),
        };
        assert_eq!(wire.exchange(&request)["errorcode"], 0, "{request}");
    }
    writes::read_state(&mut wire);
    wire.ok(
        "CreateBoard",
        json!(["season", { "period": "weekly", "starts_at": "2020-01-01T00:00:00Z" }]),
    );
    wire.ok("SubmitScore", json!(["season", "ann", 1]));
    redis.run("FCALL kept_data 0")
}

#[test]
fn no_module_keeps_data_from_one_run_to_the_next() {
    assert_eq!(kept_data(|source| source), [""; 0]);
    let remember = |source: String| {
        let start = "function experience.add(id, points)";
        source.replace(start, &format!("{start} experience.last = id"))
    };
    assert_eq!(kept_data(remember), ["players.experience.experience.last"]);
}

#[test]
fn the_library_is_loaded_once_and_again_after_a_flush() {
    let (redis, _node, mut wire) = one_node();
    let loads = || redis.run::<String>("INFO commandstats").contains("cmdstat_function|load");
    redis.run::<()>("CONFIG RESETSTAT");
    wire.ok("CreateEnvelope", json!(["e", 100, 1]));
    assert!(!loads());
    redis.run::<()>("FUNCTION FLUSH");
    assert_eq!(wire.ok("Grab", json!(["u", "e"])), 100);
    assert!(loads());
}

#[test]
fn the_journal_drains_while_memory_is_full() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &["--async-ledger"]);
    while_events_wait(&sql, || {
        node.wire().pipeline([("SetStock", json!(["g", 5])), ("Reserve", json!(["g", 1]))]);
        redis.run::<()>("CONFIG SET maxmemory 1");
    });
    wait_until("the journal to drain", || redis.run::<i64>("XLEN ranknode:journal-2") == 0);
    assert_eq!(sql.rows("SELECT kind FROM events ORDER BY seq"), ["stock_set", "reserved"]);
    node.wire().refused("Reserve", json!(["g", 1]), 8, "OOM");
    assert_eq!(redis.run::<i64>("HGET goods:g released"), 1);
}

#[test]
fn a_redis_that_will_not_load_the_library_is_named_as_the_cause_until_it_does() {
    let (redis, _node, mut wire) = one_node();
    for (harm, cause, cure) in [
        ("CONFIG SET maxmemory 1", "will not load it: OOM", "CONFIG SET maxmemory 0"),
        ("CONFIG SET min-replicas-to-write 1", "NOREPLICAS", "CONFIG SET min-replicas-to-write 0"),
        ("ACL SETUSER default -function|load", "docs/storage.md", "ACL SETUSER default +@all"),
    ] {
        redis.flush_functions_and(harm);
        wire.refused("AddPlayerExp", json!([1, 1]), 8, cause);
        wire.refused("GetPlayer", json!([1]), 8, cause);
        start(&["--redis", &redis.url()]).failed_with(cause);
        redis.run::<()>(cure);
        assert_eq!(wire.ok("GetPlayer", json!([1]))["exp"], 0);
    }
}

#[test]
fn a_job_that_finds_no_store_leaves_no_library_of_its_own_and_takes_none_from_a_node() {
    let redis = Redis::start();
    let libraries_after_audit = || {
        ranknode(&["audit", "--redis", &redis.url(), "--namespace", "typo"])
            .failed_with("no store");
        redis.run::<Vec<Value>>("FUNCTION LIST").len()
    };
    assert_eq!(libraries_after_audit(), 0);
    drop(Node::on(&redis.url()));
    assert_eq!(libraries_after_audit(), 1);
}

#[test]
fn such_a_job_leaves_the_library_on_the_one_master_that_a_store_uses() {
    let cluster = Cluster::start();
    let masters_with_library = || {
        let masters = cluster.servers.iter().filter(|server| server.is_master());
        masters.filter(|master| !master.run::<Vec<Value>>("FUNCTION LIST").is_empty()).count()
    };
    drop(Node::start(&["--redis", &cluster.url(), "--partitions", "1"]));
    for master in cluster.servers.iter().filter(|server| server.is_master()) {
        if master.run::<i64>("DBSIZE") == 0 {
            master.run::<()>("FUNCTION FLUSH");
        }
    }
    assert_eq!(masters_with_library(), 1);
    ranknode(&["audit", "--redis", &cluster.url(), "--namespace", "typo"]).failed_with("no store");
    assert_eq!(masters_with_library(), 1);
}

#[test]
fn a_server_without_functions_is_refused() {
    let redis = Redis::with("rename-command FCALL \"\"");
    start(&["--redis", &redis.url()]).failed_with("use Redis 7.0 or later");
}

#[test]
fn a_request_id_holds_through_a_failover_to_a_redis_that_lacks_the_library() {
    let mut endpoint = Endpoint::start();
    let node = Node::on(&endpoint.url());
    let (mut wire, exp) = (node.wire(), with_id("AddPlayerExp", json!([1, 7])));
    assert_eq!(wire.exchange(&exp)["errorcode"], 0);
    endpoint.promote_replica();
    endpoint.servers[0].run::<()>("FUNCTION FLUSH");
    endpoint.demote_old_master();
    endpoint.follow_master();
    assert_eq!(wire.retry(&exp)["replayed"], true);
    assert_eq!(endpoint.servers[0].run::<i64>("HGET playerInfo:1 exp"), 7);
}
