//! The key `ranknode:store`, which says what a store is. Each partition has a copy.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::script::lua;
use super::{Effect, Operation, Store, StoreConfig, keys};
use crate::Error;

/// The version of the layout of keys and values that this release reads and writes.
pub(crate) const FORMAT: u32 = 1;

/// Enough to spread over five masters or so, and few enough that batches stay large.
const DEFAULT_PARTITIONS: u16 = 16;

/// Each partition costs every node a connection and a few idle script runs a second.
const MOST_PARTITIONS: u16 = 256;

/// How often a node looks for a change of ledger.
const REFRESH_INTERVAL: Duration = Duration::from_secs(1);

static OPEN: Operation<Opened> = Operation::internal(lua!("lua/open"), Effect::Maintenance);
static LEDGER_ID: Operation<Option<String>> =
    Operation::internal(lua!("lua/ledger_id"), Effect::Read);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoreRecord {
    pub format: u32,
    pub partitions: u16,
    /// Names the data, so that a ledger serves one store. A backup carries it along.
    pub id: String,
    /// The id of the ledger that events are kept for.
    pub ledger: Option<String>,
    /// The id of a backup whose import has not finished.
    pub importing: Option<String>,
}

#[derive(Deserialize)]
struct Opened {
    record: StoreRecord,
    /// Unknown if the user may not run `INFO`.
    eviction_policy: Option<String>,
}

impl StoreRecord {
    /// The record that a new store gets.
    pub(super) fn propose(config: &StoreConfig) -> Result<Self, Error> {
        config.namespace.as_deref().map(keys::check_namespace).transpose()?;
        let partitions = match (config.url.is_cluster(), config.partitions) {
            (false, None | Some(1)) => 1,
            (false, Some(_)) => return Err(Error::Setup("--partitions needs a Cluster".into())),
            (true, None) => DEFAULT_PARTITIONS,
            (true, Some(count @ 1..=MOST_PARTITIONS)) => count,
            (true, Some(_)) => {
                return Err(Error::Setup(format!("--partitions takes 1 to {MOST_PARTITIONS}")));
            }
        };
        Ok(Self { format: FORMAT, partitions, id: new_uuid(), ledger: None, importing: None })
    }
}

impl Store {
    /// The record as this node last saw it.
    pub(crate) fn record(&self) -> StoreRecord {
        self.shared.record.read().clone()
    }

    /// Notes a change that this node made to the record.
    pub(crate) fn update_record(&self, change: impl FnOnce(&mut StoreRecord)) {
        change(&mut self.shared.record.write());
    }

    /// If Redis loses its data, any node may store the record again, and that must name today's ledger.
    pub(crate) async fn keep_record_fresh(self) {
        loop {
            sleep(REFRESH_INTERVAL).await;
            // The lane reports a failure.
            if let Ok(ledger) = self.ask(LEDGER_ID.within(0)).await {
                self.update_record(|record| record.ledger = ledger);
            }
        }
    }

    /// Refuses a store that an import left half filled.
    pub(crate) fn require_whole(&self) -> Result<(), Error> {
        match self.record().importing {
            Some(_) => Err(Error::Setup(
                "an import into this store has not finished: run `ranknode import` again".into(),
            )),
            None => Ok(()),
        }
    }
}

/// Adopts the first partition's record, which is ours if it had none. Returns the number of partitions.
pub(super) async fn settle(store: &Store) -> Result<u16, Error> {
    let stored = store.ask(OPEN.within(0)).await?.record;
    let partitions = stored.partitions;
    if store.config().partitions.is_some_and(|asked| asked != partitions) {
        return Err(Error::Setup(format!(
            "this store was made with {partitions} partitions: leave out --partitions, or move it \
             with export and import"
        )));
    }
    store.update_record(|record| *record = stored);
    Ok(partitions)
}

/// Gives every partition the record, and warns of a master that may evict keys.
pub(super) async fn spread(store: &Store) -> Result<(), Error> {
    let opened = store.ask_all(|partition| OPEN.within(partition)).await?;
    let mut policies = opened.into_iter().filter_map(|opened| opened.eviction_policy);
    if let Some(policy) = policies.find(|policy| policy != "noeviction") {
        tracing::warn!(
            "Redis has maxmemory-policy {policy}, which drops keys when memory is full and so can \
             lose money and stock: set it to noeviction"
        );
    }
    Ok(())
}

pub(crate) fn new_uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}
