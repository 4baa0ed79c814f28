//! The audit of a subject whose records have revisions: what it declares, and the walks over Redis and over SQL.

use futures_util::FutureExt;
use futures_util::future::join_all;
use ranknode_store::keys::KeyFamily;
use ranknode_store::{Error, Operation, Store};
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row as _, query};

use super::findings::{Findings, Report};
use super::inspection::{self, Inspection};
use crate::ledger::events::RecordId;
use crate::ledger::rows::Row;
use crate::ledger::snapshots::Snapshot;
use crate::ledger::{LONG_QUERY_WAIT, Ledger};
use crate::recovery::subject::Subject;

const PAGE_ROWS: usize = 1_000;

/// A kind of record, as Redis has it.
pub(crate) trait Audited: DeserializeOwned + Send + Sync + 'static {
    type Row: Subject;

    const NAME: &str = Self::Row::NAME;
    const ID_COLUMN: &str = Self::Row::KEY[0];

    /// The operation that reads a record by its `id`, with the page at `cursor` of its other keys.
    fn inspection() -> &'static Operation<Option<Inspection<Self>>>;

    /// The ledger that has a row for it, and the revision that the row should have.
    fn recorded_as(&self) -> Option<(&str, i64)>;

    /// The revision of a row with this record's id, if it is this record's.
    fn revision_of(&self, row: &Self::Row) -> Option<i64>;

    /// Whether Redis should still have the record of `row`.
    fn is_live(row: &Self::Row) -> bool;

    /// Checks the record's keys in Redis against each other. `sums` are those of all its pages, if known.
    fn check(&self, sums: Option<&[i64]>, findings: &mut Findings);

    /// Checks the record against its row of the same revision.
    fn compare(&self, row: &Self::Row, findings: &mut Findings);

    /// Checks a row against the sums of all its events.
    fn check_row(row: &Self::Row, sums: &<Self::Row as Subject>::Sums, findings: &mut Findings);
}

/// Audits a subject that has a key and a revision for each record. Returns the number of records in Redis.
pub(crate) async fn by_revision<T: Audited>(
    store: &Store,
    ledger: Option<&Ledger>,
    report: &Report,
) -> Result<u64, Error> {
    let mut count = 0;
    for partition in store.partitions() {
        count += walk_redis::<T>(store, ledger, partition, report).await?;
    }
    if let Some(ledger) = ledger {
        walk_sql::<T>(store, ledger, report).await?;
    }
    Ok(count)
}

async fn walk_redis<T: Audited>(
    store: &Store,
    ledger: Option<&Ledger>,
    partition: u16,
    report: &Report,
) -> Result<u64, Error> {
    let start = KeyFamily::named(T::NAME).start;
    let (mut scan, mut count) = (store.scan(partition, start), 0);
    while let Some(keys) = scan.next_page().await? {
        let ids = keys.iter().map(|key| String::from_utf8_lossy(&key[start.len()..]));
        let ids: Vec<_> = ids.collect();
        let records = join_all(ids.iter().map(|id| inspection::check::<T>(store, id))).await;
        if let Some(ledger) = ledger {
            ledger.catch_up_with(partition).await?;
        }
        for (id, record) in ids.iter().zip(records) {
            let mut findings = Findings::default();
            match record? {
                Ok(None) => continue,
                Ok(Some((record, in_redis))) => {
                    findings = in_redis;
                    if let Some(ledger) = ledger {
                        compare_with_sql(store, ledger, id, record, &mut findings).await?;
                    }
                }
                Err(damage) => findings.add(damage),
            }
            count += 1;
            findings.send(report, T::NAME, &RecordId::from(&**id)).await;
        }
    }
    Ok(count)
}

/// `record` was read before the ledger last caught up, so a row that is older than it is a mismatch.
async fn compare_with_sql<T: Audited>(
    store: &Store,
    ledger: &Ledger,
    id: &str,
    record: T,
    findings: &mut Findings,
) -> Result<(), Error> {
    let this_ledger = ledger.id().await?;
    let Some((_, revision)) = record.recorded_as().filter(|(id, _)| id == this_ledger) else {
        return Ok(());
    };
    let rows = select::<T>(ledger, "= ?", id).await?;
    let rows = rows.iter().map(T::Row::from_row).collect::<Result<Vec<_>, _>>()?;
    match rows.iter().find_map(|row| Some((row, record.revision_of(row)?))) {
        None => findings.add("SQL has no row for it"),
        Some((row, in_sql)) if in_sql == revision => record.compare(row, findings),
        Some((_, in_sql)) => {
            let now = inspection::read::<T>(store, id).await?.ok().flatten();
            let now = now.as_ref().and_then(T::recorded_as).map(|(_, now)| now);
            // A record that has no such revision now has been deleted since, and perhaps made again.
            if let Some(now) = now.filter(|&now| now >= revision)
                && !(revision..=now).contains(&in_sql)
            {
                findings.expect_same("the revision", now, in_sql);
            }
        }
    }
    Ok(())
}

async fn walk_sql<T: Audited>(
    store: &Store,
    ledger: &Ledger,
    report: &Report,
) -> Result<(), Error> {
    let mut after = String::new();
    loop {
        let mut page = select::<T>(ledger, "> ?", &after).await?;
        let Some(last) = page.last() else { return Ok(()) };
        after = last.try_get(T::ID_COLUMN)?;
        if page.len() == PAGE_ROWS {
            // The page may end among the rows of one id.
            page.retain(|row| row.try_get::<&str, _>(T::ID_COLUMN).is_ok_and(|id| id != after));
            page.extend(select::<T>(ledger, "= ?", &after).await?);
        }
        for stored in page {
            let (id, row): (&str, _) = (stored.try_get(T::ID_COLUMN)?, T::Row::from_row(&stored)?);
            let mut findings = Findings::default();
            let record_id = RecordId::from(id);
            T::check_row(&row, &add_up::<T::Row>(ledger, &record_id, &row).await?, &mut findings);
            if T::is_live(&row) && is_lost::<T>(store, ledger, id, &row).await? {
                findings.add("SQL has it, but Redis does not");
            }
            findings.send(report, T::NAME, &record_id).await;
        }
    }
}

/// Whether Redis lacks the record of a live row, other than by a deletion since the row was read.
async fn is_lost<T: Audited>(
    store: &Store,
    ledger: &Ledger,
    id: &str,
    row: &T::Row,
) -> Result<bool, Error> {
    if !matches!(inspection::read::<T>(store, id).await?, Ok(None)) {
        return Ok(false);
    }
    ledger.catch_up_with(store.layout().partition_of(id)).await?;
    let rows = select::<T>(ledger, "= ?", id).await?;
    let rows = rows.iter().map(T::Row::from_row).collect::<Result<Vec<_>, _>>()?;
    Ok(rows.iter().any(|now| now.seqs() == row.seqs()))
}

/// What all the events of a row come to.
pub(crate) async fn add_up<T: Subject>(
    ledger: &Ledger,
    id: &RecordId,
    row: &T,
) -> Result<T::Sums, Error> {
    let (mut seqs, mut sums) = (row.seqs(), T::Sums::default());
    while !seqs.is_empty() {
        let events = ledger.database().events_of(id, &mut seqs).await?;
        // The parts are dropped with each page, which bounds the memory.
        let mut parts = T::Parts::default();
        let own = events.iter().filter(|event| T::KINDS.contains(&event.kind));
        own.for_each(|event| T::apply(event, &mut sums, &mut parts));
    }
    Ok(sums)
}

/// A page of the rows whose id meets `condition`.
async fn select<T: Audited>(
    ledger: &Ledger,
    condition: &str,
    id: &str,
) -> Result<Vec<AnyRow>, Error> {
    let (columns, table, key) = (T::Row::COLUMNS.join(", "), T::Row::TABLE, T::ID_COLUMN);
    let text = format!(
        "SELECT {columns} FROM {table} WHERE {key} {condition} ORDER BY {key} LIMIT {PAGE_ROWS}"
    );
    let select = query(ledger.database().dialect.statement(&text)).bind(id.to_owned());
    ledger
        .database()
        .within(LONG_QUERY_WAIT, |sql| async { Ok(select.fetch_all(sql).await?) }.boxed())
        .await
}
