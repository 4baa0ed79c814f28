//! An upgrade that is killed at any stage is finished by running it again.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use ranknode_testbed::{
    Cluster, Engine, Process, Proxy, Redis, Sql, command_without_settings, program, ranknode,
    wait_until,
};

use crate::recording::Recording;
use crate::{job, start};

/// The operations that an upgrade sends to Redis, in their order, from the first stage to the last.
const OPERATIONS: [&str; 10] = [
    "inspect",
    "shut_out",
    // Two steps move the entries of format 1, and the third begins on those that came after them.
    "move_journal",
    "move_journal",
    "move_journal",
    "trim",
    "enter_in_list",
    "find_submissions",
    "set_fingerprint",
    "finish",
];

/// The entries that wait in format 1's journal, in both recordings that have one.
const FORMAT_1_ENTRIES: usize = 79;

/// Kills an upgrade once Redis has run `operation`, and before the upgrade has heard so.
fn kill_at(operation: &str, redis: &Redis, sql: &Sql) {
    let proxy = Proxy::to(&redis.address());
    proxy.lose_replies_to(operation, usize::MAX);
    // A batch names its operations, but so does the script itself, which is therefore loaded beforehand.
    job("audit", redis, sql).failed_with("run `ranknode upgrade`");
    let mut upgrade = Process::start(|_| {
        let mut command = command_without_settings(program("ranknode"));
        command.args(["upgrade", "--redis", &proxy.address, "--ledger", &sql.url]);
        command
    });
    // Only a lost reply makes it send the batch again, and by then Redis has run it.
    wait_until(operation, || proxy.losses_left() < usize::MAX - 1);
    upgrade.kill();
}

/// Each run gets one operation further than the one before.
fn survives_a_kill_at_each_operation(engine: Engine) {
    for recording in ["format-1/waiting", "format-2/both-journals"].map(Recording) {
        let (redis, sql) = (recording.redis(), recording.ledger(engine));
        for operation in OPERATIONS {
            kill_at(operation, &redis, &sql);
            let format: u32 = redis.run("HGET ranknode:store format");
            assert_eq!(format == 3, operation != "inspect", "earlier releases are shut out first");
            // A node of format 1 goes on draining, and would commit the later entries before the earlier.
            let waiting: usize = redis.run("XLEN ranknode:journal");
            assert!(
                waiting == 0 || waiting == FORMAT_1_ENTRIES,
                "{waiting} are left at {operation}"
            );
        }
        job("upgrade", &redis, &sql).succeeded();
        recording.assert_answers_the_reads(&["--redis", &redis.url(), "--ledger", &sql.url]);
    }
}

#[test]
fn on_sqlite_it_survives_a_kill_at_each_operation() {
    survives_a_kill_at_each_operation(Engine::Sqlite);
}

#[test]
fn on_mariadb_it_survives_a_kill_at_each_operation() {
    survives_a_kill_at_each_operation(Engine::Mysql);
}

#[test]
fn on_postgres_it_survives_a_kill_at_each_operation() {
    survives_a_kill_at_each_operation(Engine::Postgres);
}

#[test]
fn it_survives_being_cut_off_from_the_ledger_while_it_makes_tables_and_commits_events() {
    let recording = Recording("format-1/waiting");
    for engine in [Engine::Mysql, Engine::Postgres] {
        let (redis, sql) = (recording.redis(), recording.ledger(engine));
        let proxy = Proxy::to(sql.address());
        let cut_off = sql.through(sql.url.replace(sql.address(), &proxy.address));
        for statement in ["events_by_kind", "INSERT INTO heads"] {
            proxy.lose_replies_to(statement, 1);
            let run = job("upgrade", &redis, &cut_off);
            run.failed_with("the ledger failed");
            assert_eq!(proxy.losses_left(), 0, "it failed before {statement}: {run:?}");
        }
        job("upgrade", &redis, &sql).succeeded();
        recording.assert_answers_the_reads(&["--redis", &redis.url(), "--ledger", &sql.url]);
    }
}

fn recorded_cluster() -> (Recording, Cluster) {
    let (recording, cluster) = (Recording("format-2/cluster"), Cluster::start());
    cluster.take_keys_of(&recording.redis());
    (recording, cluster)
}

#[test]
fn on_a_cluster_it_survives_a_kill_at_each_stage() {
    let (recording, cluster) = recorded_cluster();
    let sql = recording.ledger(Engine::Postgres);
    let flags = ["--redis", &cluster.url(), "--ledger", &sql.url];
    let upgrade = [&["upgrade"], &flags[..]].concat();
    start(&flags).failed_with("run `ranknode upgrade`");
    for stage in 1..=6 {
        let mut command = command_without_settings(program("ranknode"));
        let mut child = command.args(&upgrade).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        // The kill before this one may have come too late to stop the upgrade.
        let is_due = |line: String| {
            line.starts_with(&format!("stage {stage} of 6")) || line.contains("already has format")
        };
        assert!(lines.any(is_due), "it failed before stage {stage}");
        child.kill().unwrap();
        child.wait().unwrap();
    }
    ranknode(&upgrade).succeeded();
    recording.assert_answers_the_reads(&flags);
}

#[test]
fn no_node_starts_on_a_cluster_of_which_only_some_partitions_are_upgraded() {
    let (recording, cluster) = recorded_cluster();
    let sql = recording.ledger(Engine::Sqlite);
    let flags = ["--redis", &cluster.url(), "--ledger", &sql.url];
    let first = &cluster.servers[cluster.master_of(0)];
    for key in first.run::<Vec<String>>("KEYS *ranknode:store") {
        first.run::<()>(&format!("HSET {key} format 3"));
    }
    start(&flags).failed_with("run `ranknode upgrade`");
    ranknode(&[&["upgrade"], &flags[..]].concat()).succeeded();
    recording.assert_answers_the_reads(&flags);
}
