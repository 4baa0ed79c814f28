//! How fast events reach SQLite, and how soon an event can be read.

use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::rig::{Rig, Setting, bench};
use crate::{figure, median};

pub fn measure(rounds: usize) {
    println!("\n| SQLite ledger | |\n|---|--:|");
    for (name, words) in [
        ("grabs", "grab --calls 500000"),
        ("the mix, over 10,000 goods and envelopes", "mix --calls 500000"),
    ] {
        let rate = median((0..rounds).map(|_| drain_rate(words)).collect());
        println!("| a backlog of {name}: events/s | {} |", figure(rate));
    }
    for (name, words) in [
        ("Reserve of one good", "reserve"),
        ("Reserve over 10,000 goods", "reserve --goods 10000"),
        ("the mix", "mix"),
    ] {
        let rate = figure(sustained_rate(words));
        println!("| {name}, with every guarantee on: sustained calls/s | {rate} |");
    }
    let delays = (0..rounds).map(|_| longest_delay());
    println!(
        "| at 20,000 grabs a second: the longest that an event took to be read, in ms | {:.0} |",
        delays.fold(0.0, f64::max)
    );
}

/// Returns the events a second that reach the ledger, timed from the start of the node that drains them.
fn drain_rate(words: &str) -> f64 {
    let mut rig = Rig::start(Setting::IDS_AND_LEDGER);
    let sql = rig.sql.as_ref().unwrap();
    sql.rows("CREATE TRIGGER wait BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'wait'); END");
    bench(&rig.node.address, words);
    let backlog = rig.node.metric("ranknode_ledger_backlog");
    rig.node.process.kill();
    sql.rows("DROP TRIGGER wait");
    let started = Instant::now();
    rig.node.restart();
    rig.node.wait_until_drained();
    let rate = backlog / started.elapsed().as_secs_f64();
    assert_eq!(sql.rows("SELECT COUNT(*) FROM events"), [backlog.to_string()]);
    rate
}

/// Returns the highest steady rate that a node serves for 8 s, and after which the ledger is within half a
/// second. The search starts from the rate at which a burst is served and drained.
fn sustained_rate(words: &str) -> f64 {
    const BURST: f64 = 200_000.0;
    let serve_and_drain = |flags: String| {
        let rig = Rig::start(Setting::ALL);
        let served = rig.bench(&format!("{words} {flags}")).remove(0).calls_per_second;
        let ended = Instant::now();
        rig.node.wait_until_drained();
        (served, ended.elapsed().as_secs_f64())
    };
    let (served, drain_seconds) = serve_and_drain(format!("--depth 32 --calls {BURST}"));
    let burst_rate = BURST / (BURST / served + drain_seconds);
    let mut rates = std::iter::successors(Some(burst_rate), |rate| Some(rate * 0.85));
    let is_sustained = |rate: &f64| {
        let (served, drain_seconds) =
            serve_and_drain(format!("--rate {rate:.0} --calls {:.0}", 8.0 * rate));
        served > 0.97 * rate && drain_seconds < 0.5
    };
    rates.find(is_sustained).unwrap()
}

/// Returns the most milliseconds between an event's time in Redis and its arrival at a follower,
/// over 10 s of load.
fn longest_delay() -> f64 {
    let rig = Rig::start(Setting::IDS_AND_LEDGER);
    let (mut wire, mut cursor, mut grabs, mut longest) = (rig.node.wire(), Value::Null, 0, 0);
    thread::scope(|scope| {
        let load = scope.spawn(|| rig.bench("grab --rate 20000 --calls 200000"));
        while grabs < 200_000 {
            let mut page = wire.ok("ReadEvents", json!([cursor, 2_000]));
            let (events, now) = (page["events"].as_array().unwrap(), Timestamp::now());
            for event in events.iter().filter(|event| event["kind"] == "grabbed") {
                let at: Timestamp = event["at"].as_str().unwrap().parse().unwrap();
                (grabs, longest) =
                    (grabs + 1, longest.max(now.as_millisecond() - at.as_millisecond()));
            }
            if events.is_empty() {
                thread::sleep(Duration::from_millis(20));
            }
            cursor = page["next"].take();
        }
        assert!(
            load.join().unwrap()[0].calls_per_second > 19_500.0,
            "the load fell short of its rate"
        );
    });
    longest as f64
}
