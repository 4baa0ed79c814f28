//! Brings a store to this release's format, beside callers.
//!
//! First every partition gets the new format, which stops the writes of earlier releases. Only then is
//! stored data brought up to date, and last the calls that need the new format are admitted. Each step
//! records itself in Redis and may be repeated, so an upgrade that was cut short can be run again.

use ranknode_store::{Effect, Error, FORMAT, Operation, Store, lua};

use super::lists;
use crate::ledger::Ledger;

// As writes, these are refused during an export or an import, each of which must see one format.
static BEGIN: Operation<bool> = Operation::internal(lua!("begin"), Effect::Write);
static FINISH: Operation<bool> = Operation::internal(lua!("finish"), Effect::Write);

/// What an upgrade did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Upgrade {
    /// The format that the store has now.
    pub format: u32,
    /// Whether any partition had an earlier one.
    pub has_changed: bool,
}

/// Upgrades `store` to this release's format. `progress` is told the steps done, and how many there are.
///
/// If `ledger` is `None` and the store has one, the first node that drains into that ledger adds the new
/// tables.
pub async fn upgrade(
    store: &Store,
    ledger: Option<&Ledger>,
    mut progress: impl FnMut(u64, u64),
) -> Result<Upgrade, Error> {
    store.require_whole()?;
    // This fails if any partition is away. Beginning then would leave nodes of an earlier release able to
    // write to only some of the partitions.
    store.read_records().await?;
    if let Some(ledger) = ledger {
        ledger.require_migratable(FORMAT).await?;
    }
    let (mut done, total) = (0, 3 * store.partitions().len() as u64);
    let mut advance = || {
        done += 1;
        progress(done, total);
    };
    let mut has_changed = false;
    // A node that starts reads the first partition's record, so that one begins first and finishes last.
    for partition in store.partitions() {
        has_changed |= store.ask(BEGIN.within(partition).arg("format", FORMAT)).await?;
        advance();
    }
    for partition in store.partitions() {
        if has_changed {
            lists::fill_partition(store, partition).await?;
        }
        advance();
    }
    if let Some(ledger) = ledger {
        ledger.migrate(FORMAT).await?;
    }
    for partition in store.partitions().rev() {
        store.ask(FINISH.within(partition)).await?;
        advance();
    }
    store.update_record(|record| (record.format, record.upgrading_from) = (FORMAT, None));
    Ok(Upgrade { format: FORMAT, has_changed })
}
