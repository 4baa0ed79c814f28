//! Measures ranknode beside its peers, and prints the tables of docs/performance.md.

#![allow(clippy::unwrap_used, reason = "a measurement that fails must not be reported")]

mod atomic;
mod backup;
mod callers;
mod cases;
mod chart;
mod direct;
mod fairness;
mod footprint;
mod front_ends;
mod instructions;
mod large;
mod ledger;
mod original;
mod postgres;
mod rig;
mod season;
mod throughput;
mod wallets;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

/// Starts its own Redis and node for each table. Peers take turns, and each figure is a median.
#[derive(Parser)]
#[command(name = "scripts/bench")]
struct Args {
    /// [default: all]
    parts: Vec<Part>,

    /// The turns that each peer gets
    #[arg(long, default_value_t = 5)]
    rounds: usize,

    /// A running Go original that has players 1 to 100,000, all of which this changes
    #[arg(long, value_name = "HOST:PORT", requires = "original_redis")]
    original: Option<String>,

    /// The original's Redis, whose persistence this sets to match ours
    #[arg(long, value_name = "URL")]
    original_redis: Option<String>,

    /// Draw the table of every-guarantee in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,

    /// Keep the profile of each row of instructions in this folder, for callgrind_annotate
    #[arg(long, value_name = "FOLDER")]
    profiles: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Sales that wait for the ledger, beside PostgreSQL alone
    Postgres,
    /// Request ids, the ledger and fsync, beside direct scripts
    EveryGuarantee,
    /// Some of those or none, beside direct scripts
    FewerGuarantees,
    /// The instructions that Redis spends on a call, by callgrind
    Instructions,
    /// Players and their ranking, beside the original if it is given
    Players,
    /// A mix of all calls, and Ping
    Mix,
    /// The HTTP API beside TCP
    Http,
    /// Each client library
    Clients,
    /// What a quiet caller waits beside busy ones
    Fairness,
    /// Boards of 50,000 and 5,000,000 members
    Boards,
    /// Carts beside holds
    Carts,
    /// An `Atomic` of two calls beside those two calls
    Atomic,
    /// A funded `Grab` and a priced `Reserve` beside plain ones
    Wallets,
    /// Pages of the lists, and `recover`, at up to 1,000,000 goods and 10,000,000 events
    Large,
    /// `ranknode-cli load` of up to 1,000,000 rows, and the deletion of a good with as many buyers
    Season,
    /// How fast events reach SQLite
    Ledger,
    /// An export of 1,000,000 players beside a busy caller, and its import
    Backup,
    /// Memory in Redis and in a node
    Memory,
}

fn main() {
    let args = Args::parse();
    let original = args
        .original
        .clone()
        .zip(args.original_redis.as_deref())
        .map(|(node, redis)| original::Original::warm_up(node, redis));
    let bench = throughput::Bench { rounds: args.rounds.max(1), original };
    for part in if args.parts.is_empty() { Part::value_variants() } else { &args.parts } {
        match part {
            Part::Postgres => postgres::measure(bench.rounds),
            Part::EveryGuarantee => {
                let rows = bench.table(&cases::EVERY_GUARANTEE);
                args.chart
                    .iter()
                    .for_each(|path| std::fs::write(path, chart::draw(&rows)).unwrap());
            }
            Part::FewerGuarantees => drop(bench.table(&cases::FEWER_GUARANTEES)),
            Part::Instructions => instructions::measure(args.profiles.as_deref()),
            Part::Players => drop(bench.table(&cases::PLAYERS)),
            Part::Mix => drop(bench.table(&cases::WITHOUT_A_PEER)),
            Part::Http => front_ends::http(bench.rounds),
            Part::Clients => front_ends::clients(bench.rounds),
            Part::Fairness => fairness::measure(),
            Part::Boards => footprint::boards(bench.rounds),
            Part::Carts => drop(bench.table(&cases::CARTS)),
            Part::Atomic => atomic::measure(bench.rounds),
            Part::Wallets => wallets::measure(bench.rounds),
            Part::Large => large::measure(),
            Part::Season => season::measure(),
            Part::Ledger => ledger::measure(bench.rounds),
            Part::Backup => backup::measure(),
            Part::Memory => {
                footprint::redis_memory();
                footprint::node_memory();
            }
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Rounds to three significant digits, which is more than two runs agree on, and groups them.
fn figure(value: f64) -> String {
    let step = 10_f64.powf(value.log10().floor() - 2.0).max(1.0);
    let digits = format!("{:.0}", (value / step).round() * step);
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
