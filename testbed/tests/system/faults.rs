//! Short runs of the fault suite, in which every kind of fault comes once.

use std::process::Command;

use ranknode_testbed::{PATIENCE, Run};

fn suite(flags: &str) -> Run {
    let mut suite = Command::new(env!("CARGO_BIN_EXE_faults"));
    suite.args(["--seed", "1", "--calls", "1", "--movements", "5000"]).args(flags.split(' '));
    Run::within(25 * PATIENCE, &mut suite, "")
}

/// A run with Redis keeping what it acknowledged, and one with it going back in time.
fn survives(topology: &str) {
    let report = suite(&format!("--topology {topology} --faults 18 --rollbacks 1")).succeeded();
    assert_eq!(report.matches("; 0 problems\n").count(), 2, "{report}");
}

#[test]
fn the_suite_catches_an_async_ledger_losing_movements_and_a_fault_that_never_happened() {
    let run = suite("--topology single --faults 0 --rollbacks 6 --async-ledger");
    assert!(run.code == 1 && run.out.contains("the ledger has -1 of"), "{run:?}");
    let run = suite("--topology single --faults 1 --rollbacks 0");
    assert!(run.code == 1 && run.out.contains("never happened"), "{run:?}");
}

#[test]
fn nothing_is_lost_or_doubled_on_one_redis() {
    survives("single");
}

#[test]
fn nothing_is_lost_or_doubled_behind_an_endpoint_that_moves() {
    survives("endpoint");
}

#[test]
fn nothing_is_lost_or_doubled_on_sentinel() {
    survives("sentinel");
}

#[test]
fn nothing_is_lost_or_doubled_on_a_cluster() {
    survives("cluster");
}
