//! Moves a partition's journal to SQL: read its oldest entries, commit them, and trim them once the commit is
//! on disk.
//!
//! A crash between the steps, or two nodes at once, can deliver an entry twice. `recording.rs` skips an entry
//! that the ledger already has.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::join_all;
use ranknode_protocol::ErrorCode;
use ranknode_store::{Effect, Error, Operation, StoreRecord, lua};
use serde::Deserialize;
use tokio::time::{sleep, sleep_until};

use super::Ledger;
use super::journal::JournalEntry;
use super::recording::{self, Delivery, Recorded};

/// The pause after a journal was emptied. Events that gather meanwhile share a commit.
const INTERVAL: Duration = Duration::from_millis(200);

/// The pause after a failure.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// How long one transaction may take.
const COMMIT_WAIT: Duration = Duration::from_secs(30);

/// A read of the journal counts as this many rows of its batch. It must not wait its turn behind callers.
const READ_ROWS: i64 = 1_000;

static READ: Operation<Read> = Operation::internal(lua!("read"), Effect::Read);
static TRIM: Operation<u32> = Operation::internal(lua!("trim"), Effect::Maintenance);

/// What one read of a journal found.
#[derive(Deserialize)]
struct Read {
    entries: Vec<JournalEntry>,
    has_more: bool,
    /// Whether the entries are those behind the one that was asked for, and not the journal's oldest.
    continues: bool,
    record: StoreRecord,
}

struct Drainer<'a> {
    ledger: &'a Ledger,
    partition: u16,
    /// The commits that the database may not have on disk yet, oldest first. Most databases never have any.
    untrimmed: VecDeque<Commit>,
}

struct Commit {
    entries: Vec<Recorded>,
    /// Its last entry, behind which the next read starts, and that entry's stream id.
    last_entry: Recorded,
    last_stream_id: String,
    /// When it will be on disk, unless it is already.
    flushed_at: Option<Instant>,
}

impl Ledger {
    /// Returns once the ledger has every event from before this call.
    pub async fn catch_up(&self) -> Result<(), Error> {
        // A partition that is away must not keep the events of the others from the ledger.
        let partitions = self.0.store.partitions();
        join_all(partitions.map(|partition| self.catch_up_with(partition)))
            .await
            .into_iter()
            .collect()
    }

    pub(crate) async fn catch_up_with(&self, partition: u16) -> Result<(), Error> {
        let mut drainer = Drainer { ledger: self, partition, untrimmed: VecDeque::new() };
        while drainer.drain_some().await? {}
        drainer.trim_all().await
    }

    pub(crate) async fn keep_draining(self, partition: u16) {
        let mut drainer = Drainer { ledger: &self, partition, untrimmed: VecDeque::new() };
        let mut logged = None;
        loop {
            match drainer.drain_some().await {
                Ok(true) => {}
                Ok(false) => {
                    if logged.take().is_some() {
                        tracing::info!(partition, "the ledger takes events again");
                    }
                    sleep(INTERVAL).await;
                }
                Err(error) => {
                    // What was committed may be lost, so the next try starts from the journal's oldest entry.
                    drainer.untrimmed.clear();
                    self.0.wake_healer.notify_one();
                    let cause = error.to_string();
                    if !is_redis_outage(&error) && logged.as_ref() != Some(&cause) {
                        tracing::warn!(partition, cause, "events do not reach the ledger");
                        logged = Some(cause);
                    }
                    sleep(RETRY_INTERVAL).await;
                }
            }
        }
    }
}

/// Whether Redis is away. The store logs that itself, so the ledger's tasks do not.
pub(super) fn is_redis_outage(error: &Error) -> bool {
    use ErrorCode::{OutcomeUnknown, Unavailable};

    matches!(error, Error::Store(error) if matches!(error.code, Unavailable | OutcomeUnknown))
}

impl Drainer<'_> {
    /// Returns whether the journal had more than one transaction takes.
    async fn drain_some(&mut self) -> Result<bool, Error> {
        let (ledger, previous) = (self.ledger, self.untrimmed.back());
        let after = previous.map(|commit| (&commit.last_stream_id, &commit.last_entry.batch));
        let read =
            READ.within(self.partition).arg("ledger", ledger.id().await?).arg("after", after);
        let Read { entries, has_more, continues, record } =
            ledger.store().ask(read.rows(READ_ROWS).work(1)).await?;
        if record.healing.is_some() {
            ledger.0.wake_healer.notify_one();
        }
        if let Some(last) = entries.last() {
            let last_stream_id = last.stream_id.clone();
            let previous = previous.filter(|_| continues).map(|commit| commit.last_entry.clone());
            let (entries, flush_delay) = self.commit(record, previous, entries).await?;
            let last_entry = entries[entries.len() - 1].clone();
            ledger.announce(last_entry.last_seq);
            let flushed_at = flush_delay.map(|delay| Instant::now() + delay);
            self.untrimmed.push_back(Commit { entries, last_entry, last_stream_id, flushed_at });
        }
        let is_flushed =
            |commit: &mut Commit| commit.flushed_at.is_none_or(|at| at <= Instant::now());
        while let Some(commit) = self.untrimmed.pop_front_if(is_flushed) {
            self.trim(commit).await?;
        }
        Ok(has_more)
    }

    async fn commit(
        &self,
        record: StoreRecord,
        previous: Option<Recorded>,
        entries: Vec<JournalEntry>,
    ) -> Result<(Vec<Recorded>, Option<Duration>), Error> {
        let (ledger, database) = (self.ledger, self.ledger.database());
        ledger.require_not_known_gone_back()?;
        let ledger_id = ledger.id().await?.clone();
        let delivery = Delivery { ledger_id, partition: self.partition, record, previous, entries };
        let (dialect, _lock) = (database.dialect, ledger.0.commit_lock.lock().await);
        database.within(COMMIT_WAIT, |sql| recording::record(sql, dialect, delivery).boxed()).await
    }

    async fn trim_all(&mut self) -> Result<(), Error> {
        while let Some(commit) = self.untrimmed.pop_front() {
            self.trim(commit).await?;
        }
        Ok(())
    }

    async fn trim(&self, commit: Commit) -> Result<(), Error> {
        if let Some(flushed_at) = commit.flushed_at {
            sleep_until(flushed_at.into()).await;
            let (database, entry) = (self.ledger.database(), commit.last_entry);
            let dialect = database.dialect;
            database
                .within(COMMIT_WAIT, |sql| recording::require_recorded(sql, dialect, entry).boxed())
                .await?;
        }
        let trim = TRIM.within(self.partition).arg("committed", commit.entries);
        self.ledger.0.store.ask(trim).await?;
        Ok(())
    }
}
