//! What a node does with the format, the tables, the events and the keys of a later release.

use ranknode_testbed::{Engine, Redis, Sql, http_get, ranknode, wait_until};
use serde_json::json;

use crate::{job, node_with, one_node, start};

#[test]
fn a_node_stops_writing_and_fails_its_check_when_a_later_release_upgrades_the_store() {
    let (redis, node, mut wire) = one_node();
    redis.run::<()>("HSET ranknode:store format 4");
    wire.refused("AddPlayerExp", json!([1, 1]), 8, "upgrade ranknode");
    assert_eq!(http_get(&node.http, "/check").unwrap().0, 503);
    start(&["--redis", &redis.url()]).failed_with("format 4");
    ranknode(&["upgrade", "--redis", &redis.url()]).failed_with("format 4");
}

#[test]
fn a_running_node_goes_on_when_the_ledger_gets_later_tables() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    sql.rows(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
         VALUES (999, 'later', TRUE, X'', 0)",
    );
    node.wire().ok("SetStock", json!(["g", 5]));
    node.wait_until_drained();
    assert_eq!(sql.rows("SELECT total FROM goods"), ["5"]);
    start(&["--redis", &redis.url(), "--ledger", &sql.url]).failed_with("upgrade ranknode");
}

#[test]
fn a_drainer_waits_at_a_kind_or_a_table_that_it_does_not_know() {
    for (data, unknown) in [
        ("{at=1,events={{'gifted','g','','',1}}}", "gifted"),
        ("{at=1,events={{'stock_set','g','','',1},{'traded',{7}}}}", "traded"),
        ("{at=1,events={{'stock_set','g','','',1}},gifts={{1}}}", "gifts"),
    ] {
        let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
        let node = node_with(&redis, &sql, &["--async-ledger"]);
        redis.run::<String>(&format!(
            "EVAL return(redis.call('XADD',KEYS[1],'*','batch','b','count',1,'data',cmsgpack.pack({data}))) \
             1 ranknode:journal-2"
        ));
        node.wire().ok("SetStock", json!(["g", 5]));
        wait_until("the advice", || node.process.log().contains("upgrade this node"));
        let log = node.process.log();
        assert!(log.contains(unknown) && !log.contains("damaged"), "{log}");
        assert_eq!(redis.run::<i64>("XLEN ranknode:journal-2"), 2);
        assert_eq!(sql.rows("SELECT COUNT(*) FROM events"), ["0"]);
    }
}

#[test]
fn healing_passes_over_no_event_of_an_unknown_kind() {
    let (redis, empty, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    node.wire().pipeline([("SetStock", json!(["g", 5])), ("Reserve", json!(["g", 1]))]);
    node.wait_until_drained();
    drop(node);
    sql.rows("UPDATE events SET kind = 'gifted' WHERE seq = 2");
    job("recover", &empty, &sql).failed_with("upgrade this node");
    node_with(&empty, &sql, &[]).wire().refused("Reserve", json!(["g", 1]), 8, "being healed");
}

#[test]
fn no_backup_leaves_out_a_family_of_keys_that_this_release_does_not_know() {
    let ((redis, _node, _wire), target) = (one_node(), Redis::start());
    let backup = ranknode(&["export", "--redis", &redis.url()]).succeeded();
    let file = redis.process.path("backup.jsonl").display().to_string();
    std::fs::write(&file, backup.replace("playerInfo:", "ranknode:gift:")).unwrap();
    ranknode(&["import", &file, "--redis", &target.url()]).failed_with("upgrade ranknode");
    redis.run::<()>("SET ranknode:gift:1 sword");
    ranknode(&["export", "--redis", &redis.url()]).failed_with("ranknode:gift:1");
}
