//! What it costs to load a large board, and to delete a good that very many have bought.

use std::cmp::Reverse;
use std::process::Command;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use ranknode_testbed::{Node, Process, Redis, program, wait_until};
use serde_json::json;

use crate::fairness::{millis_of, waits_while};
use crate::rig::{Rig, Setting};

const BUYERS: usize = 1_000_000;

/// Long enough for every order to be there at the deletion.
const RETENTION_SECONDS: u64 = 90;

/// The calls of one pipeline.
const CHUNK: usize = 100_000;

pub fn measure() {
    println!(
        "\n| rows | seconds | the CLI's most MiB | Redis's MiB | another caller's longest wait, ms |"
    );
    println!("|--:|--:|--:|--:|--:|");
    [100_000, 1_000_000].into_iter().for_each(load);
    delete();
}

fn longest(waits: Vec<f64>) -> f64 {
    waits.into_iter().fold(0.0, f64::max)
}

/// A thousand scores and 3,600 times, so that many rows tie in the score, and some in both.
fn row(number: usize) -> (Reverse<usize>, usize, usize) {
    (Reverse(number * 7_919 % 1_000), number * 104_729 % 1_000_003 % 3_600, number)
}

fn load(count: usize) {
    let rig = Rig::start(Setting::ALL);
    let (mut wire, file) = (rig.node.wire(), rig.node.process.path("scores.csv"));
    wire.pipeline([("SetStock", json!(["quiet", 1_000_000_000])), ("CreateBoard", json!(["b"]))]);
    let line = |(Reverse(score), second, number): (Reverse<usize>, usize, usize)| {
        format!("player-{number},{score},2026-03-01T08:{:02}:{:02}Z\n", second / 60, second % 60)
    };
    std::fs::write(
        &file,
        "member,score,at\n".to_owned() + &String::from_iter((0..count).map(row).map(line)),
    )
    .unwrap();

    let started = Instant::now();
    let cli = Process::start(|_| {
        let mut command = Command::new(program("ranknode-cli"));
        command.args(["--addr", &rig.node.address, "load", "b"]).arg(&file);
        command
    });
    let (waits, most) = scope(|scope| {
        let watcher = scope.spawn(|| {
            let mut most = 0.0_f64;
            // A process that has ended has no memory.
            while let resident @ 0.1.. = cli.resident_mib() {
                most = most.max(resident);
                sleep(Duration::from_millis(20));
            }
            most
        });
        (waits_while(&mut wire, || !watcher.is_finished()), watcher.join().unwrap())
    });
    let seconds = started.elapsed().as_secs_f64();

    let mut expected = Vec::from_iter((0..count).map(row));
    expected.sort_unstable();
    for (page, rows) in expected.chunks(10_000).enumerate() {
        let found = wire.ok("GetRange", json!(["b", page * 10_000, 10_000]));
        let members = found["entries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["member"].as_str().unwrap());
        assert!(members.eq(rows.iter().map(|row| format!("player-{}", row.2))), "{}", cli.log());
    }
    let in_redis = rig.redis.info("used_memory").parse::<f64>().unwrap() / f64::from(1 << 20);
    println!("| {count} | {seconds:.1} | {most:.0} | {in_redis:.0} | {:.1} |", longest(waits));
}

/// Each buyer has an order.
fn delete() {
    let redis = Redis::start();
    let node =
        Node::start(&["--redis", &redis.url(), "--retention", &format!("{RETENTION_SECONDS}s")]);
    let mut wire = node.wire();
    wire.pipeline(["quiet", "retired"].map(|good| ("SetStock", json!([good, 1_000_000_000]))));
    for first in (0..BUYERS).step_by(CHUNK) {
        let order =
            |user| ("Reserve", json!(["retired", 1, { "user_id": user, "order_id": user }]));
        wire.pipeline((first..first + CHUNK).map(order));
    }
    let key_count = || redis.run::<usize>("DBSIZE");
    assert!(key_count() > BUYERS && redis.run::<usize>("HLEN ranknode:buyers:retired") == BUYERS);
    let (waits, millis) = scope(|scope| {
        let deletion = scope.spawn(|| {
            let millis =
                millis_of(|| assert_eq!(node.wire().ok("DeleteStock", json!(["retired"])), true));
            sleep(Duration::from_secs(RETENTION_SECONDS));
            millis
        });
        (waits_while(&mut wire, || !deletion.is_finished()), deletion.join().unwrap())
    });
    wait_until("its keys to leave", || redis.run::<Vec<String>>("KEYS *retired*").is_empty());
    println!(
        "\nDeleteStock of a good with {BUYERS} buyers: {millis:.1} ms. Another caller's longest wait until its orders had \
         expired: {:.1} ms. None of its keys is left.",
        longest(waits)
    );
}
