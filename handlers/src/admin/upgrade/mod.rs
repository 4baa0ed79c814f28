//! Brings a store from format 1 or 2 to the format that this release serves.
//!
//! Nothing outside this folder knows those formats. These are the ways in which they differ from format 3:
//!
//! - Format 1 has its journal under another key, and names the values of each row there (`move_journal.lua`).
//!   Its events have no details, and stay so. It has no lists, and no logs of numbered request ids. It takes
//!   the fingerprint of a score's metadata as that was spelled (`fingerprints.rs`).
//! - Format 2 may still have all of that, if the store was made at format 1.
//! - Neither has a phase (`move_journal.lua`), or lists of winners. A final period gets its list when it is needed.
//! - Both may need a merge, which only their own release can do (`merges.rs`).
//!
//! From the shutting out of the earlier release until the last stage, a partition has the new `format` and an
//! `upgrading_from`, and no node of any release takes callers' writes. Every stage can be repeated, so an
//! upgrade that was cut short is finished by running it again.

mod fingerprints;
mod merges;

use std::fmt;

use ranknode_store::{
    Effect, Error, FORMAT, Operation, Placing, Store, StoreConfig, key_families, lua, lua_modules,
};

use super::lists;
use crate::ledger::{GONE_BACK, Ledger, LedgerUrl};

key_families! {
    format_1_journal: "ranknode:journal", Stream, Local;
    earlier_entries: "ranknode:upgrade:earlier-entries", Stream, Local;
    later_entries: "ranknode:upgrade:later-entries", Stream, Local;
    upgrade_is_final: "ranknode:upgrade:is-final", String, Local;
}

lua_modules!("require_shut_out");

// As writes, these are refused during an export or an import, each of which must see one format.
static SHUT_OUT: Operation<bool> = Operation::internal(lua!("shut_out"), Effect::Write);
static MOVE_JOURNAL: Operation<bool> = Operation::internal(lua!("move_journal"), Effect::Write);
static FINISH: Operation<bool> = Operation::internal(lua!("finish"), Effect::Write);

/// What an upgrade is told of the store's ledger.
#[derive(Clone, Copy)]
pub enum UpgradeLedger<'a> {
    /// The ledger is here, if the store has one.
    At(&'a LedgerUrl),
    /// The upgrade is to do without the ledger, which may be lost. Events go on waiting in Redis.
    Skipped,
    /// A store that has a ledger is refused.
    NotGiven,
}

/// The stages of an upgrade, in their order.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the text of each says what it does")]
pub enum UpgradeStage {
    Check = 1,
    ShutOut,
    Tables,
    Journals,
    Data,
    Finish,
}

impl fmt::Display for UpgradeStage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let work = match self {
            Self::Check => "checking the store and its ledger",
            Self::ShutOut => "shutting out the nodes of earlier releases",
            Self::Tables => "bringing the ledger's tables up to date",
            Self::Journals => "draining the events that wait for the ledger",
            Self::Data => "converting the stored data",
            Self::Finish => "opening the store to this release",
        };
        write!(formatter, "stage {} of {}: {work}", *self as u8, Self::Finish as u8)
    }
}

/// Upgrades the store, and returns `true`. If there is none, or it is up to date, it returns `false`.
///
/// `begin` is told of each stage as it begins.
pub async fn upgrade(
    config: StoreConfig,
    ledger: UpgradeLedger<'_>,
    mut begin: impl FnMut(UpgradeStage),
) -> Result<bool, Error> {
    let Some(store) = Store::open_for_upgrade(config).await? else { return Ok(false) };
    // This fails if any partition is away. Beginning then would leave nodes of an earlier release able to
    // write to only some of the partitions.
    let records = store.partitions().zip(store.read_records().await?);
    let older = records.filter(|(_, record)| record.data_format() < FORMAT);
    let older: Vec<_> = older.map(|(partition, _)| partition).collect();
    if older.is_empty() {
        return Ok(false);
    }

    begin(UpgradeStage::Check);
    if store.record().importing.is_some() {
        return Err(Error::Setup(
            "an import into this store has not finished: run it again with the earlier release, or \
             import into an empty store"
                .into(),
        ));
    }
    let ledger = open_ledger(&store, ledger).await?;
    let outcome = run_stages(&store, ledger.as_ref(), &older, begin).await;
    if let Some(ledger) = ledger {
        ledger.close().await;
    }
    outcome.map(|()| true)
}

/// For a store that has this release's format: gives its ledger any tables that it lacks, and lists the
/// records that another program has made in Redis. It runs beside callers.
pub async fn refresh(store: &Store, url: Option<&LedgerUrl>) -> Result<(), Error> {
    store.require_whole()?;
    if let Some(url) = url.filter(|_| store.record().ledger.is_some()) {
        let (ledger, _) = Ledger::recognize(store, url).await?;
        ledger.database().migrate().await?;
        ledger.close().await;
    }
    for partition in store.partitions() {
        lists::fill(store, partition).await?;
    }
    Ok(())
}

/// Converts the keys of an earlier format that a backup also has.
pub(super) async fn convert_data(store: &Store, partition: u16) -> Result<(), Error> {
    lists::fill(store, partition).await?;
    // Only a store that was made at format 1 has this placing.
    if store.layout().placing == Placing::WholeId {
        fingerprints::convert(store, partition).await?;
    }
    Ok(())
}

/// Opens the store's ledger, unless it could not take the events that wait. It changes nothing.
async fn open_ledger(store: &Store, given: UpgradeLedger<'_>) -> Result<Option<Ledger>, Error> {
    let refusal = |cause: &str| {
        Error::Setup(format!("{cause}. To upgrade without the ledger, give --ledger none"))
    };
    let url = match given {
        _ if store.record().ledger.is_none() => return Ok(None),
        UpgradeLedger::Skipped => return Ok(None),
        UpgradeLedger::NotGiven => {
            return Err(refusal("this store has a ledger: give its --ledger"));
        }
        UpgradeLedger::At(url) => url,
    };
    let (ledger, identity) =
        Ledger::recognize(store, url).await.map_err(|error| refusal(&error.to_string()))?;
    if ledger.database().has_gone_back(&store.read_records().await?).await? {
        return Err(refusal(GONE_BACK));
    }
    ledger.database().require_migratable(&identity).await?;
    Ok(Some(ledger))
}

async fn run_stages(
    store: &Store,
    ledger: Option<&Ledger>,
    older: &[u16],
    mut begin: impl FnMut(UpgradeStage),
) -> Result<(), Error> {
    merges::require_none(store, ledger).await?;

    begin(UpgradeStage::ShutOut);
    for &partition in older {
        store.ask(SHUT_OUT.within(partition)).await?;
    }
    // The earlier release could write until just now.
    merges::require_none(store, ledger).await?;

    begin(UpgradeStage::Tables);
    if let Some(ledger) = ledger {
        ledger.database().migrate().await?;
    }

    begin(UpgradeStage::Journals);
    let records = store.read_records().await?;
    for &partition in older {
        while store.ask(MOVE_JOURNAL.within(partition).alone()).await? {}
        if let Some(ledger) = ledger.filter(|_| records[usize::from(partition)].ledger.is_some()) {
            ledger.catch_up_with(partition).await?;
        }
    }

    begin(UpgradeStage::Data);
    for &partition in older {
        convert_data(store, partition).await?;
    }

    begin(UpgradeStage::Finish);
    // A node that starts while some masters are away may see only the first partition, so that one is last.
    for &partition in older.iter().rev() {
        store.ask(FINISH.within(partition)).await?;
    }
    Ok(())
}
