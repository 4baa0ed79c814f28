//! A Redis user who lacks a command is told which, before anything is half written.

use ranknode_testbed::{Engine, Node, Redis, Sql, http_get, ranknode, wait_until};
use serde_json::json;

use crate::{assert_refused, node_with, numbered, request, while_events_wait, writes};

/// Makes the user that a page of the docs has a line of redis.conf for.
fn add_user(redis: &Redis, page: &str) {
    let rule = page.lines().find_map(|line| line.strip_prefix("user ranknode")).unwrap();
    redis.run::<()>(&format!("ACL SETUSER ranknode{rule}"));
}

/// A Redis whose user `ranknode` has the rule in docs/storage.md, and that user's URL.
fn redis_with_documented_user() -> (Redis, String) {
    let redis = Redis::start();
    add_user(&redis, include_str!("../../../docs/storage.md"));
    let url = format!("redis://ranknode:PASSWORD@{}", redis.address());
    (redis, url)
}

#[test]
fn only_the_documented_user_for_backups_gets_a_snapshot() {
    let (redis, url) = redis_with_documented_user();
    add_user(&redis, include_str!("../../../docs/backups.md"));
    let _node = Node::on(&url);
    ranknode(&["export", "--redis", &url]).failed_with("may not run");
    let for_backups = url.replace("ranknode:PASSWORD", "ranknode-backup:OTHER_PASSWORD");
    assert!(ranknode(&["export", "--redis", &for_backups]).succeeded().contains("playerInfo:1"));
    assert_eq!(redis.run::<Vec<redis::Value>>("ACL LOG"), []);
}

#[test]
fn the_documented_rule_allows_every_write_and_job() {
    let ((redis, url), sql) = (redis_with_documented_user(), Sql::start(Engine::Sqlite));
    let _replica = Redis::replica_of(&redis);
    let flags = ["--redis", &url, "--ledger", &sql.url, "--min-replicas", "1"];
    let node = Node::start(&flags);
    writes::prepare(&mut node.wire());
    node.wire().pipeline(writes::each());
    for job in [&["audit"][..], &["export", "--pause"], &["upgrade"]] {
        ranknode(&[job, &flags[..]].concat()).succeeded();
    }
    assert_eq!(redis.run::<Vec<redis::Value>>("ACL LOG"), []);
}

#[test]
fn a_node_does_not_start_without_a_command_or_a_key_that_it_needs() {
    for (change, named) in [
        ("-time", "may not run TIME"),
        ("-xadd", "may not run XADD"),
        ("-function|load", "docs/storage.md has an ACL rule"),
        ("resetkeys ~ranknode:*", "may not read and write the keys "),
    ] {
        let (redis, url) = redis_with_documented_user();
        redis.run::<()>(&format!("ACL SETUSER ranknode {change}"));
        ranknode(&["--listen", "0", "--http", "0", "--redis", &url]).failed_with(named);
    }
}

#[test]
fn a_command_that_is_denied_later_stops_sales_and_fails_the_check() {
    let ((redis, url), sql) = (redis_with_documented_user(), Sql::start(Engine::Sqlite));
    let node = Node::start(&["--redis", &url, "--ledger", &sql.url]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 5]));
    redis.run::<()>("ACL SETUSER ranknode -time");
    wire.refused("Reserve", json!(["g", 1]), 8, "may not run TIME");
    redis.run::<()>("CLIENT KILL USER ranknode");
    wait_until("a new connection", || wire.call("GetStock", json!(["g"]))["errorcode"] == 0);
    wire.refused("Reserve", json!(["g", 1]), 8, "may not run TIME");
    assert!(http_get(&node.http, "/check").unwrap().1.contains("may not run TIME"));

    redis.run::<()>("ACL SETUSER ranknode +time");
    assert_eq!(wire.ok("Reserve", json!(["g", 5])), 5);
    node.wait_until_drained();
    assert_eq!(
        sql.rows("SELECT kind, amount FROM events ORDER BY seq"),
        ["stock_set|5", "reserved|5"]
    );
}

#[test]
fn whichever_command_is_denied_later_a_write_succeeds_whole_or_gets_8_and_changes_nothing() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &["--demo-players"]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 1_000]));
    let (mut levels, mut sales) = (1, 0);
    let commands =
        "get set hget hmget hgetall hset hincrby exists zcard zadd time xlen xadd getrange append";
    for (number, command) in (0..).step_by(4).zip(commands.split(' ')) {
        redis.run::<()>(&format!("ACL SETUSER default -{command}"));
        let (exp, sale) = (json!([1, 100]), json!(["g", 1]));
        for (request, is_sale) in [
            (request("AddPlayerExp", exp.clone()), false),
            (numbered(number, "AddPlayerExp", exp), false),
            (request("Reserve", sale.clone()), true),
            (numbered(number + 1, "Reserve", sale), true),
        ] {
            let reply = wire.exchange(&request);
            match reply["errorcode"].as_i64().unwrap() {
                0 if is_sale => sales += 1,
                0 => levels += 1,
                _ => assert_refused(&reply, 8, ""),
            }
        }
        redis.run::<()>("ACL SETUSER default +@all");
        sales += wire.retry(&request("Reserve", json!(["g", 1])))["data"][0].as_i64().unwrap();
        assert_eq!(wire.ok("GetStock", json!(["g"]))["released"], sales, "without {command}");
        assert_eq!(wire.ok("GetPlayer", json!([1]))["lv"], levels, "without {command}");
        let arrivals: i64 = redis.run("HLEN ranknode:level-arrivals");
        assert_eq!(arrivals, levels - 1, "without {command}");
    }
}

#[test]
fn a_trim_that_could_not_store_the_position_does_not_pass_for_a_redis_that_went_back() {
    let ((redis, url), sql) = (redis_with_documented_user(), Sql::start(Engine::Sqlite));
    let node = Node::start(&["--redis", &url, "--ledger", &sql.url, "--async-ledger"]);
    while_events_wait(&sql, || {
        node.wire().ok("SetStock", json!(["g", 5]));
        redis.run::<()>("ACL SETUSER ranknode -hset");
    });
    wait_until("the commit", || sql.rows("SELECT COUNT(*) FROM events") == ["1"]);
    wait_until("the trim to be refused", || node.process.log().contains("may not run HSET"));
    assert_eq!(redis.run::<i64>("XLEN ranknode:journal-2"), 1);
    redis.run::<()>("ACL SETUSER ranknode +hset");
    node.wire().retry(&request("Reserve", json!(["g", 1])));
    node.wait_until_drained();
    assert!(!node.alerts().contains(&"redis_went_back".to_owned()));
}
