//! Repeats erasures in a partition that has gone back to before them.
//!
//! The partition's position in the list of erasures moves only once all are repeated. So whichever healer comes
//! after one that was interrupted finds the same erasures lacking, and takes up their jobs.

use std::collections::BTreeMap;

use ranknode_protocol::ErrorCode;
use ranknode_store::Error;
use sqlx::query_as;

use super::list::advance;
use super::search::{find_ids, find_jobs};
use super::{Erasure, Stage, new_pseudonym};
use crate::ledger::{LONG_QUERY_WAIT, Ledger};

impl Ledger {
    /// Erases in a partition the users who were erased after the time that it has gone back to.
    pub(crate) async fn erase_again(&self, partition: u16) -> Result<(), Error> {
        const SELECT: &str = "SELECT digest, erasure_number FROM erasures WHERE erasure_number > ? ORDER BY erasure_number";
        let (store, id, database) = (self.store(), self.id().await?, self.database());
        let from = self.erasure_position(partition).await?;
        let select = query_as::<_, (String, i64)>(database.dialect.statement(SELECT)).bind(from);
        // A user who was erased twice has one job, under the later number.
        let numbers = BTreeMap::from_iter(database.fetch(LONG_QUERY_WAIT, select).await?);
        let to = numbers.values().copied().max().unwrap_or(from);

        let mut users = find_ids(store, partition, id, &numbers.keys().cloned().collect()).await?;
        let (begun, mut jobs) = (find_jobs(store, partition).await?, Vec::new());
        for (digest, number) in numbers {
            let job = format!("{number}-{digest}");
            if let Some(user_id) =
                &users.remove(&digest).or_else(|| begun.contains(&job).then(String::new))
            {
                let erasure =
                    Erasure { job: &job, user_id, pseudonym: &new_pseudonym(), is_repeat: true };
                erasure.walk(store, partition, Stage::Erase, None).await?;
                jobs.push(job);
            }
        }
        if !store
            .ask(advance(
                partition,
                id,
                (from, to),
                &jobs.iter().map(String::as_str).collect::<Vec<_>>(),
            ))
            .await?
        {
            return Err(ErrorCode::Conflict.because("Redis has changed again").into());
        } else if !jobs.is_empty() {
            tracing::warn!(
                partition,
                users = jobs.len(),
                "Redis had gone back, so users were erased again"
            );
        }
        Ok(())
    }
}
