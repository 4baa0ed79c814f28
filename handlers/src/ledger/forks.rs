//! Forks: entries that were journaled by a Redis which lacked some of the events before them.
//!
//! From a fork on, a row of the ledger shows only what one side did, and an event can repeat one of the other
//! side. `ranknode recover` merges the two, and marks the fork as merged.

use std::ops::RangeInclusive;

use futures_util::FutureExt;
use ranknode_store::Error;
use sqlx::{AnyConnection, query, query_as};

use super::dialect::Dialect;
use super::heads::QUERY_WAIT;
use super::rows::row;
use super::{Database, Ledger};

row! {
    #[derive(Clone)]
    Fork in "forks" {
        /// The number of the entry's first event.
        seq: i64,
        /// The partition's events from this number to the next are those that Redis lacked.
        first_missing_seq: i64,
        last_missing_seq: i64,
        /// 1 once it has been merged, and until then 0.
        is_merged: i64,
    }
}

const SELECT: &str = "SELECT seq, first_missing_seq, last_missing_seq, is_merged FROM forks";

impl Fork {
    pub fn new(seq: i64, missing: RangeInclusive<i64>) -> Self {
        let (first_missing_seq, last_missing_seq) = missing.into_inner();
        Self { seq, first_missing_seq, last_missing_seq, is_merged: 0 }
    }

    pub fn missing(&self) -> RangeInclusive<i64> {
        self.first_missing_seq..=self.last_missing_seq
    }
}

impl Database {
    /// Every fork, merged or not. Each comes of an incident, so there are few.
    pub async fn forks(&self) -> Result<Vec<Fork>, Error> {
        self.within(QUERY_WAIT, |sql| async { Ok(query_as(SELECT).fetch_all(sql).await?) }.boxed())
            .await
    }
}

/// The forks from `seq` on.
pub(super) async fn from(
    sql: &mut AnyConnection,
    dialect: Dialect,
    seq: i64,
) -> Result<Vec<Fork>, Error> {
    let select = dialect.statement(&format!("{SELECT} WHERE seq >= ?"));
    Ok(query_as(select).bind(seq).fetch_all(sql).await?)
}

/// Marks the forks up to `seq` as merged.
pub(crate) async fn mark_merged(ledger: &Ledger, seq: i64) -> Result<(), Error> {
    let database = ledger.database();
    let update = database.dialect.statement("UPDATE forks SET is_merged = 1 WHERE seq <= ?");
    let update = query(update).bind(seq);
    database.within(QUERY_WAIT, |sql| async { Ok(update.execute(sql).await?) }.boxed()).await?;
    Ok(())
}
