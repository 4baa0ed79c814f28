//! The ledger's list of erasures, by which an erased user stays erased when Redis goes back in time.
//!
//! Erasures are numbered, and each partition stores the number up to which it has undergone them. The list
//! has only a digest of each id, and not its pseudonym, so it does not tell which events were that user's.

mod renaming;
mod repetition;

use std::time::Duration;

use futures_util::FutureExt;
use ranknode_protocol::CallError;
use ranknode_store::{Effect, Error, Operation, Store, lua};
use sqlx::{AnyConnection, Connection, query, query_scalar};
use tokio::time::timeout;

use super::{Dialect, Ledger, recording};
use crate::erasure::Erasure;
use crate::erasure::search::digest_of;

/// How long a call waits for the ledger to take the events that are still in Redis.
const DRAIN_WAIT: Duration = Duration::from_secs(2);

/// How long the transaction that lists an erasure may take.
const COMMIT_WAIT: Duration = Duration::from_secs(3);

const LAST_NUMBER: &str = "SELECT COALESCE(MAX(erasure_number), 0) FROM erasures";

static ADVANCE: Operation<bool> = Operation::internal(lua!("advance"), Effect::Write);
static IS_DRAINED: Operation<bool> = Operation::internal(lua!("is_drained"), Effect::Write);

impl Ledger {
    /// Takes the events that may name the user out of Redis. Returns whether they have all left it.
    ///
    /// That can take longer than a call may wait, under a backlog or if the database flushes late. The nodes'
    /// drainers then go on, and a later call finds it done.
    pub(crate) async fn drain_for(&self, erasure: &Erasure<'_>) -> Result<bool, Error> {
        let is_drained = |partition| IS_DRAINED.within(partition).arg("job", erasure.job);
        if !self.store().ask_all(is_drained).await?.contains(&false) {
            return Ok(true);
        }
        Ok(timeout(DRAIN_WAIT, self.catch_up()).await.ok().transpose()?.is_some())
    }

    /// Lists an erasure that has finished in Redis, or returns `false` if a partition has gone back meanwhile.
    ///
    /// This must be called before any event is renamed. Healing would otherwise give Redis a claim under the
    /// pseudonym, while Redis still knew the user by id, and the user could claim again.
    pub(crate) async fn record_erasure(&self, erasure: &Erasure<'_>) -> Result<bool, Error> {
        let (id, store, job) =
            (self.id().await?.clone(), self.store().clone(), erasure.job.to_owned());
        let digest = digest_of(&id, erasure.user_id.as_bytes());
        let (database, _lock) = (self.database(), self.0.commit_lock.lock().await);
        let dialect = database.dialect;
        database
            .within(COMMIT_WAIT, |sql| record(sql, dialect, store, id, job, digest).boxed())
            .await
    }

    /// Whether no partition has gone back since the erasure finished there.
    pub(crate) async fn is_still_erased(&self, erasure: &Erasure<'_>) -> Result<bool, Error> {
        Ok(advance_all(self.store(), self.id().await?, (0, 0), erasure.job).await?)
    }
}

/// The partitions take the new number before the commit, so that none is ever seen to lack it.
async fn record(
    sql: &mut AnyConnection,
    dialect: Dialect,
    store: Store,
    ledger_id: String,
    job: String,
    digest: String,
) -> Result<bool, Error> {
    let mut sql = sql.begin().await?;
    recording::lock(&mut sql, &ledger_id).await?;
    dialect.make_durable(&mut sql).await?;
    let last: i64 = query_scalar(LAST_NUMBER).fetch_one(&mut *sql).await?;
    if !advance_all(&store, &ledger_id, (last, last + 1), &job).await? {
        return Ok(false);
    }
    let insert = dialect.statement("INSERT INTO erasures (erasure_number, digest) VALUES (?, ?)");
    query(insert).bind(last + 1).bind(digest).execute(&mut *sql).await?;
    sql.commit().await?;
    Ok(true)
}

/// Returns whether the job is finished in every partition.
async fn advance_all(
    store: &Store,
    ledger_id: &str,
    (from, to): (i64, i64),
    job: &str,
) -> Result<bool, CallError> {
    let advance = |partition| {
        let step = ADVANCE.within(partition).arg("ledger", ledger_id);
        step.arg("from", from).arg("to", to).arg("jobs", [job])
    };
    Ok(!store.ask_all(advance).await?.contains(&false))
}
