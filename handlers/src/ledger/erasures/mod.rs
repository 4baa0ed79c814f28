//! The ledger's list of erasures, by which an erased user stays erased when Redis goes back in time.
//!
//! Erasures are numbered, and each partition stores the number up to which it has undergone them. The list
//! has only a digest of each id, and not its pseudonym, so it does not tell which events were that user's.

mod renaming;

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use ranknode_protocol::CallError;
use ranknode_store::{Effect, Error, Operation, Store, lua};
use sqlx::{AnyConnection, Connection, query, query_as, query_scalar};
use tokio::time::sleep;

use super::drain::is_redis_outage;
use super::heads::QUERY_WAIT;
use super::healing::LONG_QUERY_WAIT;
use super::{Dialect, Ledger, recording};
use crate::erasure::search::{digest_of, find_ids};
use crate::erasure::{Erasure, Stage, new_pseudonym};

/// How often the partitions are compared with the list.
const INTERVAL: Duration = Duration::from_secs(1);

/// How long the transaction that lists an erasure may take.
const COMMIT_WAIT: Duration = Duration::from_secs(3);

const LAST_NUMBER: &str = "SELECT COALESCE(MAX(erasure_number), 0) FROM erasures";

static POSITION: Operation<i64> = Operation::internal(lua!("position"), Effect::Read);
static ADVANCE: Operation<bool> = Operation::internal(lua!("advance"), Effect::Write);

impl Ledger {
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

    /// Erases in a partition the users who were erased after the time that it has gone back to. Returns the
    /// jobs, for [`Self::drop_open_scores`].
    pub(super) async fn erase_again(&self, partition: u16) -> Result<Vec<String>, Error> {
        let (store, id, database) = (self.store(), self.id().await?, self.database());
        let position_step = || POSITION.within(partition).arg("ledger", id);
        let select = "SELECT erasure_number, digest FROM erasures WHERE erasure_number > ?";
        let select =
            query_as(database.dialect.statement(select)).bind(store.ask(position_step()).await?);
        let mut lacking: Vec<(i64, String)> = database
            .within(LONG_QUERY_WAIT, |sql| async { Ok(select.fetch_all(sql).await?) }.boxed())
            .await?;
        // An erasure that was listed just now has moved the position since that was read.
        let position = store.ask(position_step()).await?;
        lacking.retain(|&(number, _)| number > position);
        let Some(last) = lacking.iter().map(|&(number, _)| number).max() else {
            return Ok(Vec::new());
        };

        let digests = lacking.into_iter().map(|(_, digest)| digest).collect();
        let (users, mut jobs) = (find_ids(store, partition, id, &digests).await?, Vec::new());
        for (digest, user_id) in &users {
            let job = format!("{last}-{digest}");
            let erasure = Erasure { job: &job, user_id, pseudonym: &new_pseudonym() };
            erasure.finish(store, partition, Stage::EraseAgain).await?;
            jobs.push(job);
        }
        let advance =
            ADVANCE.within(partition).arg("ledger", id).arg("from", position).arg("to", last);
        if store.ask(advance.arg("jobs", &jobs)).await? && !users.is_empty() {
            tracing::warn!(
                partition,
                users = users.len(),
                "Redis had gone back, so users were erased again"
            );
        }
        Ok(jobs)
    }

    /// Ends the `jobs` of [`Self::erase_again`] by deleting their pseudonyms' open scores. It must wait until
    /// the partition has the ledger's events, since a claim of a prize shows that its period is final.
    pub(super) async fn drop_open_scores(
        &self,
        partition: u16,
        jobs: &[String],
    ) -> Result<(), Error> {
        for job in jobs {
            // Redis has the job's pseudonym, and the id is no longer needed.
            let erasure = Erasure { job, user_id: "", pseudonym: "" };
            erasure.finish(self.store(), partition, Stage::DropOpen).await?;
        }
        Ok(())
    }

    /// Repeats erasures in a Redis that has lost an erasure but no event. Such a Redis is not held for
    /// healing, so no healer would repeat them.
    pub(crate) async fn keep_users_erased(self) {
        let mut logged = None;
        loop {
            sleep(INTERVAL).await;
            let cause =
                self.erase_again_where_needed().await.err().filter(|error| !is_redis_outage(error));
            let cause = cause.map(|error| error.to_string());
            if cause.is_some() && cause != logged && self.database().outage().is_none() {
                tracing::warn!(cause, "Redis cannot be compared with the ledger's erasures");
            }
            logged = cause;
        }
    }

    async fn erase_again_where_needed(&self) -> Result<(), Error> {
        if !self.can_heal() || self.database().outage().is_some() {
            return Ok(());
        }
        let select = query_scalar::<_, i64>(LAST_NUMBER);
        let last = self
            .database()
            .within(QUERY_WAIT, |sql| async { Ok(select.fetch_one(sql).await?) }.boxed());
        let (last, store, id) = (last.await?, self.store(), self.id().await?);
        if last == 0 {
            return Ok(());
        }
        let positions = store
            .partitions()
            .map(|partition| store.ask(POSITION.within(partition).arg("ledger", id)));
        let positions = store.partitions().zip(join_all(positions).await);
        for (partition, _) in
            positions.filter(|(_, position)| position.as_ref().is_ok_and(|&at| at < last))
        {
            // A partition that also lacks events is left to its healer.
            if !self.hold_what_is_behind().await?.contains(&partition) {
                self.drop_open_scores(partition, &self.erase_again(partition).await?).await?;
            }
        }
        Ok(())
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
