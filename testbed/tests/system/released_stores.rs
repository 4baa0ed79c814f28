//! What each release stored and answered, which every later one must open and answer alike.

use std::collections::BTreeMap;
use std::fs;

use ranknode_testbed::{Cluster, Engine, Redis, Sql, cli, ranknode};
use serde_json::Value;

use crate::recording::{RETENTION, Recording, assert_answers, assert_lists_everything};
use crate::{job, node_with, node_without_ledger};

const RELEASES: [Recording; 2] = [Recording("format-1"), Recording("format-2")];

#[test]
fn the_snapshots_answer_the_reads_after_an_upgrade() {
    for release in RELEASES {
        let (redis, sql) = release.store();
        job("upgrade", &redis, &sql).succeeded();
        release.assert_answers_the_reads(&["--redis", &redis.url(), "--ledger", &sql.url]);
        assert_lists_everything(&redis, &mut node_with(&redis, &sql, &RETENTION).wire());
    }
}

#[test]
fn the_backups_answer_the_reads_on_one_redis_and_on_a_cluster() {
    let cluster = Cluster::start();
    for release in RELEASES {
        let (redis, backup) = (Redis::start(), release.path("backup.jsonl"));
        for store in
            [&["--redis", &redis.url()][..], &["--redis", &cluster.url(), "--namespace", release.0]]
        {
            let sql = release.ledger(Engine::Sqlite);
            let flags = [store, &["--ledger", &sql.url]].concat();
            ranknode(&[&["import", backup.to_str().unwrap()], &flags[..]].concat()).succeeded();
            release.assert_answers_the_reads(&flags);
        }
        assert_lists_everything(&redis, &mut node_without_ledger(&redis.url()).wire());
    }
}

#[test]
fn the_calls_get_the_recorded_replies() {
    for release in RELEASES {
        let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
        let (node, calls) = (node_with(&redis, &sql, &RETENTION), release.lines_of("calls.jsonl"));
        assert_answers(
            &mut node.wire(),
            &calls,
            &["created_at", "expires_at", "ends_at", "claimed_at"],
        );
    }
}

#[test]
fn the_request_ids_in_the_backups_are_honoured() {
    for release in RELEASES {
        let (redis, sql) = (Redis::start(), release.ledger(Engine::Sqlite));
        // They have expired since the backup was made, so they are given a longer life.
        let mut lines = release.lines_of("backup.jsonl");
        for chunk in lines.iter_mut().filter_map(|line| line.get_mut("chunk")) {
            if chunk["key"].as_str().unwrap().starts_with("ranknode:request:") {
                chunk["expires_at_ms"] = Value::Null;
            }
        }
        let backup = redis.process.path("backup.jsonl");
        fs::write(&backup, lines.iter().map(|line| format!("{line}\n")).collect::<String>())
            .unwrap();
        job(&format!("import {}", backup.display()), &redis, &sql).succeeded();

        let mut retries = release.lines_of("calls.jsonl");
        retries.retain(|exchange| exchange["send"].get("request_id").is_some());
        assert!(retries.len() >= 120);
        assert_answers(&mut node_with(&redis, &sql, &RETENTION).wire(), &retries, &[]);
        release.assert_answers_the_reads(&["--redis", &redis.url(), "--ledger", &sql.url]);
    }
}

#[test]
fn the_ledgers_fill_an_empty_redis() {
    for release in RELEASES {
        let (redis, sql) = (Redis::start(), release.ledger(Engine::Sqlite));
        assert!(matches!(job("recover", &redis, &sql).code, 0 | 3));
        let mut stocks = release.lines_of("reads.jsonl");
        stocks.retain(|exchange| exchange["send"]["func_name"] == "GetStock");
        assert!(!stocks.is_empty());
        assert_answers(&mut node_with(&redis, &sql, &RETENTION).wire(), &stocks, &[]);
    }
}

#[test]
fn every_released_flag_exists() {
    let flags = RELEASES.into_iter().flat_map(|release| {
        let text = fs::read_to_string(release.path("flags.json")).unwrap();
        serde_json::from_str::<BTreeMap<String, Vec<String>>>(&text).unwrap()
    });
    for (command, flags) in flags {
        let words: Vec<_> = command.split(' ').collect();
        // The help does not list each alias on a line of its own, so the parser is asked.
        let is_known = |flag: &str| {
            let words = [&words[1..], &[flag, "--help"]].concat();
            let run = if command.contains("-cli") { cli(&words, "") } else { ranknode(&words) };
            !run.err.contains("unexpected argument")
        };
        assert!(!is_known("--no-such-flag"), "{command}");
        flags.iter().for_each(|flag| assert!(is_known(flag), "{command} has no {flag}"));
    }
}
