//! A funded `Grab` and a priced `Reserve`, beside the same calls without a currency.

use std::time::Instant;

use ranknode_testbed::{Engine, Node, Redis, Sql};
use serde_json::{Value, json};

use crate::rig::Load;
use crate::{callers, figure, median};

const ALONE: Load = Load { connections: 1, depth: 1, calls: 3_000 };
const ONE_AT_A_TIME: Load = Load { connections: 64, depth: 1, calls: 32_000 };
const PIPELINED: Load = Load { connections: 64, depth: 16, calls: 96_000 };

/// Each has default flags.
#[derive(Clone, Copy)]
enum Store {
    Private,
    WithPostgres,
    WithoutLedger,
}

pub fn measure(rounds: usize) {
    println!(
        "\n| store | connections × depth | funded `Grab`/s | plain | ratio | priced `Reserve`/s | plain | ratio |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for (store, name) in [
        (Store::WithPostgres, "shared, with PostgreSQL"),
        (Store::Private, "private"),
        (Store::WithoutLedger, "shared, no ledger"),
    ] {
        for load in [ALONE, ONE_AT_A_TIME, PIPELINED] {
            let cells = ["Grab", "Reserve"].map(|method| {
                let turns: Vec<_> = (0..rounds)
                    .map(|_| [true, false].map(|is_paid| rate(store, load, method, is_paid)))
                    .collect();
                let [paid, plain] =
                    [0, 1].map(|way| median(turns.iter().map(|turn| turn[way]).collect()));
                format!("{} | {} | {:.2}", figure(paid), figure(plain), paid / plain)
            });
            println!("| {name} | {} × {} | {} |", load.connections, load.depth, cells.join(" | "));
        }
    }
}

/// Calls a second on a new store, counted until the ledger has the last. Each call is another user's, which is the
/// most work for the table of balances.
fn rate(store: Store, load: Load, method: &str, is_paid: bool) -> f64 {
    let redis = Redis::with("appendfsync everysec");
    let sql = matches!(store, Store::WithPostgres).then(|| Sql::start(Engine::Postgres));
    let node = match store {
        Store::Private => Node::start(&[]),
        _ => Node::start(&[
            "--redis",
            &redis.url(),
            "--ledger",
            sql.as_ref().map_or("none", |sql| &sql.url),
        ]),
    };
    let drain = || (!matches!(store, Store::WithoutLedger)).then(|| node.wait_until_drained());
    // The plain calls find the same balances and events there, so that both start from a store of one size.
    let (mut wire, users, amount) = (node.wire(), (0..load.calls).map(user), 100 * load.calls);
    wire.pipeline(
        users.chain(["host".into()]).map(|user| ("Credit", json!([user, "coins", amount]))),
    );
    wire.pipeline(match is_paid {
        true => [
            ("SendEnvelope", json!(["e", "host", "coins", amount, load.calls])),
            ("SetStock", json!(["g", amount, { "price": 7, "currency": "coins" }])),
        ],
        false => [
            ("CreateEnvelope", json!(["e", amount, load.calls])),
            ("SetStock", json!(["g", amount])),
        ],
    });
    drain();

    let request = |user: String| -> Value {
        let params = if method == "Grab" {
            json!([user, "e"])
        } else {
            json!(["g", 1, { "user_id": user }])
        };
        json!({ "func_name": method, "params": params })
    };
    let list = |first| {
        (first..load.calls).step_by(load.connections as usize).map(user).map(request).collect()
    };
    let sending =
        callers::send(&node, (0..load.connections).map(list).collect(), load.depth as usize, true);
    let sent = Instant::now();
    drain();
    f64::from(load.calls) / (sending + sent.elapsed()).as_secs_f64()
}

/// Ids that come in no order, as those of real players do.
fn user(number: u32) -> String {
    number.wrapping_mul(2_654_435_761).to_string()
}
