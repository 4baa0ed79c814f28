//! Writes a backup of one moment: from a snapshot of Redis, or from the store itself while its writes are paused.
//!
//! A backup does not hold the journal. So the ledger must first have all of that moment's events, and the
//! header names the last of them.

use std::time::{Duration, Instant};

use ranknode_store::{Error, FORMAT, Phase, Placing, Store, StoreRecord, new_uuid};
use tokio::io::AsyncWrite;
use tokio::time::sleep;

use super::line::{Header, LedgerPosition};
use super::pause;
use super::writer::{BackupWriter, count_keys};
use crate::ledger::Ledger;
use crate::recovery::verdict::{Verdict, compare};

/// How long the nodes have to drain the journal.
const DRAIN_WAIT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Writes a backup of `store` to `out`, and returns the number of keys.
///
/// Callers' writes are paused meanwhile, so it fails if `out` stalls for 1.8 s. `progress` is told the keys
/// done, and about how many there are.
pub async fn export(
    store: &Store,
    ledger: Option<&Ledger>,
    out: impl AsyncWrite + Unpin,
    mut progress: impl FnMut(u64, u64),
) -> Result<u64, Error> {
    store.require_whole()?;
    let total = count_keys(store).await?;
    // The journal is drained before writes are paused. That shortens the pause, and if the ledger is away the
    // export fails without having paused anything.
    match ledger {
        Some(ledger) => compare_with(ledger).await?,
        None => wait_for_a_drainer(store).await?,
    }
    let mut writer = BackupWriter::new(store, out, pause::LEASE);
    let work = async {
        if let Some(ledger) = ledger {
            ledger.catch_up().await?;
        }
        let records = wait_for_journals(store, |_, record| record.backlog <= 0).await?;
        writer.write_store(header_of(records)?, |done| progress(done, total)).await
    };
    pause::during(store, work).await?;
    writer.finish().await
}

/// Writes a snapshot of the Redis of `store` to `out`, as an RDB file. Callers go on meanwhile.
///
/// It fails where a backup cannot be made from one: on a Cluster, if Redis refuses, or if the store has a
/// ledger and `ledger` is `None`.
pub async fn save_snapshot(
    store: &Store,
    ledger: Option<&Ledger>,
    out: impl AsyncWrite + Unpin,
) -> Result<(), Error> {
    if ledger.is_none() && store.record().ledger.is_some() {
        return Err(needs_ledger());
    }
    store.save_snapshot(out).await
}

/// Like [`export`], from the store in a Redis that has loaded what [`save_snapshot`] wrote.
///
/// `ledger` is that of the original store, whose callers are not paused.
pub async fn export_snapshot(
    snapshot: &Store,
    ledger: Option<&Ledger>,
    out: impl AsyncWrite + Unpin,
    mut progress: impl FnMut(u64, u64),
) -> Result<u64, Error> {
    snapshot.require_whole()?;
    pause::for_good(snapshot).await?;
    let mut header = header_of(snapshot.read_records().await?)?;
    if let Some(position) = &mut header.ledger {
        let ledger = ledger.ok_or_else(needs_ledger)?;
        compare_with(ledger).await?;
        // The live store's header is made only for its checks. If Redis had gone back in time before the
        // snapshot, that shows in the live records, now that their journals have been drained.
        header_of(ledger.store().read_records().await?)?;
        position.last_seq =
            ledger.seq_of_last_entry_in(snapshot).await?.unwrap_or(position.last_seq);
    }
    let (total, mut writer) =
        (count_keys(snapshot).await?, BackupWriter::new(snapshot, out, Duration::MAX));
    writer.write_store(header, |done| progress(done, total)).await?;
    writer.finish().await
}

fn needs_ledger() -> Error {
    Error::Backup("a snapshot needs the store's --ledger".to_owned())
}

async fn compare_with(ledger: &Ledger) -> Result<(), Error> {
    ledger.catch_up().await?;
    let (heads, records) = (ledger.database().heads().await?, ledger.store().read_records().await?);
    ledger.require_not_gone_back(&records).await?;
    let lacks_events = |(partition, record): (u16, &StoreRecord)| {
        record.phase != Phase::Restored
            && matches!(compare(record, &heads.of(partition)), Verdict::LacksAfter(_))
    };
    if (0..).zip(&records).any(lacks_events) { Err(lacking_events()) } else { Ok(()) }
}

/// A backup stores a single position in the ledger, so it cannot record that a partition lacks earlier events.
fn lacking_events() -> Error {
    Error::Backup(
        "Redis lacks some of the ledger's events: run `ranknode recover` first".to_owned(),
    )
}

async fn wait_for_a_drainer(store: &Store) -> Result<(), Error> {
    let before = store.read_records().await?;
    let is_moving = |partition: usize, record: &StoreRecord| {
        record.backlog <= 0 || record.last_seq > before[partition].last_seq
    };
    wait_for_journals(store, is_moving).await.map(drop)
}

/// Returns the partitions' records, once every one of them `is_drained`.
async fn wait_for_journals(
    store: &Store,
    is_drained: impl Fn(usize, &StoreRecord) -> bool,
) -> Result<Vec<StoreRecord>, Error> {
    let started = Instant::now();
    loop {
        let records = store.read_records().await?;
        if records.iter().enumerate().all(|(partition, record)| is_drained(partition, record)) {
            return Ok(records);
        } else if started.elapsed() > DRAIN_WAIT {
            let backlog: i64 = records.iter().map(|record| record.backlog).sum();
            return Err(Error::Backup(format!(
                "{backlog} events have not reached the ledger: give --ledger, or start a node that has it"
            )));
        }
        sleep(POLL_INTERVAL).await;
    }
}

fn header_of(records: Vec<StoreRecord>) -> Result<Header, Error> {
    let StoreRecord { format, id, ledger, .. } = records[0].clone();
    if records.iter().any(|record| record.data_format() != FORMAT) {
        return Err(Error::Backup("the store's format has changed during the export".to_owned()));
    }
    if records.iter().any(|record| matches!(record.phase, Phase::Healing | Phase::Deposed)) {
        return Err(lacking_events());
    }
    let last_seq = records.iter().filter_map(|record| record.last_seq).max().unwrap_or_default();
    let ledger = ledger.map(|id| LedgerPosition { id, last_seq });
    let placed_by_tag = records[0].placing() == Placing::ByTag;
    Ok(Header { format, id: new_uuid(), store_id: id, ledger, placed_by_tag })
}
