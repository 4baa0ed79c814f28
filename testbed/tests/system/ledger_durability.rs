//! An event leaves Redis only once the ledger will keep it.

use std::fs;

use ranknode_testbed::{Engine, Node, Proxy, Redis, Sql, ranknode, wait_until};
use serde_json::json;

use crate::{assert_refused, node_with, request};

fn keeps_events_through_crashes(engine: Engine) {
    let (redis, mut sql) = (Redis::start(), Sql::start_lazy(engine));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 100]));
    let count_events = |sql: &Sql| sql.rows("SELECT COUNT(*) FROM events").remove(0);
    for sales in 1..=3 {
        wire.ok("Reserve", json!(["g", 1]));
        let events = (sales + 1).to_string();
        wait_until("the commit", || count_events(&sql) == events);
        sql.restart();
        node.wait_until_drained();
        assert_eq!(count_events(&sql), events);
    }
}

#[test]
fn postgres_without_synchronous_commit_loses_no_event_in_a_crash() {
    keeps_events_through_crashes(Engine::Postgres);
}

#[test]
fn mariadb_that_flushes_once_a_second_loses_no_event_in_a_crash() {
    keeps_events_through_crashes(Engine::Mysql);
}

/// MariaDB shows a commit to others just before it flushes it. This holds an event in that moment.
fn node_with_an_event_not_yet_flushed(redis: &Redis, sql: &Sql) -> Node {
    // Either of these would flush the event by chance.
    sql.rows("SET GLOBAL innodb_flush_log_at_timeout = 2700, GLOBAL innodb_stats_auto_recalc = 0");
    let node = node_with(redis, sql, &[]);
    sql.rows("SET GLOBAL innodb_flush_log_at_trx_commit = 0");
    node.wire().ok("SetStock", json!(["g", 5]));
    wait_until("the commit", || sql.rows("SELECT kind FROM events").len() == 1);
    sql.rows("SET GLOBAL innodb_flush_log_at_trx_commit = 1");
    node
}

#[test]
fn a_crash_of_mariadb_takes_back_no_event_that_a_follower_has_read() {
    let (redis, mut sql) = (Redis::start(), Sql::start(Engine::Mysql));
    let node = node_with_an_event_not_yet_flushed(&redis, &sql);
    let page = node.wire().ok("ReadEvents", json!([null, 10]));
    drop(node);
    sql.restart();
    assert_eq!(sql.rows("SELECT event_id FROM events"), [page["events"][0]["event_id"].clone()]);
    assert_eq!(sql.rows("SELECT seq FROM event_details WHERE seq < 1"), [""; 0]);
}

#[test]
fn a_drainer_that_finds_its_events_in_mariadb_trims_them_only_once_they_are_flushed() {
    let (redis, mut sql) = (Redis::start(), Sql::start(Engine::Mysql));
    drop(node_with_an_event_not_yet_flushed(&redis, &sql));
    node_with(&redis, &sql, &[]).wait_until_drained();
    sql.restart();
    assert_eq!(sql.rows("SELECT target_id FROM events"), ["g"]);
}

#[test]
fn events_wait_in_redis_when_the_sqlite_file_or_its_log_is_deleted() {
    for name in ["ledger.db", "ledger.db-wal"] {
        let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
        let node = node_with(&redis, &sql, &[]);
        let mut wire = node.wire();
        fs::remove_file(sql.file().with_file_name(name)).unwrap();
        wire.ok("SetStock", json!(["g", 5]));
        wait_until("the log to say so", || {
            assert_eq!(wire.ok("Status", json!([]))["ledger_backlog"], 1);
            node.process.log().contains(&format!("{name} has been deleted"))
        });
        wire.refused("ReadEvents", json!([null, 1]), 8, "has been deleted");
    }
}

#[test]
fn an_export_fails_rather_than_skip_the_events_of_a_partition_that_is_slow() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    drop(node_with(&redis, &sql, &[]));
    Node::start(&["--redis", &redis.url()]).wire().ok("SetStock", json!(["g", 5]));
    let proxy = Proxy::to(&redis.address());
    let url = format!("redis://{}", proxy.address);
    let export = std::thread::scope(|scope| {
        let export = scope.spawn(|| ranknode(&["export", "--redis", &url]));
        wait_until("the pause", || {
            // An export pauses writes only once a drainer seems to be at work.
            redis.run::<()>("HINCRBY ranknode:store last_seq 1");
            redis.run("HEXISTS ranknode:store paused_until")
        });
        // Every later question about the backlog goes unanswered.
        proxy.lose_replies_to("read_record", usize::MAX);
        export.join().unwrap()
    });
    assert_eq!(export.out, "");
    export.failed_with("Redis");
}

#[test]
fn while_sql_is_down_the_reads_of_a_pipeline_do_not_each_wait_for_it() {
    let (redis, mut sql) = (Redis::start(), Sql::start(Engine::Postgres));
    let node = node_with(&redis, &sql, &[]);
    let (mut wire, mut refused) = (node.wire(), 0);
    sql.kill();
    // A wait for each of these would outlast the one below.
    wire.send(request("ReadEvents", json!([null, 1])).to_string().repeat(100));
    wait_until("every reply", || {
        assert_refused(&wire.reply(), 8, "ledger");
        refused += 1;
        refused == 100
    });
    sql.restart();
    wait_until("the feed", || wire.call("ReadEvents", json!([null, 1]))["errorcode"] == 0);
}
