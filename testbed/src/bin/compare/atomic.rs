//! What an `Atomic` of two calls costs, beside the same two calls sent together as plain ones.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::direct::SCATTERED;
use crate::rig::{Load, RequestIds, Rig, Setting};
use crate::{callers, figure, median};

/// A name, and the two calls for a random number below `SCATTERED`.
type Pair = (&'static str, fn(i64) -> [(&'static str, Value); 2]);

const CHECK_IN: Pair = ("Reserve and GainExp", |one| {
    [("Reserve", json!([0, 1, { "user_id": one }])), ("GainExp", json!([one, 41]))]
});
const SALES: Pair =
    ("two of Reserve", |one| [("Reserve", json!([0, 1])), ("Reserve", json!([one, 1]))]);
const SCORES: Pair = ("two of SubmitScore", |one| {
    ["a", "b"].map(|board| ("SubmitScore", json!([board, one, one + 1])))
});

/// Here `depth` and `calls` count pairs.
const ALONE: Load = Load { connections: 1, depth: 1, calls: 4_000 };
const ONE_AT_A_TIME: Load = Load { connections: 64, depth: 1, calls: 32_000 };
const PIPELINED: Load = Load { connections: 64, depth: 16, calls: 64_000 };

pub fn measure(rounds: usize) {
    println!("\n| connections × pairs in flight | with | as one, pairs/s | as two | cost |");
    println!("|---|---|--:|--:|--:|");
    for (pair, setting, load) in [
        (CHECK_IN, Setting::ALL, ALONE),
        (CHECK_IN, Setting::ALL, ONE_AT_A_TIME),
        (CHECK_IN, Setting::ALL, PIPELINED),
        (CHECK_IN, Setting::PLAIN, ALONE),
        (CHECK_IN, Setting::PLAIN, ONE_AT_A_TIME),
        (CHECK_IN, Setting::PLAIN, PIPELINED),
        (SALES, Setting::PLAIN, PIPELINED),
        (SCORES, Setting::PLAIN, PIPELINED),
    ] {
        let turns: Vec<_> = (0..rounds)
            .map(|_| [true, false].map(|is_atomic| rate(pair, setting, load, is_atomic)))
            .collect();
        let [as_one, as_two] =
            [0, 1].map(|way| median(turns.iter().map(|turn| turn[way]).collect()));
        println!(
            "| {}, {} × {} | {} | {} | {} | {:.2}× |",
            pair.0,
            load.connections,
            load.depth,
            setting.describe(),
            figure(as_one),
            figure(as_two),
            as_two / as_one
        );
    }
}

/// Pairs a second, on a new Redis.
fn rate(pair: Pair, setting: Setting, load: Load, is_atomic: bool) -> f64 {
    let rig = Rig::start(setting);
    let mut wire = rig.node.wire();
    wire.pipeline(["a", "b"].map(|board| ("CreateBoard", json!([board, { "operator": "sum" }]))));
    wire.pipeline((0..SCATTERED).flat_map(|id| {
        [
            ("SetPlayer", json!([id, "player", { "lv": 2, "exp": id % 100 }])),
            ("SetStock", json!([id, 1_000_000_000])),
        ]
    }));
    let lists = (0..load.connections).map(|connection| requests(pair, load, is_atomic, connection));
    let together = load.depth as usize * if is_atomic { 1 } else { 2 };
    let has_ids = setting.request_ids == RequestIds::Numbered;
    f64::from(load.calls)
        / callers::send(&rig.node, lists.collect(), together, has_ids).as_secs_f64()
}

fn requests((_, calls): Pair, load: Load, is_atomic: bool, connection: u32) -> Vec<Value> {
    let (mut random, mut requests) = (StdRng::seed_from_u64(connection.into()), Vec::new());
    for _ in 0..load.calls / load.connections {
        let two = calls(random.random_range(0..SCATTERED).into());
        let two = two.map(|(method, params)| json!({ "func_name": method, "params": params }));
        match is_atomic {
            true => requests.push(json!({ "func_name": "Atomic", "params": [two] })),
            false => requests.extend(two),
        }
    }
    requests
}
