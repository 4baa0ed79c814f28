//! The walk over Redis and the walk over SQL, which envelopes and goods share.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use ranknode_protocol::ErrorCode;
use ranknode_protocol::params::Name;
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row as _, query};

use super::Findings;
use crate::ledger::rows::Row;
use crate::store::Operation;
use crate::store::keys::Family;
use crate::{Error, Ledger, Store};

/// How long one query may take. It can sum every event of a thousand goods.
pub(super) const QUERY_WAIT: Duration = Duration::from_secs(600);

const PAGE_ROWS: usize = 1_000;

/// A kind of record, as Redis has it.
pub(super) trait Subject: DeserializeOwned + 'static {
    type Row: Row + for<'r> FromRow<'r, AnyRow>;

    /// Its key family, which is also what a report calls it.
    const NAME: &str;
    const ID_COLUMN: &str;
    /// Expressions over a row's events, whose sums `check_row` is given.
    const SUMS: &[&str];

    fn inspection() -> &'static Operation<Option<Self>>;

    /// The ledger that has a row for it, and the revision that the row should have.
    fn recorded_as(&self) -> Option<(&str, i64)>;

    /// The revision of a row with this record's id, if it is this record's.
    fn revision_of(&self, row: &Self::Row) -> Option<i64>;

    /// Whether Redis should still have the record of `row`.
    fn is_live(row: &Self::Row) -> bool;

    fn check(&self, findings: &mut Findings);

    fn compare(&self, row: &Self::Row, findings: &mut Findings);

    fn check_row(row: &Self::Row, sums: &[i64], findings: &mut Findings);

    /// Returns the number of records in Redis.
    async fn audit(
        store: &Store,
        ledger: Option<&Ledger>,
        report: &mut impl FnMut(&str),
    ) -> Result<u64, Error> {
        let mut report = |id: &str, findings: Findings| {
            for mismatch in findings.0 {
                report(&format!("{} {id:?}: {mismatch}", Self::NAME));
            }
        };
        let mut count = 0;
        for partition in store.partitions() {
            count += walk_redis::<Self>(store, ledger, partition, &mut report).await?;
        }
        if let Some(ledger) = ledger {
            walk_sql::<Self>(store, ledger, &mut report).await?;
        }
        Ok(count)
    }
}

async fn walk_redis<T: Subject>(
    store: &Store,
    ledger: Option<&Ledger>,
    partition: u16,
    report: &mut impl FnMut(&str, Findings),
) -> Result<u64, Error> {
    let start = Family::named(T::NAME).start;
    let (mut scan, mut count) = (store.scan(partition, start), 0);
    while let Some(keys) = scan.next_page().await? {
        let ids = keys.iter().map(|key| String::from_utf8_lossy(&key[start.len()..]));
        let ids: Vec<_> = ids.collect();
        let records = join_all(ids.iter().map(|id| inspect::<T>(store, id))).await;
        if let Some(ledger) = ledger {
            ledger.catch_up_with(partition).await?;
        }
        for (id, record) in ids.iter().zip(records) {
            let mut findings = Findings::default();
            match record? {
                Ok(None) => continue,
                Ok(Some(record)) => {
                    record.check(&mut findings);
                    if let Some(ledger) = ledger {
                        compare_with_sql(store, ledger, id, record, &mut findings).await?;
                    }
                }
                Err(damage) => findings.add(damage),
            }
            count += 1;
            report(id, findings);
        }
    }
    Ok(count)
}

/// The inner error says how a record is too damaged to read.
async fn inspect<T: Subject>(store: &Store, id: &str) -> Result<Result<Option<T>, String>, Error> {
    /// A record may bring 100,000 rows with it, so a batch takes only a few.
    const WORK: i64 = 1_000;

    match store.ask(T::inspection().on(&Name::from(id)).rows(WORK)).await {
        Err(error) if error.code == ErrorCode::Internal => Ok(Err(error.message)),
        outcome => Ok(Ok(outcome?)),
    }
}

/// `record` was read before the ledger last caught up, so its row cannot rightly be older.
async fn compare_with_sql<T: Subject>(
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
    let rows = select::<T>(ledger, "", "= ?", id).await?;
    let rows = rows.iter().map(T::Row::from_row).collect::<Result<Vec<_>, _>>()?;
    match rows.iter().find_map(|row| Some((row, record.revision_of(row)?))) {
        None => findings.add("SQL has no row for it"),
        Some((row, in_sql)) if in_sql == revision => record.compare(row, findings),
        Some((_, in_sql)) => {
            let now = inspect::<T>(store, id).await?.ok().flatten();
            let now = now.as_ref().and_then(T::recorded_as).map_or(revision, |(_, now)| now);
            let has_moved_on = (revision..=now).contains(&in_sql);
            if !has_moved_on {
                findings.expect_same("the revision", now, in_sql);
            }
        }
    }
    Ok(())
}

async fn walk_sql<T: Subject>(
    store: &Store,
    ledger: &Ledger,
    report: &mut impl FnMut(&str, Findings),
) -> Result<(), Error> {
    let sum_of = |terms: &&str| {
        format!(
            ", (SELECT {} FROM events e WHERE e.target_id = r.{} AND e.seq BETWEEN r.first_seq AND r.last_seq)",
            ledger.database().dialect.sum(terms),
            T::ID_COLUMN
        )
    };
    let sums: String = T::SUMS.iter().map(sum_of).collect();
    let mut after = String::new();
    loop {
        let mut page = select::<T>(ledger, &sums, "> ?", &after).await?;
        let Some(last) = page.last() else { return Ok(()) };
        after = last.try_get(T::ID_COLUMN)?;
        if page.len() == PAGE_ROWS {
            // The page may end among the rows of one id.
            page.retain(|row| row.try_get::<&str, _>(T::ID_COLUMN).is_ok_and(|id| id != after));
            page.extend(select::<T>(ledger, &sums, "= ?", &after).await?);
        }
        for stored in page {
            let (id, row) = (stored.try_get(T::ID_COLUMN)?, T::Row::from_row(&stored)?);
            let sums = (T::Row::COLUMNS.len()..stored.len()).map(|column| stored.try_get(column));
            let mut findings = Findings::default();
            T::check_row(&row, &sums.collect::<Result<Vec<_>, _>>()?, &mut findings);
            if T::is_live(&row) && matches!(inspect::<T>(store, id).await?, Ok(None)) {
                findings.add("SQL has it, but Redis does not");
            }
            report(id, findings);
        }
    }
}

/// A page of the rows whose id meets `condition`, with `more` columns.
async fn select<T: Subject>(
    ledger: &Ledger,
    more: &str,
    condition: &str,
    id: &str,
) -> Result<Vec<AnyRow>, Error> {
    let (columns, table, key) = (T::Row::COLUMNS.join(", "), T::Row::TABLE, T::ID_COLUMN);
    let text = format!(
        "SELECT {columns}{more} FROM {table} r WHERE {key} {condition} ORDER BY {key} LIMIT {PAGE_ROWS}"
    );
    let select = query(ledger.database().dialect.statement(&text)).bind(id.to_owned());
    ledger
        .database()
        .within(QUERY_WAIT, |sql| async { Ok(select.fetch_all(sql).await?) }.boxed())
        .await
}
