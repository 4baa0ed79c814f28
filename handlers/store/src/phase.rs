//! Whether a partition of a store with a ledger may move money and stock.
//!
//! The ledger has one history, so a Redis may add to it only while it is known to have all of that history.
//! The phase is stored in the partition's record, and so holds for every node. `docs/architecture.md` has a diagram.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::modules::store_lua;
use crate::{Effect, Error, Operation, Store, StoreRecord};

static CHANGE: Operation<bool> =
    Operation::internal(store_lua!("change_phase"), Effect::Maintenance);

/// Money and stock move only while it is `Serving`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// It has every event of the ledger.
    #[default]
    Serving,
    /// It may have lost events, since Redis has restarted or failed over. A comparison makes it `Serving` or
    /// `Healing`.
    Unchecked,
    /// It is being given the events after its position, and then becomes `Serving`.
    Healing,
    /// Another Redis has been compared since this one was, and the ledger takes entries only from that one.
    Deposed,
    /// It was imported from a backup. If the ledger has later events, only `ranknode recover` may heal it.
    Restored,
}

impl Store {
    /// Has a partition compared with the ledger, unless it has changed since it had the record `seen`.
    pub async fn suspect(&self, partition: u16, seen: &StoreRecord) -> Result<(), Error> {
        self.change_phase(partition, seen, Phase::Unchecked).await
    }

    /// Stops a partition whose Redis has been replaced, on the same condition.
    pub async fn depose(&self, partition: u16, seen: &StoreRecord) -> Result<(), Error> {
        self.change_phase(partition, seen, Phase::Deposed).await
    }

    /// Whether the masters that this node uses are known to have been the right ones at some time after `time`.
    pub fn has_found_masters_since(&self, time: Instant) -> bool {
        let topology = &self.shared.topology;
        !topology.can_change() || topology.opinion().named_at > Some(time)
    }

    /// Has a partition healed whatever the ledger's head says, on the same condition.
    pub async fn order_healing(&self, partition: u16, seen: &StoreRecord) -> Result<(), Error> {
        self.change_phase(partition, seen, Phase::Healing).await
    }

    async fn change_phase(
        &self,
        partition: u16,
        seen: &StoreRecord,
        to: Phase,
    ) -> Result<(), Error> {
        let step = CHANGE.within(partition).arg("server_id", &seen.server_id);
        self.ask(step.arg("from", seen.phase).arg("to", to)).await?;
        Ok(())
    }
}
