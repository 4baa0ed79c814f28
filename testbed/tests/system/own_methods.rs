//! The methods of `examples/check-in` work wherever a built-in one does.

use std::fs;

use ranknode_testbed::{
    Cluster, Engine, Node, Redis, Run, Sql, Wire, command_without_settings, http_get,
    in_repository, program, ranknode,
};
use serde_json::{Value, json};

use crate::{atomic, job, replayed, with_id};

fn example_on(url: &str, flags: &[&str]) -> (Node, Wire) {
    let node = Node::start_example(&[&["--redis", url, "--demo-players"], flags].concat());
    let wire = node.wire();
    (node, wire)
}

fn example(words: &[&str]) -> Run {
    Run::of(command_without_settings(program("check-in")).args(words), "")
}

#[test]
fn a_check_in_gives_both_gifts_once_and_keeps_the_books() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let (_node, mut wire) = example_on(&redis.url(), &["--ledger", &sql.url]);
    wire.pipeline([("SetStock", json!(["daily-gift", 9])), ("AddPlayerExp", json!([4, 60]))]);
    wire.refused("DailyCheckIn", json!([404]), 4, "call 2: GainExp: there is no such player");
    let first = wire.exchange(&with_id("DailyCheckIn", json!([4])));
    assert_eq!(first["data"][0]["levels_gained"], 1);
    assert_eq!(wire.exchange(&with_id("DailyCheckIn", json!([4]))), replayed(&first));
    assert_eq!(wire.exchange(&with_id("DailyCheckIn", json!([5])))["data"][0]["player"]["exp"], 50);
    assert_eq!(
        sql.rows("SELECT user_id FROM events WHERE kind = 'reserved' ORDER BY seq"),
        ["4", "5"]
    );
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn they_are_served_over_http_and_known_to_the_cli_the_tokens_and_the_metrics() {
    let (redis, folder) = (Redis::start(), tempfile::tempdir().unwrap());
    let (node, mut wire) = example_on(&redis.url(), &[]);
    let lobby = node.api().post(
        "EnterLobby?string_ids=true",
        &[],
        json!({ "player_id": "9007199254740993" }),
    );
    assert_eq!(lobby.ok(), json!(["9007199254740993"]));
    assert!(
        node.cli(&["call", "ExtendStreak", "player_id=4"])
            .succeeded()
            .contains(r#"{"days":1,"longest":1}"#)
    );
    assert_eq!(node.metric(r#"ranknode_calls_total{method="ExtendStreak",code="0"}"#), 1.0);

    let document: Value =
        serde_json::from_str(&http_get(&node.web, "/openapi.json").unwrap().1).unwrap();
    assert_eq!(document["paths"]["/v1/DailyCheckIn"]["post"]["tags"], json!(["check_in"]));
    assert_eq!(document["components"]["schemas"]["Streak"]["required"], json!(["days", "longest"]));
    let methods = wire.ok("ListMethods", json!([]));
    let own = methods.as_array().unwrap().iter().filter(|method| method["subject"] == "check_in");
    assert_eq!(
        Value::from_iter(own.map(|method| json!([method["name"], method["atomic"]]))),
        json!([["DailyCheckIn", false], ["EnterLobby", false], ["ExtendStreak", true]])
    );

    let tokens = folder.path().join("tokens");
    fs::write(&tokens, "write 0123456789abcdef methods=check_in").unwrap();
    wire.ok("SetStock", json!(["daily-gift", 9]));
    let (_node, mut scoped) = example_on(&redis.url(), &["--tokens", tokens.to_str().unwrap()]);
    scoped.refused("DailyCheckIn", json!([4]), 7, "needs the write role");
    scoped.pipeline([("Auth", json!(["0123456789abcdef"])), ("DailyCheckIn", json!([4]))]);
    scoped.refused("GainExp", json!([4, 1]), 7, "not among this token's methods");
}

#[test]
fn own_lua_joins_an_atomic_call() {
    let redis = Redis::start();
    let (_node, mut wire) = example_on(&redis.url(), &[]);
    let calls =
        |player: i64| atomic([("ExtendStreak", json!([4])), ("GainExp", json!([player, 1]))]);
    wire.refused("Atomic", calls(404), 4, "call 2");
    assert_eq!(wire.ok("Atomic", calls(4))[0]["days"], 1);
    redis.run::<()>("HINCRBY check-in:streak:4 last_day -1");
    assert_eq!(wire.ok("ExtendStreak", json!([4])), json!({ "days": 2, "longest": 2 }));
}

#[test]
fn own_keys_survive_a_backup_into_a_cluster_and_go_with_an_erased_player() {
    let (redis, cluster, folder) = (Redis::start(), Cluster::start(), tempfile::tempdir().unwrap());
    let (_node, mut wire) = example_on(&redis.url(), &[]);
    let first = wire.exchange(&with_id("ExtendStreak", json!([4])));
    wire.ok("ExtendStreak", json!([5]));
    while wire.ok("EraseUser", json!([5]))["done"] == false {}
    assert_eq!(redis.run::<Vec<String>>("KEYS check-in:*"), ["check-in:streak:4"]);

    let file = folder.path().join("backup.jsonl");
    let (file, old, new) = (file.to_str().unwrap(), redis.url(), cluster.url());
    ranknode(&["export", file, "--redis", &old])
        .failed_with("export with the program that has them");
    example(&["export", file, "--redis", &old]).succeeded();
    ranknode(&["import", file, "--redis", &new])
        .failed_with("import with the program that has them");
    example(&["import", file, "--redis", &new]).succeeded();
    ranknode(&["export", "--pause", "--redis", &new])
        .failed_with("export with the program that has them");

    let (_node, mut wire) = example_on(&new, &[]);
    assert_eq!(wire.exchange(&with_id("ExtendStreak", json!([4]))), replayed(&first));
    assert!(wire.call("ExtendStreak", json!([4]))["data"][0]["days"] != 1);
}

#[test]
fn the_guide_shows_the_code_of_the_example() {
    let guide = fs::read_to_string(in_repository("docs/own-methods.md")).unwrap();
    for file in ["check_in.rs", "presence.rs", "streak.rs", "extend_streak.lua"] {
        let source =
            fs::read_to_string(in_repository(&format!("examples/check-in/src/{file}"))).unwrap();
        let (_head, code) = source.split_once("\n\n").unwrap();
        assert!(guide.contains(code), "{file}");
    }
    ranknode(&["generate", "go"]).failed_with("only the built-in methods");
}
