//! The request ids of the calls that made events. The ledger keeps them until they expire, so that a retry
//! of a call that healing brought back gets its first reply.

use std::ops::RangeInclusive;
use std::time::Duration;

use futures_util::FutureExt;
use ranknode_store::{Error, StoredRequest};
use sqlx::{AnyConnection, query, query_as, query_scalar};
use tokio::time::sleep;

use super::dialect::Dialect;
use super::inserts::Inserts;
use super::rows::{row, statement_sized, tuple};
use super::{Ledger, QUERY_WAIT};

/// The most bytes of outcomes in one statement, which keeps it within MySQL's `max_allowed_packet`.
const STATEMENT_BYTES: usize = 2 << 20;

/// How often expired rows are deleted, and how many in one step.
const PRUNE_INTERVAL: Duration = Duration::from_secs(5);
const PRUNED_ROWS: usize = 256;

/// How far the node's clock may be ahead of Redis's, which gave the rows their times.
const CLOCK_ALLOWANCE: Duration = Duration::from_secs(10);

row! {
    /// The request ids of one batch.
    BatchRequests in "requests" {
        /// The number of the batch's first event.
        first_seq: i64,
        at_ms: i64,
        /// When the last of them expires.
        expires_at_ms: i64,
        /// As `journal.lua` packed them.
        outcomes: Vec<u8>,
    }
}

/// A request id, with the number of its call's last event.
pub(crate) struct Request {
    pub stored: StoredRequest,
    pub seq: i64,
}

impl BatchRequests {
    /// `None` if `outcomes` is damaged.
    pub fn new(first_seq: i64, at_ms: i64, outcomes: Vec<u8>) -> Option<Self> {
        let expires_at_ms = at_ms + i64::from(StoredRequest::longest_seconds(&outcomes)?) * 1_000;
        Some(Self { first_seq, at_ms, expires_at_ms, outcomes })
    }

    fn unpack(&self) -> Result<impl Iterator<Item = Request>, Error> {
        let Self { first_seq, at_ms, .. } = *self;
        let requests = StoredRequest::in_journal(&self.outcomes, at_ms).ok_or_else(|| {
            Error::Ledger(format!("the row {first_seq} of `requests` is damaged: delete it"))
        })?;
        let request = move |(index, stored)| Request { stored, seq: first_seq + index as i64 };
        Ok(requests.into_iter().map(request))
    }
}

pub(super) async fn write(inserts: &mut Inserts<'_>, rows: &[BatchRequests]) -> Result<(), Error> {
    let largest = rows.iter().map(|row| row.outcomes.len()).max().unwrap_or(1);
    for rows in rows.chunks(STATEMENT_BYTES.div_ceil(largest)) {
        inserts.add(rows, "").await?;
    }
    Ok(())
}

/// The request ids of the batches whose first event is in `seqs`.
pub(crate) async fn read(
    sql: &mut AnyConnection,
    dialect: Dialect,
    seqs: RangeInclusive<i64>,
) -> Result<Vec<Request>, Error> {
    let select = dialect.statement(
        "SELECT first_seq, at_ms, expires_at_ms, outcomes FROM requests \
         WHERE first_seq BETWEEN ? AND ? ORDER BY first_seq",
    );
    let rows: Vec<BatchRequests> =
        query_as(select).bind(*seqs.start()).bind(*seqs.end()).fetch_all(sql).await?;
    let mut requests = Vec::new();
    for row in &rows {
        requests.extend(row.unpack()?);
    }
    Ok(requests)
}

impl Ledger {
    pub(crate) async fn keep_pruning_requests(self) {
        let (database, mut has_warned) = (self.database(), false);
        loop {
            sleep(PRUNE_INTERVAL).await;
            while database.outage().is_none() {
                let before =
                    jiff::Timestamp::now().as_millisecond() - CLOCK_ALLOWANCE.as_millis() as i64;
                let dialect = database.dialect;
                match database.within(QUERY_WAIT, |sql| prune(sql, dialect, before).boxed()).await {
                    Ok(PRUNED_ROWS) => {}
                    Err(error) if !std::mem::replace(&mut has_warned, true) => {
                        tracing::warn!(
                            cause = error.to_string(),
                            "expired request ids stay in SQL"
                        );
                    }
                    _ => break,
                }
            }
        }
    }
}

/// Deletes some of the rows that expired before `time_ms`, and returns how many.
async fn prune(sql: &mut AnyConnection, dialect: Dialect, time_ms: i64) -> Result<usize, Error> {
    let select =
        format!("SELECT first_seq FROM requests WHERE expires_at_ms < ? LIMIT {PRUNED_ROWS}");
    let expired: Vec<i64> =
        query_scalar(dialect.statement(&select)).bind(time_ms).fetch_all(&mut *sql).await?;
    for seqs in statement_sized(&expired) {
        let delete = format!("DELETE FROM requests WHERE first_seq IN {}", tuple(seqs.len()));
        let delete =
            seqs.iter().fold(query(dialect.statement(&delete)), |delete, &seq| delete.bind(seq));
        delete.execute(&mut *sql).await?;
    }
    Ok(expired.len())
}
