//! The runs in which Redis goes back in time under callers: by a failover to a replica that is behind, a restored
//! snapshot or the loss of everything.
//!
//! The ledger must have each acknowledged movement once and no other, and Redis must agree with the ledger.

mod buyers;
mod check;
mod fault;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use ranknode_testbed::Engine;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use crate::Args;
use crate::rig::{Rig, Topology};
use crate::schedule::Schedule;
use buyers::Market;
use fault::{Kind, Rollback};

const BUYERS: usize = 192;

/// Returns whether it found no problem.
pub fn run(args: &Args, topology: Topology, engine: Engine, seed: u64) -> bool {
    let (started, mut random) = (Instant::now(), StdRng::seed_from_u64(seed));
    let (mut rig, runtime) =
        (Rig::start(topology, engine, args.async_ledger), Runtime::new().unwrap());
    let market = Arc::new(runtime.block_on(Market::connect(&rig.addresses())));
    let _context = runtime.enter();
    let buyers: JoinSet<_> = (0..BUYERS).map(|_| market.clone().trade(random.random())).collect();

    // A run that is killed for taking too long then shows where its time went.
    let log = |stage: &str| {
        let (seconds, movements) = (started.elapsed().as_secs(), market.acknowledged());
        eprintln!("{topology:?}, after {seconds} s and {movements} movements: {stage}");
    };
    let (mut schedule, mut rollbacks) = (Schedule::of(Rollback::possible_on(&rig)), 0);
    while rollbacks < args.rollbacks || schedule.is_in_first_round() {
        market.trade_up_to(args.movements.min(args.movements * (rollbacks + 1) / args.rollbacks));
        schedule.inflict_next(&mut random, |rollback, random| {
            log(&format!("{rollback:?}"));
            let has_happened = rollback.inflict(&mut rig, &market, random);
            market.wait_for_trade();
            has_happened
        });
        rollbacks =
            schedule.happened.iter().filter(|fault| fault.kind != Kind::PlannedFailover).count();
    }
    market.is_ending.store(true, Relaxed);
    runtime.block_on(buyers.join_all());
    check::wait_until_quiet(&rig);

    log("the check");
    let mut outcome = runtime.block_on(check::against_ledger(&rig, &market));
    outcome.problems.extend(schedule.gaps());
    outcome.problems.iter().take(20).for_each(|problem| println!("  {problem}"));
    println!(
        "{topology:?} with {engine:?}: {} acknowledged movements through {rollbacks} rollbacks and {} planned \
         failovers in {} s; {} lost, {} given twice or to nobody; {} events; {} problems",
        market.acknowledged(),
        schedule.happened.len() - rollbacks,
        started.elapsed().as_secs(),
        outcome.lost,
        outcome.surplus,
        outcome.events,
        outcome.problems.len(),
    );
    outcome.problems.is_empty()
}
