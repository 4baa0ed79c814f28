//! Writes journal entries to SQL in one transaction, leaving out those that are there already.

use std::collections::BTreeMap;
use std::time::Duration;

use ranknode_store::{Error, StoreRecord};
use serde::Serialize;
use sqlx::{AnyConnection, Connection, query, query_as};

use super::dialect::Dialect;
use super::event_times;
use super::forks::{self, Fork};
use super::heads::{self, GONE_BACK, HeadRow};
use super::journal::{Contents, JournalEntry};
use super::requests::{self, BatchRequests};
use super::rows::{insert, row, statement_sized, tuple};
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
    pub ledger_id: String,
    pub partition: u16,
    /// The partition's record at the time of the read.
    pub record: StoreRecord,
    /// The entry that these follow, if that was committed but may not have reached the disk yet.
    pub previous: Option<Recorded>,
    pub entries: Vec<JournalEntry>,
}

/// Where an entry is in the ledger, which `trim.lua` makes the partition's position.
#[derive(Clone, Serialize)]
pub(super) struct Recorded {
    pub batch: String,
    #[serde(skip)]
    first_seq: i64,
    pub last_seq: i64,
    /// If the entry is a fork, the first and the last number of the events that its Redis lacked.
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<(i64, i64)>,
}

/// The rows of one transaction.
struct NewRows<'a> {
    events: Vec<EventRow<'a>>,
    details: Vec<DetailsRow>,
    requests: Vec<BatchRequests>,
    forks: Vec<Fork>,
    snapshots: Snapshots,
    head: Option<HeadRow>,
}

/// Returns where each entry is, and how long the commit may take to reach the disk.
pub(super) async fn record(
    sql: &mut AnyConnection,
    dialect: Dialect,
    delivery: Delivery,
) -> Result<(Vec<Recorded>, Option<Duration>), Error> {
    let Delivery { ledger_id, partition, record, previous, entries } = delivery;
    let mut sql = sql.begin().await?;
    let mut last_seq = lock(&mut sql, &ledger_id).await?;
    let flush_delay = dialect.make_durable(&mut sql).await?;
    if let Some(previous) = &previous {
        require_recorded(&mut sql, dialect, previous.clone()).await?;
    }
    // An entry is recorded whole or not at all, so its first event is enough to look for.
    let first_events = entries.iter().map(|entry| event_id(&entry.batch(), 1));
    let ids: Vec<_> = first_events.chain(record.last_event.clone()).collect();
    let seqs = find_seqs(&mut sql, dialect, &ids).await?;
    if !heads::has_position(&record, last_seq, &seqs) {
        return Err(Error::Setup(GONE_BACK.into()));
    }
    let mut head_seq = heads::last_seq_of(&mut sql, dialect, partition).await?;
    let known_forks = match seqs.get(&ids[0]) {
        Some(&seq) => forks::from(&mut sql, dialect, seq).await?,
        None => Vec::new(),
    };

    let mut position = record.last_seq.max(previous.map(|previous| previous.last_seq));
    let (mut rows, mut recorded) = (NewRows::new(), Vec::new());
    for (entry, first_event) in entries.iter().zip(&ids) {
        let (batch, contents) = (entry.batch(), entry.contents()?);
        let count = contents.events.len() as i64;
        let (first_seq, fork) = if let Some(&seq) = seqs.get(first_event) {
            (seq, known_forks.iter().find(|fork| fork.seq == seq).cloned())
        } else {
            let first_seq = last_seq + 1;
            let lacked = position.filter(|&position| position < head_seq);
            let fork = lacked.map(|position| Fork::new(first_seq, position + 1..=head_seq));
            rows.forks.extend(fork.clone());
            rows.add(partition, &record, entry, contents, first_seq)
                .ok_or_else(|| entry.damaged())?;
            last_seq += count;
            head_seq = last_seq;
            (first_seq, fork)
        };
        let missing = fork.map(|fork| fork.missing().into_inner());
        recorded.push(Recorded { batch, first_seq, last_seq: first_seq + count - 1, missing });
        position = position.max(Some(first_seq + count - 1));
    }

    rows.write(&mut sql, dialect).await?;
    let advance = dialect.statement("UPDATE ledger SET last_seq = ?");
    query(advance).bind(last_seq).execute(&mut *sql).await?;
    sql.commit().await?;
    Ok((recorded, flush_delay))
}

/// Keeps every other writer out until the open transaction ends. Returns the number of the last event.
///
/// Events therefore become visible in the order of their numbers, and a follower that has seen one can never
/// find an earlier one later.
pub(super) async fn lock(sql: &mut AnyConnection, ledger_id: &str) -> Result<i64, Error> {
    query("UPDATE ledger SET last_seq = last_seq").execute(&mut *sql).await?;
    let (id, last_seq): (Option<String>, i64) =
        query_as("SELECT id, last_seq FROM ledger").fetch_one(sql).await?;
    if id.as_deref() != Some(ledger_id) {
        return Err(Error::Ledger(
            "the database now holds another ledger: put this store's back, or run `ranknode \
             replace-ledger`"
                .to_owned(),
        ));
    }
    Ok(last_seq)
}

impl<'a> NewRows<'a> {
    fn new() -> Self {
        let (events, details, requests, forks, head) = Default::default();
        Self { events, details, requests, forks, snapshots: Snapshots::new(), head }
    }

    /// `None` if the entry is damaged.
    fn add(
        &mut self,
        partition: u16,
        record: &StoreRecord,
        entry: &JournalEntry,
        Contents { at_ms, events, rows }: Contents<'a>,
        first_seq: i64,
    ) -> Option<()> {
        let (batch, last_seq) = (entry.batch(), first_seq + events.len() as i64 - 1);
        for ((number, seq), event) in (1..).zip(first_seq..).zip(events) {
            let user_id = Some(event.user_id).filter(|id| !id.is_empty());
            self.events.push(EventRow {
                seq,
                event_id: event_id(&batch, number),
                kind: event.kind.as_str(),
                target_id: event.target_id,
                user_id: user_id.map(|id| String::from_utf8_lossy(id).into_owned()),
                hold_id: Some(event.hold_id).filter(|id| !id.is_empty()),
                amount: event.amount,
                at_ms,
            });
            self.details
                .extend(event.details.map(|json| DetailsRow { seq, details: json.to_string() }));
        }
        for (table, rows) in rows {
            self.snapshots.add(table, rows, first_seq, last_seq)?;
        }
        if !entry.requests.is_empty() {
            self.requests.push(BatchRequests::new(first_seq, at_ms, entry.requests.to_vec())?);
        }
        let (partition_number, stream_id) = (partition.into(), entry.stream_id.clone());
        self.head = Some(HeadRow {
            partition_number,
            batch,
            stream_id,
            last_seq,
            placed_by_tag: record.placed_by_tag,
        });
        Some(())
    }

    async fn write(self, sql: &mut AnyConnection, dialect: Dialect) -> Result<(), Error> {
        insert(sql, dialect, &self.events, "").await?;
        self.snapshots.write(sql, dialect).await?;
        if let Some(head) = self.head {
            insert(sql, dialect, &self.details, "").await?;
            insert(sql, dialect, &self.forks, "").await?;
            requests::write(sql, dialect, &self.requests).await?;
            event_times::note(sql, dialect, self.events[0].seq..=head.last_seq).await?;
            heads::set(sql, dialect, head).await?;
        }
        Ok(())
    }
}

/// Fails if the database has lost the commit of `entry`, even if another drainer has made it again.
pub(super) async fn require_recorded(
    sql: &mut AnyConnection,
    dialect: Dialect,
    entry: Recorded,
) -> Result<(), Error> {
    let seqs = find_seqs(sql, dialect, &[event_id(&entry.batch, 1)]).await?;
    if !seqs.into_values().eq([entry.first_seq]) {
        let cause = "the database lost its last commits in a crash, so they are made again";
        return Err(Error::Ledger(cause.to_owned()));
    }
    Ok(())
}

pub(crate) fn event_id(batch: &str, number: u32) -> String {
    [batch, "-", itoa::Buffer::new().format(number)].concat()
}

/// The numbers of those of these events that the ledger has.
pub(super) async fn find_seqs(
    sql: &mut AnyConnection,
    dialect: Dialect,
    event_ids: &[String],
) -> Result<BTreeMap<String, i64>, Error> {
    let mut seqs = BTreeMap::new();
    for ids in statement_sized(event_ids) {
        let text =
            format!("SELECT event_id, seq FROM events WHERE event_id IN {}", tuple(ids.len()));
        let find = query_as::<_, (String, i64)>(dialect.statement(&text));
        seqs.extend(ids.iter().fold(find, |find, id| find.bind(id)).fetch_all(&mut *sql).await?);
    }
    Ok(seqs)
}
