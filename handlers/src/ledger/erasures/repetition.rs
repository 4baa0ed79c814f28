//! Repeats erasures in a partition that has gone back to before them.
//!
//! The partition's position in the list of erasures moves only after the last stage. So whichever node comes
//! after one that was interrupted finds the same erasures lacking, and takes up their jobs.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use ranknode_store::{Effect, Error, Operation, lua};
use sqlx::{query_as, query_scalar};
use tokio::time::sleep;

use super::{ADVANCE, LAST_NUMBER};
use crate::erasure::search::{find_ids, find_jobs};
use crate::erasure::{Erasure, Stage, new_pseudonym};
use crate::ledger::Ledger;
use crate::ledger::drain::is_redis_outage;
use crate::ledger::heads::QUERY_WAIT;
use crate::ledger::healing::LONG_QUERY_WAIT;

/// How often the partitions are compared with the list.
const INTERVAL: Duration = Duration::from_secs(1);

static POSITION: Operation<i64> = Operation::internal(lua!("position"), Effect::Read);

/// Erasures whose users' ids have left a partition again, and whose pseudonyms still have open scores.
#[must_use]
pub(in crate::ledger) struct Repetition {
    pub partition: u16,
    /// The partition's position, and the number of the last erasure that it lacked.
    from: i64,
    to: i64,
    jobs: Vec<String>,
}

impl Ledger {
    /// Erases in a partition the users who were erased after the time that it has gone back to.
    pub(in crate::ledger) async fn erase_again(&self, partition: u16) -> Result<Repetition, Error> {
        let (store, id, database) = (self.store(), self.id().await?, self.database());
        let position_step = || POSITION.within(partition).arg("ledger", id);
        let select = "SELECT erasure_number, digest FROM erasures WHERE erasure_number > ? \
                      ORDER BY erasure_number";
        let select =
            query_as(database.dialect.statement(select)).bind(store.ask(position_step()).await?);
        let mut lacking: Vec<(i64, String)> = database
            .within(LONG_QUERY_WAIT, |sql| async { Ok(select.fetch_all(sql).await?) }.boxed())
            .await?;
        // An erasure that was listed just now has moved the position since that was read.
        let from = store.ask(position_step()).await?;
        lacking.retain(|&(number, _)| number > from);
        let Some(&(to, _)) = lacking.last() else {
            return Ok(Repetition { partition, from, to: from, jobs: Vec::new() });
        };

        // A user who was erased twice has one job, under the later number.
        let digests = lacking.into_iter().map(|(number, digest)| (digest, number));
        let numbers: BTreeMap<String, i64> = digests.collect();
        let mut users = find_ids(store, partition, id, &numbers.keys().cloned().collect()).await?;
        let (begun, mut jobs) = (find_jobs(store, partition).await?, Vec::new());
        for (digest, number) in numbers {
            let job = format!("{number}-{digest}");
            let user_id = users.remove(&digest).or_else(|| begun.contains(&job).then(String::new));
            if let Some(user_id) = &user_id {
                let erasure = Erasure { job: &job, user_id, pseudonym: &new_pseudonym() };
                erasure.finish(store, partition, Stage::EraseAgain).await?;
                jobs.push(job);
            }
        }
        Ok(Repetition { partition, from, to, jobs })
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
        if self.database().outage().is_some() {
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
                self.erase_again(partition).await?.finish(self).await?;
            }
        }
        Ok(())
    }
}

impl Repetition {
    /// Deletes the pseudonyms' open scores, and moves the partition's position. It must wait until the
    /// partition has the ledger's events, since a claim of a prize shows that its period is final.
    pub async fn finish(self, ledger: &Ledger) -> Result<(), Error> {
        let (Self { partition, from, to, jobs }, store) = (self, ledger.store());
        for job in &jobs {
            let erasure = Erasure { job, user_id: "", pseudonym: "" };
            erasure.finish(store, partition, Stage::DropOpen).await?;
        }
        let advance = ADVANCE.within(partition).arg("ledger", ledger.id().await?);
        let advance = advance.arg("from", from).arg("to", to).arg("jobs", &jobs);
        if to > from && store.ask(advance).await? && !jobs.is_empty() {
            tracing::warn!(
                partition,
                users = jobs.len(),
                "Redis had gone back, so users were erased again"
            );
        }
        Ok(())
    }
}
