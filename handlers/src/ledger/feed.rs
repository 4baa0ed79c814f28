//! Reading the ledger's events in order.

use std::fmt;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_protocol::Time;
use ranknode_protocol::types::{Event, EventKind, Events};
use ranknode_store::Error;
use sqlx::{AnyConnection, query_as, query_scalar};
use tokio::time::{sleep, timeout, timeout_at};

use super::database::timeout_error;
use super::details::with_details;
use super::{Dialect, Ledger};

/// How long the database has for a page.
const READ_WAIT: Duration = Duration::from_secs(5);

/// How long it has for a page that was waited for, so that the caller still has its reply within 8 s.
const LAST_READ_WAIT: Duration = Duration::from_secs(2);

/// How often a database that is away is tried again, and how often one is asked for other nodes' commits
/// while any caller waits for an event.
const PROBE_INTERVAL: Duration = Duration::from_millis(100);

/// The cursor before the first event.
pub(crate) const START: &str = "0";

pub(super) const EVENT_COLUMNS: &str =
    "seq, event_id, kind, target_id, user_id, hold_id, amount, at_ms";

pub(super) type StoredEvent =
    (i64, String, String, String, Option<String>, Option<String>, i64, i64);

/// Names the last event read. It has the event's id too, because the number alone would also fit a new
/// ledger, or one restored from a backup, and a follower would skip events there.
#[derive(Clone, PartialEq)]
pub(crate) struct Cursor {
    seq: i64,
    event_id: String,
}

impl Cursor {
    pub fn parse(text: &str) -> Option<Self> {
        let (seq, event_id) = text.split_once(':')?;
        let seq = seq.parse().ok().filter(|&seq| seq > 0)?;
        Some(Self { seq, event_id: event_id.to_owned() })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.seq, self.event_id)
    }
}

impl Ledger {
    /// Reads up to `count` events that follow `after`. If there are none yet, it waits for one until
    /// `deadline`. `None` if the ledger lacks the event of `after`.
    pub(crate) async fn read(
        &self,
        after: Option<Cursor>,
        count: i64,
        deadline: Instant,
    ) -> Result<Option<Events>, Error> {
        let dialect = self.database().dialect;
        let read = || {
            let after = after.clone();
            self.read_for_caller(move |sql| page(sql, dialect, after, count).boxed())
        };
        if count == 0 || deadline <= Instant::now() {
            return read().await;
        }
        // Subscribing comes before reading, so that no commit can fall between the two.
        let mut commits = self.0.last_seq.subscribe();
        let mut events = read().await?;
        while events.as_ref().is_some_and(|page| page.events.is_empty())
            && timeout_at(deadline.into(), commits.changed()).await.is_ok()
        {
            match timeout_at((deadline + LAST_READ_WAIT).into(), read()).await {
                Ok(later) => events = later?,
                Err(_) => break,
            }
        }
        Ok(events)
    }

    /// Does `work`, with all that it must wait for, in the time that a caller can be kept waiting.
    pub(super) async fn read_for_caller<T>(
        &self,
        work: impl FnOnce(&mut AnyConnection) -> BoxFuture<'_, Result<T, Error>>,
    ) -> Result<T, Error> {
        let database = self.database();
        let read = async {
            self.id().await?;
            let _reader = self.0.readers.acquire().await;
            database.within(READ_WAIT, work).await
        };
        timeout(READ_WAIT, read).await.unwrap_or_else(|_| {
            let error = timeout_error("answer from the database", READ_WAIT);
            database.note_outage(&error);
            Err(error)
        })
    }

    /// Wakes the callers that wait for an event, if the ledger has a new last one.
    pub(super) fn announce(&self, last_seq: i64) {
        self.0.last_seq.send_if_modified(|known| std::mem::replace(known, last_seq) != last_seq);
    }

    /// Finds out when a database that is away is back, and when another node has committed events.
    pub(crate) async fn keep_probing(self) {
        loop {
            sleep(PROBE_INTERVAL).await;
            if self.database().outage().is_some() || self.0.last_seq.receiver_count() > 0 {
                let select = query_scalar("SELECT last_seq FROM ledger");
                let probe =
                    self.read_for_caller(|sql| async { Ok(select.fetch_one(sql).await?) }.boxed());
                if let Ok(last_seq) = probe.await {
                    self.announce(last_seq);
                }
            }
        }
    }
}

pub(super) fn event_of(stored: StoredEvent) -> Result<Event, Error> {
    let (seq, event_id, kind, target_id, user_id, hold_id, amount, at_ms) = stored;
    let kind = kind.parse().unwrap_or(EventKind::Other);
    let at = Time::from_millis(at_ms)
        .ok_or_else(|| Error::Ledger(format!("event {seq} has a time out of range")))?;
    Ok(Event::new(event_id, kind, target_id, user_id, hold_id, amount, at))
}

async fn page(
    sql: &mut AnyConnection,
    dialect: Dialect,
    after: Option<Cursor>,
    count: i64,
) -> Result<Option<Events>, Error> {
    let select = dialect.statement(&format!(
        "SELECT {EVENT_COLUMNS} FROM events WHERE seq >= ? ORDER BY seq LIMIT ?"
    ));
    // The rows start with the cursor's own event, which shows that this ledger has it.
    let (first_seq, known) = after.as_ref().map_or((0, 0), |after| (after.seq, 1));
    let rows: Vec<StoredEvent> =
        query_as(select).bind(first_seq).bind(count + known as i64).fetch_all(&mut *sql).await?;
    let cursor_at = |(seq, id, ..): &StoredEvent| Cursor { seq: *seq, event_id: id.clone() };
    if after.is_some() && rows.first().map(cursor_at) != after {
        return Ok(None);
    }
    if rows.len() > known {
        dialect.flush_events_read(sql).await?;
    }
    let next = rows.last().map_or(START.to_owned(), |row| cursor_at(row).to_string());
    let events = rows.into_iter().skip(known).map(|row| Ok((row.0, event_of(row)?)));
    let events = events.collect::<Result<_, Error>>()?;
    Ok(Some(Events::new(with_details(sql, dialect, events).await?, next)))
}
