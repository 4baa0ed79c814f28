//! The fault suite: concurrent callers make every kind of write through three nodes while things break,
//! and then what they were told is checked against the store and the ledger.

#![allow(clippy::unwrap_used, reason = "a panic is how the suite fails")]

mod board_writes;
mod caller;
mod check;
mod damage;
mod fault;
mod history;
mod money;
mod rig;
mod rollbacks;
mod schedule;
mod stock_writes;
mod writes;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use ranknode_testbed::{Engine, wait_until};
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use caller::Shared;
use fault::Fault;
use rig::{Rig, Topology};
use schedule::Schedule;

const CALLERS: usize = 48;

/// Checks that no write is lost or doubled through crashes, lost replies, damaged keys and failovers.
#[derive(Parser)]
struct Args {
    /// Picks the calls and the faults, though not how they interleave [default: at random]
    #[arg(long)]
    seed: Option<u64>,

    /// The least number of writes on each topology
    #[arg(long, default_value_t = 260_000)]
    calls: u64,

    /// The least number of faults on each topology. The run fails unless every kind has come. 0 skips it
    #[arg(long, default_value_t = 70)]
    faults: usize,

    /// Inject only this kind of fault, to hunt for a rare failure. It may be given many times [default: all]
    #[arg(long, value_name = "FAULT")]
    only: Vec<Fault>,

    /// The least number of times that Redis goes back on each topology, in a run of its own. 0 skips that run
    #[arg(long, default_value_t = 51)]
    rollbacks: usize,

    /// The least number of acknowledged movements in that run
    #[arg(long, default_value_t = 255_000)]
    movements: usize,

    /// Give the nodes this flag, which the suite must then catch losing movements
    #[arg(long)]
    async_ledger: bool,

    /// [default: all]
    #[arg(long)]
    topology: Vec<Topology>,

    /// The ledger [default: sqlite on single, mysql on endpoint and sentinel, postgres on cluster]
    #[arg(long)]
    sql: Option<Engine>,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let seed = args.seed.unwrap_or_else(|| rand::random::<u32>().into());
    println!("seed {seed}");
    let topologies =
        if args.topology.is_empty() { Topology::value_variants() } else { &args.topology };
    let mut has_passed = true;
    for &topology in topologies {
        let engine = args.sql.unwrap_or(topology.usual_ledger());
        has_passed &= args.faults == 0 || run(&args, topology, engine, seed);
        has_passed &= args.rollbacks == 0 || rollbacks::run(&args, topology, engine, seed);
    }
    if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A run in which Redis keeps all that it has acknowledged.
fn run(args: &Args, topology: Topology, engine: Engine, seed: u64) -> bool {
    let (started, mut random) = (Instant::now(), StdRng::seed_from_u64(seed));
    let (mut rig, runtime) =
        (Rig::start(topology, engine, args.async_ledger), Runtime::new().unwrap());
    let mut kinds = Fault::possible_on(&rig);
    kinds.retain(|kind| args.only.is_empty() || args.only.contains(kind));
    assert!(!kinds.is_empty(), "no fault of --only is possible on {topology:?}");
    let shared = Arc::new(runtime.block_on(Shared::prepare(rig.addresses())));
    let _context = runtime.enter();
    let follower = tokio::spawn(check::follow(shared.clone()));
    let callers: JoinSet<_> =
        (0..CALLERS).map(|index| writes::make(shared.clone(), index, random.random())).collect();

    let (mut faults, mut schedule) = (0, Schedule::of(kinds));
    while faults < args.faults || shared.calls.load(Relaxed) < args.calls {
        // Waiting for more writes to succeed makes each fault meet traffic, and shows that the
        // nodes recover by themselves. Writes without ids do not count, since they only add exp.
        let acknowledged = shared.acknowledged_with_ids.load(Relaxed);
        wait_until("calls to succeed again", || {
            shared.acknowledged_with_ids.load(Relaxed) > acknowledged + 300
        });
        std::thread::sleep(Duration::from_millis(random.random_range(0..200)));
        schedule.inflict_next(&mut random, |fault, random| {
            let (seconds, writes) = (started.elapsed().as_secs(), shared.calls.load(Relaxed));
            eprintln!("{topology:?}, after {seconds} s and {writes} writes: {fault:?}");
            fault.inflict(&mut rig, random)
        });
        faults += 1;
    }
    shared.is_ending.store(true, Relaxed);
    runtime.block_on(callers.join_all());

    let (mut problems, events) =
        runtime.block_on(check::against_store(&shared, &rig.store, follower));
    problems.extend(schedule.gaps().chain(rig.audit()).chain(rig.wrong_alerts(&[])));
    problems.iter().take(20).for_each(|problem| println!("  {problem}"));
    println!(
        "{topology:?} with {engine:?}: {} writes through {} faults in {} s; {} acknowledged, {} turned away, \
         {} retried after an unknown outcome; {events} events; {} problems",
        shared.calls.load(Relaxed),
        schedule.happened.len(),
        started.elapsed().as_secs(),
        shared.acknowledged.load(Relaxed),
        shared.turned_away.load(Relaxed),
        shared.once_unknown.load(Relaxed),
        problems.len(),
    );
    problems.is_empty()
}
