//! Moves a partition's journal to SQL: read the head, commit it, and only then trim it.
//!
//! A crash between the steps, or two nodes at once, bring entries twice. Recording skips those.

use std::mem::discriminant;
use std::time::Duration;

use futures_util::FutureExt;
use serde_bytes::ByteBuf;
use tokio::time::sleep;

use super::{Ledger, recording};
use crate::Error;
use crate::store::script::lua;
use crate::store::{Effect, Operation};

/// The pause after a journal was emptied. Events that gather meanwhile share a commit.
const INTERVAL: Duration = Duration::from_millis(200);

/// The pause after a failure.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// How long one transaction may take.
const COMMIT_WAIT: Duration = Duration::from_secs(30);

/// A read of the journal can be as large as this many rows.
const READ_WORK: i64 = 1_000;

/// A batch's name, and its packed events and snapshots.
pub(super) type JournalEntry = (String, ByteBuf);

static READ: Operation<(bool, Vec<JournalEntry>)> = Operation::internal(lua!("read"), Effect::Read);
static TRIM: Operation<u32> = Operation::internal(lua!("trim"), Effect::Maintenance);

impl Ledger {
    /// Returns once the ledger has every event from before this call.
    pub async fn catch_up(&self) -> Result<(), Error> {
        for partition in self.0.store.partitions() {
            self.catch_up_with(partition).await?;
        }
        Ok(())
    }

    pub(crate) async fn catch_up_with(&self, partition: u16) -> Result<(), Error> {
        while self.drain_some(partition).await? {}
        Ok(())
    }

    pub(crate) async fn keep_draining(self, partition: u16) {
        loop {
            let drained = self.catch_up_with(partition).await;
            // A lane reports its own failures.
            if let Err(error) = &drained
                && !matches!(error, Error::Store(error) if error.code != ranknode_protocol::ErrorCode::Conflict)
                && self.0.turn.lock().await.replace(discriminant(error))
                    != Some(discriminant(error))
            {
                tracing::warn!(cause = error.to_string(), "events do not reach the ledger");
            }
            sleep(if drained.is_ok() { INTERVAL } else { RETRY_INTERVAL }).await;
        }
    }

    /// Returns whether the journal had more than one transaction takes.
    async fn drain_some(&self, partition: u16) -> Result<bool, Error> {
        let (store, dialect) = (&self.0.store, self.database().dialect);
        let awaits_replicas = store.config().min_replicas > 0;
        let read =
            READ.within(partition).arg(self.id().await?).arg(awaits_replicas).rows(READ_WORK);
        let (has_more, entries) = store.ask(read).await?;
        if entries.is_empty() {
            return Ok(false);
        }
        let trim =
            TRIM.within(partition).arg(entries.iter().map(|(name, _)| name).collect::<Vec<_>>());
        let last_seq = {
            let mut failure = self.0.turn.lock().await;
            let database = self.database();
            let last_seq = database
                .within(COMMIT_WAIT, |sql| recording::record(sql, dialect, entries).boxed())
                .await?;
            if failure.take().is_some() {
                tracing::info!("the ledger takes events again");
            }
            last_seq
        };
        store.ask(trim.arg(last_seq)).await?;
        Ok(has_more)
    }
}
