//! Moves a partition's journal to SQL: read its oldest entries, commit them, release the replies that waited for
//! them, and trim them.
//!
//! A crash between the steps, or two nodes at once, can deliver an entry twice. `recording.rs` skips an entry
//! that the ledger already has.

use std::time::{Duration, Instant};

use futures_util::future::{OptionFuture, join, join_all};
use ranknode_protocol::ErrorCode;
use ranknode_store::{Effect, Error, Operation, Phase, StoreRecord, lua};
use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::Ledger;
use super::events::event_id;
use super::journal::JournalEntry;
use super::recording::{Delivery, Recorded, Refusal};

/// How often a journal is read while no reply waits for it. Events that gather meanwhile share a commit.
const INTERVAL: Duration = Duration::from_millis(200);

/// The pause after a failure.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// A trim is a write that callers would wait behind, so one serves all the commits of this long, up to this many
/// events.
const TRIM_INTERVAL: Duration = Duration::from_millis(100);
const TRIMMED_EVENTS: u64 = 10_000;

/// A read of the journal counts as this many rows of its batch.
const READ_ROWS: i64 = 1_000;

static READ: Operation<Read> = Operation::internal(lua!("read"), Effect::Read);
static TRIM: Operation<bool> = Operation::internal(lua!("trim"), Effect::Maintenance);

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
    /// The stream id, name and number of events of each entry that is recorded and still in the journal.
    untrimmed: Vec<(String, String, i64)>,
    /// The partition's `last_seq` and `last_event` behind those.
    position: (Option<i64>, Option<String>),
    trimmed_at: Instant,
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
        match self.drain_what_follows(partition).await? {
            None => Ok(()),
            Some(_) => Err(Error::Setup(
                "Redis has gone back in time, or is no longer the store's master: start a node on it, or run \
                 `ranknode recover`"
                    .to_owned(),
            )),
        }
    }

    /// Leaves only the entries that the ledger refuses in the journal. Returns why, if there are any.
    pub(crate) async fn drain_what_follows(
        &self,
        partition: u16,
    ) -> Result<Option<Refusal>, Error> {
        let mut drainer = Drainer::new(self, partition);
        let refusal = drainer.drain().await?;
        drainer.trim().await.map(|()| refusal)
    }

    /// The oldest entries of a journal.
    pub(crate) async fn read_journal(&self, partition: u16) -> Result<Vec<JournalEntry>, Error> {
        Ok(Drainer::new(self, partition).read().await?.entries)
    }

    /// Has every drainer of this node read its journal now.
    pub(crate) fn wake_drainers(&self) {
        self.0.receipts.iter().for_each(|receipts| receipts.wanted.notify_one());
    }

    pub(crate) async fn keep_draining(self, partition: u16) {
        let (mut drainer, receipts) = (Drainer::new(&self, partition), self.receipts(partition));
        let mut has_failed = false;
        loop {
            let Err(error) = drainer.serve_receipts().await else {
                if receipts.set_failure(None) {
                    tracing::info!(partition, "the ledger takes events again");
                }
                has_failed = false;
                let _ = timeout(INTERVAL, receipts.wanted.notified()).await;
                continue;
            };
            drainer.untrimmed.clear();
            // A connection that has gone stale is no outage, so the first failure only leads to another try.
            if std::mem::replace(&mut has_failed, true) {
                self.comparison_wanted().notify_one();
                let cause = error.to_string();
                if !is_redis_outage(&error) && receipts.set_failure(Some(cause.clone())) {
                    tracing::warn!(partition, cause, "events do not reach the ledger");
                }
                sleep(if is_redis_outage(&error) { INTERVAL } else { RETRY_INTERVAL }).await;
            }
        }
    }
}

/// Whether Redis is away. The store logs that itself, so the ledger's tasks do not.
pub(crate) fn is_redis_outage(error: &Error) -> bool {
    use ErrorCode::{OutcomeUnknown, Unavailable};

    matches!(error, Error::Store(error) if matches!(error.code, Unavailable | OutcomeUnknown))
}

impl<'a> Drainer<'a> {
    fn new(ledger: &'a Ledger, partition: u16) -> Self {
        Self {
            ledger,
            partition,
            untrimmed: Vec::new(),
            position: (None, None),
            trimmed_at: Instant::now(),
        }
    }

    /// Drains the journal, and answers every reply that was waiting before.
    async fn serve_receipts(&mut self) -> Result<(), Error> {
        let receipts = self.ledger.receipts(self.partition);
        let awaited = receipts.awaited();
        self.drain().await?;
        let mut unseen = receipts.awaited();
        unseen.retain(|entry| awaited.contains(entry));
        if !unseen.is_empty() {
            // Another node has recorded and trimmed them, or else Redis has lost them or the ledger refused them.
            let seqs = self
                .ledger
                .database()
                .seqs_of(unseen.iter().map(|entry| event_id(entry, 1)).collect())
                .await?;
            let found: Vec<_> =
                unseen.extract_if(.., |entry| seqs.contains_key(&event_id(entry, 1))).collect();
            receipts.settle(&found, &Ok(()));
            receipts.settle(
                &unseen,
                &Err("Redis failed over or went back before the ledger had it".to_owned()),
            );
        }
        Ok(())
    }

    /// Records entries up to the journal's end, or up to one that the ledger refuses.
    async fn drain(&mut self) -> Result<Option<Refusal>, Error> {
        let (ledger, store, partition) = (self.ledger, self.ledger.store(), self.partition);
        loop {
            let events: i64 = self.untrimmed.iter().map(|&(.., count)| count).sum();
            let is_trim_due = self.trimmed_at.elapsed() > TRIM_INTERVAL
                || events as u64 >= TRIMMED_EVENTS.min(store.config().backlog_limit / 4);
            // The trim goes in one batch with the read, which would otherwise come behind the callers' next.
            let trim = OptionFuture::from(is_trim_due.then(|| self.trim()));
            let (trimmed, read) = join(trim, self.read()).await;
            trimmed.transpose()?;
            let Read { entries, has_more, continues, mut record } = read?;
            if continues {
                (record.last_seq, record.last_event) = self.position.clone();
            } else {
                self.untrimmed.clear();
            }
            if record.phase == Phase::Deposed {
                return Ok(Some(Refusal::Deposed));
            } else if entries.is_empty() {
                return Ok(None);
            }
            let describe = |entry: &JournalEntry| {
                (entry.stream_id.clone(), entry.batch().into_owned(), entry.count)
            };
            let mut delivered: Vec<_> = entries.iter().map(describe).collect();
            let Recorded { entries, last_seq, last_event, refusal } =
                ledger.commit(Delivery { partition, record: record.clone(), entries }).await?;
            delivered.truncate(entries);
            ledger
                .receipts(partition)
                .confirm(delivered.iter().map(|(_, name, _)| name.clone()).collect());
            last_seq.into_iter().for_each(|seq| ledger.announce(seq));
            self.untrimmed.append(&mut delivered);
            self.position = (last_seq, last_event);

            match refusal.filter(|_| record.phase == Phase::Serving) {
                Some(Refusal::Deposed) => store.depose(partition, &record).await?,
                Some(Refusal::Behind) => store.suspect(partition, &record).await?,
                None if refusal.is_none() && has_more => continue,
                None => return Ok(refusal),
            }
            ledger.comparison_wanted().notify_one();
            return Ok(refusal);
        }
    }

    async fn read(&self) -> Result<Read, Error> {
        let after = self.untrimmed.last().map(|(stream_id, name, _)| (stream_id, name));
        let read =
            READ.within(self.partition).arg("ledger", self.ledger.id().await?).arg("after", after);
        Ok(self.ledger.store().ask(read.rows(READ_ROWS).work(1).replicated()).await?)
    }

    /// Queues a trim of what is recorded, if there is any.
    fn trim(&mut self) -> impl Future<Output = Result<(), Error>> + use<> {
        let recorded = std::mem::take(&mut self.untrimmed);
        let asked = (!recorded.is_empty()).then(|| {
            self.trimmed_at = Instant::now();
            let trim = TRIM.within(self.partition).arg("recorded", recorded);
            self.ledger
                .store()
                .ask(trim.arg("last_seq", self.position.0).arg("last_event", &self.position.1))
        });
        async { Ok(OptionFuture::from(asked).await.transpose().map(drop)?) }
    }
}
