//! What size costs: huge boards in Redis, and idle connections in a node.

use std::thread;
use std::time::Duration;

use ranknode_testbed::Node;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;

use crate::figure;
use crate::rig::{Rig, Setting};
use crate::throughput::medians;

pub fn boards(rounds: usize) {
    println!(
        "\n| members, 64 × 1 | SubmitScore calls/s | GetAround 10 calls/s | Redis bytes a member |\n|--:|--:|--:|--:|"
    );
    for members in [50_000, 5_000_000] {
        let rig = Rig::start(Setting::Plain);
        let bytes = |field| rig.redis.info(field).parse::<f64>().unwrap();
        let before = bytes("used_memory");
        let turns = rig
            .bench(&format!("{}--size {members} --calls 100000", "submit around ".repeat(rounds)));
        let [submit, around] = [0, 1]
            .map(|first| figure(medians(turns.iter().skip(first).step_by(2)).calls_per_second));
        // The board is gone by now, so the peak stands for it. That includes the batches that filled it.
        let each = (bytes("used_memory_peak") - before) / f64::from(members);
        println!("| {} | {submit} | {around} | {each:.0} |", figure(members.into()));
    }
}

pub fn node_memory() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
    let node = Node::start(&[]);
    thread::sleep(Duration::from_secs(3));
    println!("\n| a node with its private store and ledger | resident MiB |\n|---|--:|");
    println!("| idle | {:.1} |", node.process.resident_mib());
    let connect = |_| {
        let mut wire = node.wire();
        wire.ok("GetPlayer", json!([1]));
        wire
    };
    let _callers: Vec<_> = (0..10_000).map(connect).collect();
    println!(
        "| 10,000 connections, idle after one call each | {:.1} |",
        node.process.resident_mib()
    );
}
