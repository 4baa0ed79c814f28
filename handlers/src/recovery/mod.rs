//! Brings a Redis that may have changed back into agreement with the ledger.
//!
//! The ledger has one history, and is always right. A partition moves money only in the phase `Serving`, which
//! it leaves whenever its Redis restarts, fails over or is found to lack something. To bring it back, one healer
//! at a time takes a *turn* (`turn.rs`), and goes through these steps (`pass.rs`):
//!
//! 1. It begins an epoch, so that the ledger takes nothing more from any earlier Redis.
//! 2. It drains the journal as far as the ledger takes it, and compares the two (`verdict.rs`). Usually they
//!    agree, and the turn ends here.
//! 3. It undoes any entries that the ledger has refused (`undo.rs`).
//! 4. It repeats the erasures that Redis lacks.
//! 5. It replays the events that Redis lacks (`replay.rs`).
//!
//! Progress is stored in Redis with each step, so any node can go on where another stopped. Nothing that a
//! healer writes is journaled. Nodes do all this by themselves, and `recover.rs` does it where they would not.

mod pass;
pub(crate) mod recover;
mod replay;
pub(crate) mod subject;
mod turn;
mod undo;
pub(crate) mod verdict;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use ranknode_protocol::ErrorCode;
use ranknode_store::{Error, FORMAT, Phase, StoreRecord};
use tokio::time::{sleep, timeout};

use crate::ledger::heads::Tail;
use crate::ledger::{Ledger, is_redis_outage};
use verdict::{Verdict, compare};

/// How often Redis and the ledger are compared when nothing asks for it.
const INTERVAL: Duration = Duration::from_secs(1);

/// The least pause between two comparisons.
const PAUSE: Duration = Duration::from_millis(20);

/// A deposed Redis that is still named as the master gets the ledger back once the other has added nothing
/// for this long. That ends a failover which was called off.
const RIVAL_SILENCE: Duration = Duration::from_secs(5);

/// How long a starting node waits for its partitions to be healed. After that it serves the rest meanwhile.
const FIRST_HEALING_WAIT: Duration = Duration::from_secs(10);

/// Hears how healing goes.
pub(crate) trait Observer: Send {
    /// `done` of the `total` events to be read from the ledger have been read.
    fn progress(&mut self, _done: u64, _total: u64) {}

    /// Something could not be brought back, or had to be taken back.
    fn loss(&mut self, description: &str);
}

/// Sends losses to the node's log.
struct Log;

impl Observer for Log {
    fn loss(&mut self, description: &str) {
        tracing::warn!(description, "healing could not keep everything");
    }
}

/// A node's watch over its store.
pub(crate) struct Watch {
    ledger: Ledger,
    /// For each deposed partition, the ledger's history of it, and since when that has been so.
    rivals: HashMap<u16, (Tail, Instant)>,
}

impl Watch {
    pub fn new(ledger: Ledger) -> Self {
        Self { ledger, rivals: HashMap::new() }
    }

    /// Returns once every partition that answers is serving, or that is not to be had soon.
    pub async fn settle(&mut self) {
        let settle = async {
            while self.ledger.is_reachable() && self.look().await.is_ok_and(|waiting| waiting > 0) {
                sleep(PAUSE).await;
            }
        };
        let _ = timeout(FIRST_HEALING_WAIT, settle).await;
    }

    pub async fn keep_looking(mut self) {
        let mut logged = None;
        loop {
            let outcome = self.look().await;
            let pause = if matches!(outcome, Ok(1..)) { 5 * PAUSE } else { INTERVAL };
            // The store and the drainers log outages, and an alert tells of a ledger that went back.
            let is_told = |error: &Error| {
                is_redis_outage(error) || is_turn_lost(error) || !self.ledger.is_reachable()
            };
            let cause =
                outcome.err().filter(|error| !is_told(error)).map(|error| error.to_string());
            if cause.is_some() && cause != logged {
                tracing::error!(
                    cause,
                    "Redis cannot be brought into agreement with the ledger yet"
                );
            }
            logged = cause;
            sleep(PAUSE).await;
            let _ = timeout(pause, self.ledger.comparison_wanted().notified()).await;
        }
    }

    /// Compares every partition that answers, and heals those that need it. Returns how many had to be.
    async fn look(&mut self) -> Result<usize, Error> {
        let (store, mut waiting) = (self.ledger.store(), Vec::new());
        for (partition, record, tail) in self.ledger.stop_what_disagrees().await? {
            if record.phase == Phase::Deposed {
                store.look_for_another_master();
                let (known, since) =
                    self.rivals.entry(partition).or_insert((tail.clone(), Instant::now()));
                let is_due = store.has_found_masters_since(*since + RIVAL_SILENCE);
                if *known == tail && !(is_due && since.elapsed() > RIVAL_SILENCE) {
                    continue;
                } else if *known == tail {
                    store.suspect(partition, &record).await?;
                }
            } else if record.phase != Phase::Restored {
                waiting.push(partition);
            }
            self.rivals.remove(&partition);
        }
        for (partition, events) in self.ledger.heal(&waiting, &mut Log).await? {
            tracing::warn!(
                partition,
                after_seq = events.start() - 1,
                "Redis had gone back in time, and its money and stock are healed from the ledger; scores and \
                 players are not in the ledger"
            );
        }
        Ok(waiting.len())
    }
}

impl Ledger {
    /// Compares every partition that answers with the ledger, and takes those that disagree out of service.
    /// Returns all that are out of service, each with its record and the ledger's history of it.
    async fn stop_what_disagrees(&self) -> Result<Vec<(u16, StoreRecord, Tail)>, Error> {
        let (store, id) = (self.store(), self.id().await?);
        let (heads, last_erasure) = (self.database().heads().await?, self.last_erasure().await?);
        let answers = store.partitions().zip(store.health_of_all().await);
        let records =
            answers.filter_map(|(partition, health)| Some((partition, health.ok()?.record?)));
        let is_ours = |record: &StoreRecord| {
            record.ledger.as_ref() == Some(id) && record.data_format() == FORMAT
        };
        let (partitions, records): (Vec<_>, Vec<_>) =
            records.filter(|(_, record)| is_ours(record)).unzip();
        self.require_not_gone_back(&records).await?;

        let mut stopped = Vec::new();
        for (partition, mut record) in partitions.into_iter().zip(records) {
            let tail = heads.of(partition);
            if record.phase == Phase::Serving {
                match compare(&record, &tail) {
                    Verdict::Agrees if !self.lacks_erasures(partition, last_erasure).await? => {
                        continue;
                    }
                    // Its own epoch may have begun between the reading of the heads and that of the record.
                    Verdict::Replaced
                        if self.database().heads().await?.of(partition).server_id
                            != tail.server_id =>
                    {
                        continue;
                    }
                    Verdict::Replaced => {
                        store.depose(partition, &record).await?;
                        record.phase = Phase::Deposed;
                    }
                    _ => store.suspect(partition, &record).await?,
                }
            }
            stopped.push((partition, record, tail));
        }
        Ok(stopped)
    }
}

/// Whether healing stopped because another healer took over, or Redis changed again.
fn is_turn_lost(error: &Error) -> bool {
    matches!(error, Error::Store(error) if error.code == ErrorCode::Conflict)
}
