//! How long a caller that makes one `Reserve` at a time waits beside callers that ask for much.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use ranknode_testbed::{Wire, ranknode};
use serde_json::{Value, json};

use crate::median;
use crate::rig::{Rig, Setting};

const MEASURED_TIME: Duration = Duration::from_secs(4);

/// The calls that a heavy caller has in flight.
const DEPTH: usize = 32;

pub fn measure() {
    println!("\n| beside | p50 / p99 / longest ms | one of the others' calls, ms |\n|---|--:|--:|");
    row("nobody", |_| (), |_, _| None);
    row("64 × 128 SubmitScores, by their median", |_| (), flood_with_scores);
    row("pages of 10,000 rows with metadata", fill_board, |rig, is_over| {
        repeat(rig, is_over, "GetRange", |number| json!(["b", number % 2, 10_000]))
    });
    row("BanMember on a board of 1,000 periods", fill_periods, |rig, is_over| {
        repeat(rig, is_over, "BanMember", |number| json!(["b", "m", number % 2 == 0]))
    });
    row(
        "new envelopes of 100,000 shares",
        |_| (),
        |rig, is_over| {
            repeat(rig, is_over, "CreateEnvelope", |number| json!([number, 10_000_000, 100_000]))
        },
    );
    row("`audit` of 100,000 shares and 100,000 holds", fill_for_audit, |rig, is_over| {
        while !is_over.load(Relaxed) {
            ranknode(&["audit", "--redis", &rig.redis.url()]).succeeded();
        }
        None
    });
    row("BanUser over 10,000 boards", fill_boards, |rig, is_over| {
        repeat(rig, is_over, "BanUser", |number| json!(["m", number % 2 == 0]))
    });
    beside_an_erasure();
}

/// It is timed from its first call to its last, with a ledger.
fn beside_an_erasure() {
    let rig = Rig::start(Setting::IDS_AND_LEDGER);
    let mut wire = rig.node.wire();
    fill_for_erasure(&mut wire);
    rig.node.wait_until_drained();
    let (waits, theirs) = thread::scope(|scope| {
        let erasure = scope.spawn(|| {
            let mut wire = rig.node.wire();
            millis_of(|| while wire.ok("EraseUser", json!(["m"]))["done"] == false {})
        });
        (waits_while(&mut wire, || !erasure.is_finished()), erasure.join().unwrap())
    });
    print_row("a whole erasure, of 50,000 orders among 1,000,000 keys", waits, Some(theirs));
}

/// `disturb` runs until its flag is set, and returns the milliseconds of one of its calls.
fn row(name: &str, fill: fn(&mut Wire), disturb: fn(&Rig, &AtomicBool) -> Option<f64>) {
    let (rig, is_over) = (Rig::start(Setting::PLAIN), AtomicBool::new(false));
    let mut wire = rig.node.wire();
    wire.ok("SetStock", json!(["quiet", 1_000_000_000]));
    fill(&mut wire);
    let (waits, theirs) = thread::scope(|scope| {
        let others = scope.spawn(|| disturb(&rig, &is_over));
        thread::sleep(Duration::from_secs(1));
        let started = Instant::now();
        let waits = waits_while(&mut wire, || started.elapsed() < MEASURED_TIME);
        is_over.store(true, Relaxed);
        (waits, others.join().unwrap())
    });
    print_row(name, waits, theirs);
}

pub fn waits_while(wire: &mut Wire, goes_on: impl Fn() -> bool) -> Vec<f64> {
    let wait = || millis_of(|| assert_eq!(wire.ok("Reserve", json!(["quiet", 1])), 1));
    std::iter::repeat_with(wait).take_while(|_| goes_on()).collect()
}

fn print_row(name: &str, mut waits: Vec<f64>, theirs: Option<f64>) {
    waits.sort_by(f64::total_cmp);
    let [p50, p99, longest] = [50, 99, 100].map(|percent| waits[(waits.len() - 1) * percent / 100]);
    let theirs = theirs.map(|millis| format!("{millis:.1}")).unwrap_or_default();
    println!("| {name} | {p50:.1} / {p99:.1} / {longest:.1} | {theirs} |");
}

pub fn millis_of(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1_000.0
}

fn flood_with_scores(rig: &Rig, _: &AtomicBool) -> Option<f64> {
    let seconds = MEASURED_TIME.as_secs() + 1;
    let words = format!("submit --size 10000 --depth 128 --calls 100000000 --seconds {seconds}");
    Some(rig.bench(&words)[0].p50_ms)
}

/// Keeps one connection's pipeline full. Returns what one such call takes alone.
fn repeat(
    rig: &Rig,
    is_over: &AtomicBool,
    method: &str,
    params: fn(usize) -> Value,
) -> Option<f64> {
    let (mut wire, mut numbers) = (rig.node.wire(), 0..);
    let mut send = |wire: &mut Wire| {
        let request = json!({ "func_name": method, "params": params(numbers.next().unwrap()) });
        wire.send(request.to_string());
    };
    // Parsing a large reply would take the processor from the node.
    let receive = |wire: &mut Wire| assert!(wire.line().ends_with("\"errorcode\":0}\n"));
    (0..DEPTH).for_each(|_| send(&mut wire));
    while !is_over.load(Relaxed) {
        receive(&mut wire);
        send(&mut wire);
    }
    (0..DEPTH).for_each(|_| receive(&mut wire));
    let alone = (0..5).map(|_| {
        millis_of(|| {
            send(&mut wire);
            receive(&mut wire);
        })
    });
    Some(median(alone.collect()))
}

fn fill_board(wire: &mut Wire) {
    wire.ok("CreateBoard", json!(["b"]));
    let options = json!({ "metadata": { "name": "a player's name", "guild": "a guild's name", "avatar": 17 } });
    wire.pipeline((0..10_001).map(|member| ("SubmitScore", json!(["b", member, member, options]))));
}

fn fill_periods(wire: &mut Wire) {
    wire.ok("CreateBoard", json!(["b", { "period": "daily", "keep": 1_000 }]));
    let at =
        |days_ago: i64| (Timestamp::now() - SignedDuration::from_hours(24 * days_ago)).to_string();
    wire.pipeline((0..1_000).map(|day| ("SubmitScore", json!(["b", "m", 1, { "at": at(day) }]))));
}

fn fill_for_audit(wire: &mut Wire) {
    wire.ok("CreateEnvelope", json!(["e", 10_000_000, 100_000]));
    wire.ok("SetStock", json!(["g", 100_000]));
    wire.pipeline((0..50_000).map(|user| ("Grab", json!([user, "e"]))));
    wire.pipeline((0..100_000).map(|hold| ("Hold", json!(["g", hold, 1]))));
}

fn fill_boards(wire: &mut Wire) {
    wire.pipeline((0..10_000).map(|board| ("CreateBoard", json!([board]))));
    wire.pipeline((0..10_000).map(|board| {
        ("SubmitScore", json!([board, if board % 100 == 0 { "m" } else { "other" }, 1]))
    }));
}

/// The user is also on a hundred boards, and the last to grab from an envelope of the largest size.
fn fill_for_erasure(wire: &mut Wire) {
    let user = |is_erased, number: u32| if is_erased { json!("m") } else { json!(number) };
    fill_boards(wire);
    wire.pipeline((0..10_000).step_by(200).map(|board| ("FinalizeBoard", json!([board]))));
    wire.pipeline([
        ("SetStock", json!(["quiet", 1_000_000_000])),
        ("CreateEnvelope", json!(["e", 10_000_000, 100_000])),
    ]);
    wire.pipeline(
        (1..=100_000).map(|number| ("Grab", json!([user(number == 100_000, number), "e"]))),
    );
    for first in (0..1_000_000).step_by(100_000) {
        wire.pipeline((first..first + 100_000).map(|order| {
            (
                "Reserve",
                json!(["quiet", 1, { "user_id": user(order % 20 == 0, order), "order_id": order }]),
            )
        }));
    }
}
