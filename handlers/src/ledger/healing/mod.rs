//! Brings a Redis that has gone back in time up to the ledger.
//!
//! A partition that lacks its head is held, which refuses its calls on money and stock. Its journal is then
//! drained, and one healer at a time gives it the events that it lacks. Progress is stored with each step,
//! so any node can go on where another stopped. Nothing that healing writes is journaled.
//!
//! If the journal shows that the partition has moved on without those events, it is released as it is, and
//! the merge is left to `ranknode recover`.

mod page;
mod pass;
pub(crate) mod seq_ranges;
pub(crate) mod subject;
mod turn;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::future::join_all;
use ranknode_protocol::ErrorCode;
use ranknode_store::{Effect, Error, Layout, Operation, StoreRecord, lua};
use tokio::time::{sleep, timeout};

use super::drain::is_redis_outage;
use super::{Database, Ledger};
use seq_ranges::SeqRanges;
use subject::{Healer, History};

/// How often Redis and the ledger are compared, beside the checks at each connection and each commit.
const INTERVAL: Duration = Duration::from_secs(1);

/// The least pause between two comparisons.
const PAUSE: Duration = Duration::from_millis(50);

/// How long one query may take. It can read every event of a good.
pub(crate) const LONG_QUERY_WAIT: Duration = Duration::from_secs(600);

static HOLD: Operation<bool> = Operation::internal(lua!("hold"), Effect::Maintenance);

/// By partition, the events that it lacks.
pub(crate) type Lacking = BTreeMap<u16, SeqRanges>;

/// Hears how healing goes.
pub(crate) trait Observer: Send {
    /// `done` of the `total` events to be read from the ledger have been read.
    fn progress(&mut self, _done: u64, _total: u64) {}

    /// Something could not be brought back.
    fn loss(&mut self, description: &str);
}

/// Sends losses to the node's log.
struct Log;

impl Observer for Log {
    fn loss(&mut self, description: &str) {
        tracing::warn!(description, "healing could not bring everything back");
    }
}

impl Ledger {
    pub(crate) async fn keep_healing(self) {
        let mut logged = None;
        loop {
            sleep(PAUSE).await;
            let _ = timeout(INTERVAL, self.0.wake_healer.notified()).await;
            // The drainers log what keeps them from the ledger, and an alert tells of one that went back.
            let Ok(held) = self.hold_what_is_behind().await else { continue };
            let cause = self.heal_and_log(&held).await.err();
            let cause = cause.filter(|error| !is_turn_lost(error) && !is_redis_outage(error));
            let cause = cause.map(|error| error.to_string());
            if cause.is_some() && cause != logged {
                tracing::error!(cause, "Redis is behind the ledger, and cannot be healed yet");
            }
            logged = cause;
        }
    }

    /// Compares every partition that answers with the ledger. Returns those that are then held.
    pub(crate) async fn hold_what_is_behind(&self) -> Result<Vec<u16>, Error> {
        let (store, id) = (self.store(), self.id().await?);
        let answers = store.partitions().zip(store.health_of_all().await);
        let (partitions, records): (Vec<u16>, Vec<StoreRecord>) = answers
            .filter_map(|(partition, health)| {
                Some((partition, health.ok()?.record.unwrap_or_default()))
            })
            .filter(|(_, record)| record.ledger.as_ref().is_none_or(|bound| bound == id))
            .unzip();
        self.require_not_gone_back(&records).await?;
        let has_unmerged = self.database().forks().await?.iter().any(|fork| fork.is_merged == 0);
        self.0.has_unmerged_forks.store(has_unmerged, Relaxed);

        let heads = self.database().heads(id).await?;
        let is_held = async |partition: u16, record: &StoreRecord| {
            let head = heads.get(&partition).filter(|head| Some(head.last_seq) > record.last_seq);
            let may_be_behind = head.is_some() || record.format == 0;
            record.healing.is_some()
                || may_be_behind
                    && store.ask(HOLD.within(partition).arg("head", head)).await == Ok(true)
        };
        let are_held =
            partitions.iter().zip(&records).map(|(&number, record)| is_held(number, record));
        let are_held = join_all(are_held).await;
        Ok(partitions
            .into_iter()
            .zip(are_held)
            .filter_map(|(number, is)| is.then_some(number))
            .collect())
    }

    pub(super) async fn heal_and_log(&self, held: &[u16]) -> Result<(), Error> {
        if held.is_empty() {
            return Ok(());
        }
        let healed = self.heal(held, &mut Log).await?;
        for (partition, seqs) in &healed {
            tracing::warn!(
                partition,
                events = seqs.to_string().trim_end(),
                "Redis had gone back in time, and its money and stock are healed from the ledger; scores \
                 and players are not in the ledger"
            );
        }
        let history = self.history().await?;
        list_losses(self.database(), history, self.store().layout(), &healed, &mut Log).await
    }

    /// How the ledger's rows and events are to be read, given the forks that it has now.
    pub(crate) async fn history(&self) -> Result<History, Error> {
        let database = self.database();
        Ok(History::new(database, self.store().config(), &database.forks().await?))
    }

    pub(crate) fn has_unmerged_forks(&self) -> bool {
        self.0.has_unmerged_forks.load(Relaxed)
    }
}

/// Tells `observer` of what the ledger cannot give to a store with this layout that lacks these events.
pub(crate) async fn list_losses(
    database: &Database,
    history: History,
    layout: Layout,
    lacking: &Lacking,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    let Some(first_seq) = lacking.values().filter_map(|seqs| seqs.first_after(0)).min() else {
        return Ok(());
    };
    for healer in Healer::all() {
        let losses = database
            .within(LONG_QUERY_WAIT, |sql| (healer.losses)(sql, history, first_seq))
            .await?;
        for loss in losses {
            let partition = layout.partition_of(&loss.id);
            if lacking.get(&partition).is_some_and(|seqs| seqs.contains(loss.seq))
                && loss
                    .unless_in_partition_of
                    .is_none_or(|other| layout.partition_of(other) != partition)
            {
                observer.loss(&format!("{} {:?}: {}", healer.name, loss.id, loss.description));
            }
        }
    }
    Ok(())
}

/// Whether healing stopped because another healer took over, or Redis went back again.
pub(crate) fn is_turn_lost(error: &Error) -> bool {
    matches!(error, Error::Store(error) if error.code == ErrorCode::Conflict)
}
