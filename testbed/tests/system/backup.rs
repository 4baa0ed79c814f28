//! `ranknode export` and `ranknode import`.

use std::collections::BTreeSet;
use std::fs;

use ranknode_testbed::{
    Cluster, Engine, Node, Proxy, Redis, Run, Sql, Wire, command_without_settings, program,
    ranknode, wait_until,
};
use serde_json::{Value, json};

use crate::healing::wait_until_healed;
use crate::{in_millis, node_without_ledger, one_node, writes};

const IDS: [&str; 6] = ["a", "b:c", "}x", "玩", "3:x", "7"];

fn fill(wire: &mut Wire) {
    wire.pipeline(
        (0..3_000).map(|id| ("SetPlayer", json!([id * 7 % 3_000, "p", { "lv": 2 + id % 3 }]))),
    );
    wire.ok("BanMember", json!(["lv", 7, true]));
    for id in IDS {
        wire.pipeline([
            ("CreateEnvelope", json!([id, 100_000, 5_000])),
            ("Grab", json!(["u", id])),
            ("SetStock", json!([id, 10, { "per_user_limit": 2 }])),
            ("Hold", json!([id, "h:1", 2, { "user_id": "u" }])),
            ("CancelHold", json!([id, "early"])),
            ("CreateBoard", json!([id, { "period": "monthly", "timezone": "Europe/Berlin" }])),
            (
                "SubmitScore",
                json!([id, "old", 1, { "at": in_millis(-40 * 86_400_000), "metadata": [1] }]),
            ),
            ("BanMember", json!([id, 5, true])),
        ]);
        wire.pipeline(
            (6..600).rev().map(|member| ("SubmitScore", json!([id, member, member % 2]))),
        );
    }
}

fn read_all(wire: &mut Wire) -> Vec<Value> {
    let reads = IDS.into_iter().flat_map(|id| {
        [
            ("GetEnvelope", json!([id])),
            ("ListGrabs", json!([id, 0, 9])),
            ("GetStock", json!([id])),
            ("GetHold", json!([id, "h:1"])),
            ("GetHold", json!([id, "early"])),
            ("GetRange", json!([id, 0, 1_000])),
            ("ListPeriods", json!([id])),
        ]
    });
    wire.pipeline(reads.chain([("GetPlayerByLvRank", json!([0, 0])), ("ListBoards", json!([]))]))
}

/// Writes whose values rest on what reads do not show: shares, arrivals, limits, bans and request ids.
fn go_on(wire: &mut Wire) -> Vec<Value> {
    let writes = IDS.into_iter().flat_map(|id| {
        [
            ("Grab", json!(["v", id])),
            ("Reserve", json!([id, 1, { "user_id": "u" }])),
            ("SubmitScore", json!([id, "new", 1])),
            ("BanMember", json!([id, 5, false])),
        ]
    });
    let ranking = [
        ("BanMember", json!(["lv", 7, false])),
        ("AddPlayerExp", json!([0, 100])),
        ("GetRanks", json!(["lv", [0, 7]])),
    ];
    let mut values = wire.pipeline(writes.chain(ranking));
    values.push(grab_once(wire));
    values
}

fn grab_once(wire: &mut Wire) -> Value {
    wire.exchange(&json!({ "func_name": "Grab", "params": ["w", "玩"], "request_id": "r" }))
}

#[test]
fn a_store_moves_from_one_redis_to_a_cluster_whole_with_its_ledger() {
    let (redis, sql, cluster) = (Redis::start(), Sql::start(Engine::Sqlite), Cluster::start());
    let source = ["--redis", &redis.url(), "--ledger", &sql.url];
    let target = ["--redis", &cluster.url(), "--ledger", &sql.url, "--namespace", "eu"];
    let mut old_node = Node::start(&source);
    fill(&mut old_node.wire());
    grab_once(&mut old_node.wire());
    redis.run::<()>("SET someone-elses key");

    let file = redis.process.path("backup.jsonl").display().to_string();
    ranknode(&[&["export", &file], &source[..]].concat()).succeeded();
    assert!(!fs::read_to_string(&file).unwrap().contains("someone-elses"));
    ranknode(&[&["import", &file], &target[..]].concat()).succeeded();
    old_node.process.kill();

    ranknode(&["replace-ledger", "--redis", &redis.url(), "--ledger", "none"]).succeeded();
    let (old_node, new_node) = (Node::start(&source[..2]), Node::start(&target));
    let (mut old, mut new) = (old_node.wire(), new_node.wire());
    assert_eq!(read_all(&mut new), read_all(&mut old));
    assert_eq!(go_on(&mut new), go_on(&mut old));
    ranknode(&[&["audit"], &target[..]].concat()).succeeded();
}

/// Lua makes the keys and Rust parses them for an import, so the two must agree on every family.
#[test]
fn an_import_puts_each_key_in_the_partition_that_a_call_puts_it_in() {
    let cluster = Cluster::start();
    let url = cluster.url();
    let [source, target] = ["one", "two"].map(|name| ["--redis", &url, "--namespace", name]);
    let node = Node::start(&source);
    fill(&mut node.wire());
    writes::prepare(&mut node.wire());
    grab_once(&mut node.wire());
    let file = node.process.path("backup.jsonl").display().to_string();
    ranknode(&[&["export", &file, "--pause"], &source[..]].concat()).succeeded();
    ranknode(&[&["import", &file], &target[..]].concat()).succeeded();

    let keys_in = |namespace: &str| -> BTreeSet<String> {
        let masters = cluster.servers.iter().filter(|server| server.is_master());
        let keys =
            masters.flat_map(|master| master.run::<Vec<String>>(&format!("KEYS {namespace}:*")));
        // A time zone is copied to every partition, and writers' keys are left out.
        let is_compared =
            |key: &String| !key.contains("ranknode:zone:") && !key.contains("ranknode:writer:");
        keys.filter(is_compared).map(|key| key[namespace.len()..].to_owned()).collect()
    };
    assert_eq!(keys_in("two"), keys_in("one"));
}

#[test]
fn a_damaged_backup_writes_nothing_and_an_import_that_is_cut_short_can_be_run_again() {
    let (redis, _node, mut wire) = one_node();
    fill(&mut wire);
    let backup = ranknode(&["export", "--redis", &redis.url()]).succeeded();
    let target = Redis::start();
    let import = |text: &str| {
        let file = target.process.path("backup.jsonl");
        fs::write(&file, text).unwrap();
        ranknode(&["import", file.to_str().unwrap(), "--redis", &target.url()])
    };
    import("hello").failed_with("not a ranknode backup");
    import("").failed_with("the backup is empty");
    import(backup.split_once('\n').unwrap().1).failed_with("has lost its first line");
    import(&backup.replacen("store_id", "stoer_id", 1)).failed_with("missing field `store_id`");
    import(&backup.replacen(r#""format":3"#, r#""format":4"#, 1)).failed_with("upgrade ranknode");
    import(&backup[..backup.trim_end().rfind('\n').unwrap()]).failed_with("cut short");
    import(&backup.replacen(r#""released","0""#, r#""released","1""#, 1)).failed_with("checksum");
    import(&format!("{}}}}}", &backup[..backup.rfind(r#","sha256""#).unwrap()]))
        .failed_with("checksum");
    assert_eq!(
        target.run::<Vec<String>>("KEYS *:*:*"),
        target.run::<Vec<String>>("KEYS ranknode:writer:*")
    );
    assert!(!target.run::<bool>("HEXISTS ranknode:store importing"));

    let proxy = Proxy::to(&target.address());
    proxy.lose_replies_to("playerInfo:", usize::MAX);
    let mut piped = command_without_settings(program("ranknode"));
    Run::of(piped.args(["import", "--redis", &proxy.address]), &backup).failed_with("line ");
    ranknode(&["--listen", "0", "--http", "0", "--redis", &target.url()])
        .failed_with("import into this store has not finished");

    // As an editor on Windows would save it.
    import(&format!("\u{feff}{}", backup.replace('\n', "\r\n"))).succeeded();
    assert_eq!(read_all(&mut Node::start(&["--redis", &target.url()]).wire()), read_all(&mut wire));
    import(&backup).failed_with("the store has data");
}

#[test]
fn a_backup_under_load_is_of_one_moment() {
    let node = Node::start(&[]);
    let [folder, file, copy] = ["ranknode-data", "backup.jsonl", "copy"]
        .map(|name| node.process.path(name).display().to_string());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            node.cli(&[
                "bench",
                "mix",
                "--size",
                "500",
                "--calls",
                "1000000",
                "--seconds",
                "5",
                "-c",
                "8",
            ])
        });
        wait_until("the load", || {
            node.metric(r#"ranknode_calls_total{method="Grab",code="0"}"#) > 100.0
        });
        ranknode(&["export", &file, "--data-dir", &folder]).succeeded();
        assert_eq!(node.wire().ok("AddPlayerExp", json!([1, 1])), true);
    });
    ranknode(&["import", &file, "--data-dir", &copy]).succeeded();
    assert!(
        ranknode(&["audit", "--data-dir", &copy])
            .succeeded()
            .starts_with("envelopes: 500, goods: 500")
    );
}

/// A backup of a store with one envelope, whose node still runs.
fn back_up_an_envelope(redis: &Redis, sql: &Sql) -> (Node, String) {
    let node = Node::start(&["--redis", &redis.url(), "--ledger", &sql.url]);
    node.wire().ok("CreateEnvelope", json!(["e", 90, 3]));
    let file = redis.process.path("backup.jsonl").display().to_string();
    ranknode(&["export", &file, "--redis", &redis.url(), "--pause"]).succeeded();
    (node, file)
}

#[test]
fn an_imported_store_moves_no_money_until_it_has_met_its_ledger() {
    let (redis, target, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let (_, file) = back_up_an_envelope(&redis, &sql);
    ranknode(&["import", &file, "--redis", &target.url()]).succeeded();
    let plain_node = node_without_ledger(&target.url());
    plain_node.wire().refused("Grab", json!(["ann", "e"]), 8, "not yet checked against its ledger");
    plain_node.wire().ok("SetPlayer", json!([1, "no money moves"]));
    let node = Node::start(&["--redis", &target.url(), "--ledger", &sql.url]);
    node.wire().ok("Grab", json!(["ann", "e"]));
    assert_eq!(sql.rows("SELECT user_id FROM grabs"), ["ann"]);
}

#[test]
fn a_node_that_ran_through_an_import_remakes_that_store_when_redis_is_emptied() {
    let (redis, target, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let (_, file) = back_up_an_envelope(&redis, &sql);
    let plain_node = Node::start(&["--redis", &target.url()]);
    plain_node.wire().refused("ListEvents", json!([]), 5, "there is no ledger");
    ranknode(&["import", &file, "--redis", &target.url()]).succeeded();
    wait_until("the node to have seen that the store now has a ledger", || {
        plain_node.wire().call("ListEvents", json!([]))["errorcode"] == 8
    });
    target.run::<()>("FLUSHALL");
    let stored = |field| target.run::<Option<String>>(&format!("HGET ranknode:store {field}"));
    wait_until("a new record", || stored("id").is_some());
    assert!(stored("ledger").is_some());
    let node = Node::start(&["--redis", &target.url(), "--ledger", &sql.url]);
    wait_until_healed(&mut node.wire());
    assert_eq!(node.wire().ok("GetEnvelope", json!(["e"]))["remaining"], 90);
}

#[test]
fn a_ledger_that_is_ahead_of_a_restored_store_is_refused_until_it_is_accepted() {
    let (redis, target, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let (old_node, file) = back_up_an_envelope(&redis, &sql);
    let flags = ["--redis", &target.url(), "--ledger", &sql.url];
    let run = |words: &[&str]| ranknode(&[words, &flags].concat());
    run(&["import", &file]).succeeded();
    old_node.wire().ok("Grab", json!(["ann", "e"]));
    old_node.wait_until_drained();

    run(&["--listen", "0", "--http", "0"]).failed_with("events after seq 1");
    run(&["replace-ledger"]).succeeded();
    assert_eq!(Node::start(&flags).wire().ok("GetEnvelope", json!(["e"]))["remaining"], 90);
}

#[test]
fn a_mistyped_namespace_is_not_taken_for_an_empty_store() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let (_node, file) = back_up_an_envelope(&redis, &sql);
    let backup = fs::read(&file).unwrap();
    for words in [&["export", &file][..], &["audit"]] {
        ranknode(&[words, &["--redis", &redis.url(), "--namespace", "typo"]].concat())
            .failed_with("there is no store");
    }
    assert_eq!(fs::read(&file).unwrap(), backup);
    assert_eq!(redis.run::<Vec<String>>("KEYS typo:*"), [] as [String; 0]);
}
