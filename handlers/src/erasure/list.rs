//! The ledger's list of erasures, by which an erased user stays erased when Redis goes back in time.
//!
//! Erasures are numbered, and each partition stores the number up to which it has undergone them. The list
//! has only a digest of each id, and not its pseudonym, so it does not tell which events were that user's.

use std::time::Duration;

use futures_util::FutureExt;
use ranknode_store::{Effect, Error, Operation, Step, lua};
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::Erasure;
use super::search::digest_of;
use crate::ledger::{Ledger, QUERY_WAIT, heads};

/// How long the transaction that lists an erasure may take. No event can be recorded meanwhile.
const COMMIT_WAIT: Duration = Duration::from_secs(2);

const LAST_NUMBER: &str = "SELECT COALESCE(MAX(erasure_number), 0) FROM erasures";

static POSITION: Operation<i64> = Operation::internal(lua!("position"), Effect::Read);
static ADVANCE: Operation<bool> = Operation::internal(lua!("advance"), Effect::Maintenance);

impl Ledger {
    /// The number of the last erasure, or 0.
    pub(crate) async fn last_erasure(&self) -> Result<i64, Error> {
        Ok(self.database().fetch::<(i64,)>(QUERY_WAIT, query_as(LAST_NUMBER)).await?[0].0)
    }

    /// Whether the partition has yet to undergo some of the erasures up to the one numbered `last`.
    pub(crate) async fn lacks_erasures(&self, partition: u16, last: i64) -> Result<bool, Error> {
        Ok(last > 0 && self.erasure_position(partition).await? < last)
    }

    pub(super) async fn erasure_position(&self, partition: u16) -> Result<i64, Error> {
        Ok(self.store().ask(POSITION.within(partition).arg("ledger", self.id().await?)).await?)
    }

    /// Lists an erasure that has finished in Redis, or returns `false` if a partition has gone back meanwhile.
    pub(super) async fn list_erasure(&self, erasure: &Erasure<'_>) -> Result<bool, Error> {
        let (id, store, dialect) =
            (self.id().await?.clone(), self.store().clone(), self.database().dialect);
        let (job, digest) = (erasure.job.to_owned(), digest_of(&id, erasure.user_id.as_bytes()));
        let list = async move |sql: &mut AnyConnection| {
            let (mut sql, _) = heads::lock(sql, &id).await?;
            dialect.require_durable(&mut sql).await?;
            let last: i64 = query_scalar(LAST_NUMBER).fetch_one(&mut *sql).await?;
            // The partitions and their replicas take the new number before the commit, so that none is ever seen
            // to lack it.
            let take = |partition| advance(partition, &id, (last, last + 1), &[&job]).replicated();
            if store.ask_all(take).await?.contains(&false) {
                return Ok(false);
            }
            let insert =
                dialect.statement("INSERT INTO erasures (erasure_number, digest) VALUES (?, ?)");
            query(insert).bind(last + 1).bind(digest).execute(&mut *sql).await?;
            sql.commit().await?;
            Ok(true)
        };
        self.database().within(COMMIT_WAIT, |sql| async move { list(sql).await }.boxed()).await
    }

    /// Whether no partition has gone back since the erasure finished there.
    pub(super) async fn is_still_erased(&self, erasure: &Erasure<'_>) -> Result<bool, Error> {
        let id = self.id().await?;
        Ok(!self
            .store()
            .ask_all(|partition| advance(partition, id, (0, 0), &[erasure.job]))
            .await?
            .contains(&false))
    }
}

/// The step of `advance.lua`.
pub(super) fn advance(
    partition: u16,
    ledger_id: &str,
    (from, to): (i64, i64),
    jobs: &[&str],
) -> Step<bool> {
    ADVANCE
        .within(partition)
        .arg("ledger", ledger_id)
        .arg("from", from)
        .arg("to", to)
        .arg("jobs", jobs)
}
