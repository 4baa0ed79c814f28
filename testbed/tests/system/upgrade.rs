//! `ranknode upgrade`, on what the releases stored.

use std::collections::BTreeMap;
use std::fs;

use ranknode_testbed::{Engine, Node, Redis, Sql, http_get, ranknode, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::recording::{RETENTION, Recording, assert_answers, assert_lists_everything};
use crate::{assert_refused, job, node_with, start};

const FORMAT_1: Recording = Recording("format-1/waiting");
const FORMAT_2: Recording = Recording("format-2/waiting");

/// The value of each key, save those in which a writer notes its last batch.
fn contents(redis: &Redis) -> BTreeMap<Vec<u8>, Vec<u8>> {
    let dump = |key: Vec<u8>| (key.clone(), redis.query(redis::cmd("DUMP").arg(key)).unwrap());
    let keys: Vec<Vec<u8>> = redis.run("KEYS *");
    keys.into_iter().filter(|key| !key.starts_with(b"ranknode:writer:")).map(dump).collect()
}

fn tables(sql: &Sql) -> [Vec<String>; 2] {
    ["SELECT version FROM _sqlx_migrations", "SELECT * FROM ledger"].map(|select| sql.rows(select))
}

#[track_caller]
fn assert_upgrades(recording: Recording, redis: &Redis, sql: &Sql) {
    let run = job("upgrade", redis, sql);
    assert!(run.code == 0 && run.err.ends_with("the store now has format 3\n"), "{run:?}");
    assert_eq!(redis.run::<i64>("XLEN ranknode:journal-2"), 0);
    recording.assert_answers_the_reads(&["--redis", &redis.url(), "--ledger", &sql.url]);
}

#[test]
fn a_node_or_a_job_on_an_older_shared_store_names_the_upgrade_and_changes_nothing() {
    for recording in [FORMAT_1, FORMAT_2] {
        let (redis, sql) = recording.store();
        let everything = || {
            let mut keys: Vec<String> = redis.run("KEYS *");
            keys.sort();
            let dump = |key| redis.query::<Vec<u8>>(redis::cmd("DUMP").arg(key)).unwrap();
            let values: Vec<_> = keys.iter().map(dump).collect();
            (keys, values, redis.run::<Vec<redis::Value>>("FUNCTION LIST"), tables(&sql))
        };
        let before = everything();
        let import = format!("import {}", Recording("format-1").path("backup.jsonl").display());
        start(&["--redis", &redis.url()]).failed_with("run `ranknode upgrade`");
        start(&["--redis", &redis.url(), "--ledger", &sql.url])
            .failed_with("run `ranknode upgrade`");
        for words in ["audit", "export", "recover", "replace-ledger", &import] {
            job(words, &redis, &sql).failed_with("run `ranknode upgrade`");
        }
        assert!(everything() == before);
    }
}

#[test]
fn waiting_events_request_ids_and_cursors_outlast_it() {
    for recording in [FORMAT_1, FORMAT_2, Recording("format-2/both-journals")] {
        let (redis, sql) = recording.store();
        assert_upgrades(recording, &redis, &sql);
        assert!(job("upgrade", &redis, &sql).err.ends_with("the store already has format 3\n"));
    }
}

#[test]
fn a_retry_of_a_score_is_still_compared_with_its_first_try() {
    let (redis, sql) = FORMAT_1.store();
    job("upgrade", &redis, &sql).succeeded();
    let node = node_with(&redis, &sql, &[]);
    let retry = |id: &str, member: &str, options: Value| {
        let params = json!(["best", member, 5, options]);
        node.wire()
            .exchange(&json!({ "func_name": "SubmitScore", "params": params, "request_id": id }))
    };
    let reordered = json!({ "metadata": { "hero": "mage", "level": 3 } });
    assert_eq!(retry("score-1", "ann", reordered)["replayed"], true);
    assert_refused(&retry("score-1", "ann", json!({ "metadata": 1 })), 5, "other parameters");
    assert_refused(&retry("score-2", "bob", json!({})), 5, "other parameters");
    let keys: Vec<String> = redis.run("KEYS ranknode:request:*");
    assert!(keys.iter().all(|key| redis.run::<i64>(&format!("TTL {key}")) > 0));
}

#[test]
fn a_merged_fork_keeps_every_event_and_its_totals() {
    let recording = Recording("format-2/fork-merged");
    for engine in [Engine::Sqlite, Engine::Mysql, Engine::Postgres] {
        let (redis, sql) = (recording.redis(), recording.ledger(engine));
        assert_upgrades(recording, &redis, &sql);
        let before = job("audit", &redis, &sql).out.lines().count();
        sql.rows("UPDATE events SET amount = amount + 1 WHERE kind = 'grabbed'");
        assert!(job("audit", &redis, &sql).out.lines().count() > before, "a merge excuses nothing");
    }
}

#[test]
fn a_redis_that_is_only_behind_is_upgraded_and_then_healed() {
    let recording = Recording("format-2/behind");
    let (redis, sql) = recording.store();
    assert_upgrades(recording, &redis, &sql);
}

#[test]
fn a_store_that_needs_a_merge_is_refused_and_left_to_the_earlier_release() {
    let (unmerged, waiting) =
        (Recording("format-2/fork-unmerged"), Recording("format-2/fork-waiting"));
    for (recording, engine, change) in [
        (unmerged, Engine::Sqlite, "PING"),
        (unmerged, Engine::Mysql, "HDEL ranknode:store missing"),
        (waiting, Engine::Postgres, "PING"),
        (FORMAT_1, Engine::Sqlite, "HSET ranknode:store emptied_at 1"),
    ] {
        let (redis, sql) = (recording.redis(), recording.ledger(engine));
        redis.run::<()>(change);
        let before = (contents(&redis), tables(&sql));
        job("upgrade", &redis, &sql).failed_with("run the earlier release's `ranknode recover`");
        assert_eq!((contents(&redis), tables(&sql)), before);
    }
}

#[test]
fn the_earlier_release_is_let_back_in_if_it_forked_just_before_it_was_shut_out() {
    let (redis, sql) = Recording("format-2/fork-waiting").store();
    let before = contents(&redis);
    redis.run::<()>("HSET ranknode:store format 3 upgrading_from 2");
    job("upgrade", &redis, &sql).failed_with("run the earlier release's `ranknode recover`");
    assert_eq!(contents(&redis), before);
}

#[test]
fn it_does_without_the_ledger_only_when_told_to() {
    let ((redis, sql), other) = (FORMAT_1.store(), Sql::start(Engine::Sqlite));
    let (url, before) = (redis.url(), contents(&redis));
    ranknode(&["upgrade", "--redis", &url]).failed_with("give its --ledger");
    job("upgrade", &redis, &other).failed_with("give --ledger none");
    redis.run::<()>("HSET ranknode:store last_seq 999");
    job("upgrade", &redis, &sql).failed_with("the ledger has gone back");
    redis.run::<()>("HSET ranknode:store last_seq 8");
    assert_eq!(contents(&redis), before);

    ranknode(&["upgrade", "--redis", &url, "--ledger", "none"]).succeeded();
    job("audit", &redis, &sql).failed_with("tables of an earlier release: run `ranknode upgrade`");
    job("recover --dry-run", &redis, &sql).failed_with("leave out --dry-run");
    FORMAT_1.assert_answers_the_reads(&["--redis", &url, "--ledger", &sql.url]);
}

#[test]
fn a_private_store_upgrades_itself() {
    for recording in [FORMAT_1, FORMAT_2] {
        let mut node = Node::start(&RETENTION);
        node.process.end_with(Signal::TERM);
        let folder = node.process.path("ranknode-data");
        let base = fs::read_dir(folder.join("appendonlydir")).unwrap().flatten();
        for file in base.map(|entry| entry.path()) {
            match file.extension().unwrap().to_str() {
                Some("rdb") => drop(fs::copy(recording.path("dump.rdb"), file).unwrap()),
                Some("aof") => fs::write(file, "").unwrap(),
                _ => {}
            }
        }
        fs::copy(recording.path("ledger.db"), folder.join("ledger.db")).unwrap();
        node.restart();
        assert_eq!(node.wire().ok("Status", json!([]))["store"]["format"], 3);
        assert_answers(&mut node.wire(), &recording.lines_of("reads.jsonl"), &[]);
    }
}

#[test]
fn on_a_store_that_is_up_to_date_it_lists_the_goods_that_another_program_made() {
    let (redis, sql) = FORMAT_1.store();
    job("upgrade", &redis, &sql).succeeded();
    let node = node_with(&redis, &sql, &[]);
    redis.run::<()>("HSET goods:recipe total 5 released 0");
    job("upgrade", &redis, &sql).succeeded();
    assert_lists_everything(&redis, &mut node.wire());
}

#[test]
fn a_node_makes_no_writes_while_its_redis_is_back_at_a_time_before_the_upgrade() {
    let (mut redis, sql) = FORMAT_1.store();
    let before = redis.snapshot();
    job("upgrade", &redis, &sql).succeeded();
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    assert_eq!(wire.ok("Reserve", json!(["new", 7])), 7);
    node.wait_until_drained();
    redis.restore(Some(&before));
    wait_until("the check", || http_get(&node.http, "/check").unwrap().1.contains("format 1"));
    wire.refused("AddPlayerExp", json!([1, 1]), 8, "run `ranknode upgrade`");
    job("upgrade", &redis, &sql).succeeded();
    let sale = wire.retry(&crate::request("Reserve", json!(["new", 1])));
    assert_eq!(sale["data"][0], 0, "{sale}");
    job("audit", &redis, &sql).succeeded();
}
