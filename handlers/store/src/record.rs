//! The key `ranknode:store`, which says what a store is. Each partition has a copy.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use crate::Error;
use crate::modules::store_lua;
use crate::{Effect, Operation, Phase, Placing, Store, StoreConfig, keys};

/// The version of the layout of keys and values. A node serves no other.
///
/// It rises only for a change that stored data must be converted for. A new table, kind of event or family of
/// keys is no such change.
pub const FORMAT: u32 = 3;

/// The partitions of a new store on a Cluster. They are enough to spread over about five masters, and few
/// enough that batches stay large.
pub(crate) const DEFAULT_PARTITIONS: u16 = 16;

/// Each partition costs every node a connection and a few idle runs a second.
const MOST_PARTITIONS: u16 = 256;

/// How often a node looks for a change of ledger, format or placing.
const REFRESH_INTERVAL: Duration = Duration::from_secs(1);

static READ: Operation<StoreRecord> = Operation::internal(store_lua!("read_record"), Effect::Read);

/// The fields of `store_record.lua` that the node uses. Each batch carries those that all partitions share.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoreRecord {
    /// The layout of its keys and values.
    pub format: u32,
    /// The earlier format, until an upgrade has finished.
    #[serde(skip_serializing)]
    pub upgrading_from: Option<u32>,
    /// The number of partitions.
    pub partitions: u16,
    /// 1 if an id with a tag is in the partition of that tag.
    pub placed_by_tag: i64,
    /// Names the data, so that a ledger serves one store. A backup carries it along.
    pub id: String,
    /// Tells an imported copy from the store that it came from, which has the same `id`.
    #[serde(skip_serializing)]
    pub copy_id: Option<String>,
    /// The id of the ledger that events are kept for.
    pub ledger: Option<String>,
    /// The id of a backup whose import has not finished.
    #[serde(skip_serializing)]
    pub importing: Option<String>,
    /// The events of this partition that wait for the ledger.
    #[serde(skip_serializing)]
    pub backlog: i64,
    /// Its position: the partition has all of its events of the ledger up to this number.
    #[serde(skip_serializing)]
    pub last_seq: Option<i64>,
    /// The id of the last event that was drained or healed, which the ledger must have.
    #[serde(skip_serializing)]
    pub last_event: Option<String>,
    /// Whether its money and stock may move.
    #[serde(skip_serializing)]
    pub phase: Phase,
    /// The Redis process on which a node last found it.
    #[serde(skip_serializing)]
    pub server_id: Option<String>,
    /// The replicas that its writes wait for. `None` if it has never had one.
    #[serde(skip_serializing)]
    pub replicas: Option<u16>,
    /// When it was last found to have lost writes. A health check leaves out a time that is over an hour ago.
    #[serde(skip_serializing)]
    pub went_back_at: Option<i64>,
    /// When an erasure last went through its keys.
    #[serde(skip_serializing)]
    pub erased_at: Option<i64>,
    /// The time until which an export refuses callers' writes. A health check leaves out one that is past.
    #[serde(skip_serializing)]
    pub paused_until: Option<i64>,
}

impl StoreRecord {
    /// The record that a new store gets.
    pub(crate) fn propose(config: &StoreConfig) -> Result<Self, Error> {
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
        Ok(Self { format: FORMAT, partitions, placed_by_tag: 1, id: new_uuid(), ..Self::default() })
    }

    /// How the store finds an id's partition.
    pub fn placing(&self) -> Placing {
        Placing::of(self.placed_by_tag == 1)
    }

    /// The format that all of the partition's data has.
    pub fn data_format(&self) -> u32 {
        self.upgrading_from.unwrap_or(self.format)
    }
}

impl Store {
    /// The record as this node last saw it.
    pub fn record(&self) -> StoreRecord {
        self.shared.record.read().clone()
    }

    /// Notes a change that this node made to the record.
    pub fn update_record(&self, change: impl FnOnce(&mut StoreRecord)) {
        change(&mut self.shared.record.write());
    }

    /// Keeps this node's copy of the record current, since it is what gets stored if Redis loses its data.
    pub async fn keep_record_fresh(self) {
        loop {
            sleep(REFRESH_INTERVAL).await;
            // Reading a record stores it again if it is gone, which is how an emptied partition gets healed.
            self.partitions().skip(1).for_each(|partition| drop(self.ask(READ.within(partition))));
            // The dispatcher logs a failure.
            if let Ok(fresh) = self.ask(READ.within(0)).await {
                self.update_record(|record| {
                    // All the nodes of this Redis must agree on this, even one that keeps its own `id` below.
                    record.copy_id = fresh.copy_id.or_else(|| Some(fresh.id.clone()));
                    // An import changes the id, and a ledger accepts only the id of its own store.
                    if fresh.ledger.is_some() {
                        record.id = fresh.id;
                    }
                    (record.ledger, record.placed_by_tag) = (fresh.ledger, fresh.placed_by_tag);
                    // A node that a later release has shut out must stay so if Redis is emptied.
                    record.format = record.format.max(fresh.format);
                });
            }
        }
    }

    pub(crate) async fn read_record(&self, partition: u16) -> Result<StoreRecord, Error> {
        Ok(self.ask(READ.within(partition)).await?)
    }

    /// Each partition's record as it is now. It fails if any partition does not answer.
    pub async fn read_records(&self) -> Result<Vec<StoreRecord>, Error> {
        Ok(self.ask_all(|partition| READ.within(partition)).await?)
    }

    /// Refuses a store that an import left half filled.
    pub fn require_whole(&self) -> Result<(), Error> {
        match self.record().importing {
            Some(_) => Err(Error::Setup(
                "an import into this store has not finished: run `ranknode import` again".into(),
            )),
            None => Ok(()),
        }
    }
}

/// A random id, for a store, a ledger or a backup.
pub fn new_uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lua refuses to write a field that it does not list, so its list is the source of their names.
    #[test]
    fn every_field_is_one_that_lua_stores() {
        let lua = include_str!("lua/store_record.lua");
        let shown = format!("{:#?}", StoreRecord::default());
        let fields: Vec<_> = shown.lines().filter_map(|line| line.split_once(':')).collect();
        assert!(fields.len() > 5);
        for (name, _) in fields {
            assert!(lua.contains(&format!("\n  {} = ", name.trim())), "{name}");
        }
    }
}
