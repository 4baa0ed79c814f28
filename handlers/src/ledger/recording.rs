//! Writes journal entries to SQL in one transaction.
//!
//! An entry is taken only if its Redis had every earlier event of its partition, and is the Redis of the present
//! epoch. So the ledger has one history. Entries that it has already are passed over.

use ranknode_store::{Error, Phase, StoreRecord};
use sqlx::AnyConnection;

use super::dialect::Dialect;
use super::event_times;
use super::events::{event_id, find_seqs};
use super::heads::{self, GONE_BACK, Head, Tail};
use super::inserts::Inserts;
use super::journal::{Contents, JournalEntry};
use super::requests::{self, BatchRequests};
use super::rows::row;
use super::snapshots::Snapshots;

row! {
    EventRow<'a> in "events" {
        seq: i64,
        event_id: String,
        kind: &'a str,
        target_id: &'a str,
        user_id: Option<String>,
        hold_id: Option<&'a str>,
        amount: i64,
        at_ms: i64,
    }
}

row! {
    DetailsRow in "event_details" {
        seq: i64,
        /// A JSON object.
        details: String,
    }
}

/// Entries from one read of a partition's journal.
pub(super) struct Delivery {
    pub partition: u16,
    /// The partition's record, with the position that the entries follow.
    pub record: StoreRecord,
    pub entries: Vec<JournalEntry>,
}

/// What became of a delivery.
pub(super) struct Recorded {
    /// How many of its first entries the ledger has.
    pub entries: usize,
    /// The partition's position behind those.
    pub last_seq: Option<i64>,
    pub last_event: Option<String>,
    /// Why the others are not taken, if there are any.
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// Another Redis has been compared with the ledger since.
    Deposed,
    /// They were made by a Redis that lacked some of the ledger's events.
    Behind,
}

/// The rows of one transaction.
struct NewRows<'a> {
    last_seq: i64,
    events: Vec<EventRow<'a>>,
    details: Vec<DetailsRow>,
    requests: Vec<BatchRequests>,
    snapshots: Snapshots,
    heads: Vec<Head>,
}

/// Records the deliveries, each of which must be from another partition. If one is damaged, all fail.
pub(super) async fn record(
    sql: &mut AnyConnection,
    dialect: Dialect,
    ledger_id: &str,
    deliveries: &[Delivery],
) -> Result<Vec<Recorded>, Error> {
    let (mut sql, heads) = heads::lock(sql, ledger_id).await?;
    let last_seq = heads.last_seq;
    let (mut rows, mut outcomes) = (NewRows::after(last_seq), Vec::new());
    for delivery in deliveries {
        let mut recorded =
            find_recorded(&mut sql, dialect, delivery, heads.of(delivery.partition), last_seq)
                .await?;
        if recorded.refusal.is_none() {
            let new: Vec<_> = delivery.entries[recorded.entries..]
                .iter()
                .filter(|entry| entry.has_events())
                .collect();
            new.iter().try_for_each(|entry| rows.add(entry))?;
            if let Some(last) = new.last() {
                (recorded.last_seq, recorded.last_event) =
                    (Some(rows.last_seq), Some(event_id(&last.batch(), 1)));
                rows.heads.push(Head {
                    partition_number: delivery.partition.into(),
                    batch: last.batch().into_owned(),
                    stream_id: last.stream_id.clone(),
                    last_seq: rows.last_seq,
                    placed_by_tag: delivery.record.placed_by_tag,
                });
            }
            recorded.entries = delivery.entries.len();
        }
        outcomes.push(recorded);
    }
    if rows.heads.is_empty() {
        dialect.make_durable(&mut sql).await?;
    } else {
        dialect.require_durable(&mut sql).await?;
        rows.write(&mut sql, dialect).await?;
    }
    sql.commit().await?;
    Ok(outcomes)
}

/// Finds the entries that the ledger has already, and decides on the rest. `last_seq` is where the ledger ends.
async fn find_recorded(
    sql: &mut AnyConnection,
    dialect: Dialect,
    Delivery { record, entries, .. }: &Delivery,
    tail: Tail,
    last_seq: i64,
) -> Result<Recorded, Error> {
    let head_event = Some(event_id(&tail.head, 1));
    let mut recorded = Recorded {
        entries: 0,
        last_seq: record.last_seq,
        last_event: record.last_event.clone(),
        refusal: None,
    };
    if let Some(index) = entries.iter().rposition(|entry| entry.batch() == tail.head) {
        (recorded.entries, recorded.last_seq, recorded.last_event) =
            (index + 1, Some(tail.last_seq), head_event);
    } else if record.last_event != head_event {
        // An entry is recorded whole or not at all, so its first event is enough to look for.
        let first_events = entries.iter().map(|entry| event_id(&entry.batch(), 1));
        let ids: Vec<_> = first_events.chain(record.last_event.clone()).collect();
        let seqs = find_seqs(sql, dialect, &ids).await?;
        if !heads::has_position(record, last_seq, &seqs) {
            return Err(Error::Setup(GONE_BACK.into()));
        }
        for (entry, first_event) in entries.iter().zip(ids) {
            match seqs.get(&first_event) {
                Some(seq) => {
                    (recorded.last_seq, recorded.last_event) =
                        (Some(seq + entry.count - 1), Some(first_event));
                }
                None if entry.has_events() => break,
                None => {}
            }
            recorded.entries += 1;
        }
    }
    // A partition that is not serving makes no new entry, so those that it has are judged by their place alone.
    let is_deposed = record.phase == Phase::Serving && record.server_id != tail.server_id;
    let is_behind = recorded.last_seq.is_some_and(|position| position < tail.last_seq);
    if recorded.entries < entries.len() {
        recorded.refusal =
            is_deposed.then_some(Refusal::Deposed).or(is_behind.then_some(Refusal::Behind));
    }
    Ok(recorded)
}

impl<'a> NewRows<'a> {
    fn after(last_seq: i64) -> Self {
        let (events, details, requests, heads) = Default::default();
        Self { last_seq, events, details, requests, snapshots: Snapshots::new(), heads }
    }

    fn add(&mut self, entry: &'a JournalEntry) -> Result<(), Error> {
        let (batch, Contents { at_ms, events, rows }) = (entry.batch(), entry.contents()?);
        let first_seq = self.last_seq + 1;
        for (number, event) in (1..).zip(events) {
            self.last_seq += 1;
            let seq = self.last_seq;
            self.events.push(EventRow {
                seq,
                event_id: event_id(&batch, number),
                kind: event.kind.as_str(),
                target_id: event.target_id,
                user_id: event.user_id(),
                hold_id: event.hold_id(),
                amount: event.amount,
                at_ms,
            });
            self.details
                .extend(event.details.map(|json| DetailsRow { seq, details: json.to_string() }));
        }
        for (table, rows) in rows {
            self.snapshots
                .add(table, rows, first_seq, self.last_seq)
                .ok_or_else(|| entry.damaged())?;
        }
        if !entry.requests.is_empty() {
            let requests = BatchRequests::new(first_seq, at_ms, entry.requests.to_vec());
            self.requests.push(requests.ok_or_else(|| entry.damaged())?);
        }
        Ok(())
    }

    async fn write(self, sql: &mut AnyConnection, dialect: Dialect) -> Result<(), Error> {
        let mut inserts = Inserts::new(sql, dialect);
        inserts.add(&self.events, "").await?;
        inserts.add(&self.details, "").await?;
        self.snapshots.write(&mut inserts, dialect).await?;
        requests::write(&mut inserts, &self.requests).await?;
        let changing = ["batch", "stream_id", "last_seq", "placed_by_tag"];
        inserts.add(&self.heads, &dialect.or_update("partition_number", &changing)).await?;
        inserts.finish(self.last_seq).await?;
        event_times::note(sql, dialect, self.events[0].seq..=self.last_seq).await
    }
}
