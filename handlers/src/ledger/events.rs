//! The ledger's events with their details, as healing and the audit read them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use ranknode_protocol::types::EventKind;
use ranknode_store::Error;
use serde::de::DeserializeOwned;
use sqlx::{AnyConnection, query_as};

use super::rows::{statement_sized, tuple};
use super::{Database, Dialect, LONG_QUERY_WAIT};

/// The events of a page. A partition is given its share in one step, which must not hold up callers for long.
pub(crate) const PAGE_EVENTS: i64 = 2_000;

const SELECT: &str = "SELECT e.seq, kind, target_id, user_id, hold_id, amount, at_ms, details \
    FROM events e LEFT JOIN event_details d ON d.seq = e.seq";

type Selected = (i64, String, String, Option<String>, Option<String>, i64, i64, Option<String>);

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub seq: i64,
    pub kind: EventKind,
    pub target_id: String,
    pub user_id: Option<String>,
    pub hold_id: Option<String>,
    pub amount: i64,
    pub at_ms: i64,
    /// A JSON object. The oldest events have none.
    pub details: Option<String>,
}

/// Names the record that events belong to: their target, or for a subject whose records are per user, one user's
/// part of the target.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RecordId {
    pub target_id: String,
    pub user_id: Option<String>,
}

impl From<&str> for RecordId {
    fn from(target_id: &str) -> Self {
        Self { target_id: target_id.to_owned(), user_id: None }
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.target_id)?;
        self.user_id.iter().try_for_each(|user_id| write!(formatter, " of {user_id:?}"))
    }
}

impl Event {
    /// Its details, where those that it lacks have their defaults.
    pub fn details<T: DeserializeOwned + Default>(&self) -> T {
        self.details.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
}

impl From<Selected> for Event {
    fn from((seq, kind, target_id, user_id, hold_id, amount, at_ms, details): Selected) -> Self {
        let kind = kind.parse().unwrap_or(EventKind::Other);
        Self { seq, kind, target_id, user_id, hold_id, amount, at_ms, details }
    }
}

impl Database {
    /// The events with these numbers, in their order.
    pub async fn events(&self, seqs: RangeInclusive<i64>) -> Result<Vec<Event>, Error> {
        let select = query_as::<_, Selected>(
            self.dialect.statement(&format!("{SELECT} WHERE e.seq BETWEEN ? AND ? ORDER BY e.seq")),
        );
        let rows = self.fetch(LONG_QUERY_WAIT, select.bind(*seqs.start()).bind(*seqs.end()));
        Ok(rows.await?.into_iter().map(Event::from).collect())
    }

    /// The first page of one record's events among `seqs`, which is left with the numbers that follow.
    pub async fn events_of(
        &self,
        record: &RecordId,
        seqs: &mut RangeInclusive<i64>,
    ) -> Result<Vec<Event>, Error> {
        // A user has far fewer events than the target that all users share, so that index is the one to read.
        let (column, id) = match &record.user_id {
            Some(user_id) => ("user_id", user_id),
            None => ("target_id", &record.target_id),
        };
        let text = format!(
            "{SELECT} WHERE e.seq BETWEEN ? AND ? AND {column} = ? ORDER BY e.seq LIMIT {PAGE_EVENTS}"
        );
        let select = query_as::<_, Selected>(self.dialect.statement(&text));
        let select = select.bind(*seqs.start()).bind(*seqs.end()).bind(id.clone());
        let rows = self.fetch(LONG_QUERY_WAIT, select).await?;
        let last_seq = rows.get(PAGE_EVENTS as usize - 1).map_or(*seqs.end(), |last| last.0);
        *seqs = last_seq + 1..=*seqs.end();
        let events = rows.into_iter().map(Event::from);
        Ok(events.filter(|event| event.target_id == record.target_id).collect())
    }
}

/// Up to `count` of a user's events, from the first after the number `after`.
pub(crate) async fn of_user(
    sql: &mut AnyConnection,
    dialect: Dialect,
    user_id: &str,
    after: i64,
    count: usize,
) -> Result<Vec<Event>, Error> {
    let select = query_as::<_, Selected>(dialect.statement(&format!(
        "{SELECT} WHERE user_id = ? AND e.seq > ? ORDER BY e.seq LIMIT {count}"
    )));
    Ok(select
        .bind(user_id)
        .bind(after)
        .fetch_all(sql)
        .await?
        .into_iter()
        .map(Event::from)
        .collect())
}

/// The id of the event with this number, from 1, in the journal entry `batch`.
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

#[cfg(test)]
impl Event {
    /// For tests: an event from words such as `hold_created ann h 2 {"expires_at":9}`, with `-` for none.
    pub fn from_words(at_ms: i64, words: &str) -> Self {
        let mut words = words.splitn(5, ' ').map(|word| (word != "-").then(|| word.to_owned()));
        let mut next = || words.next().flatten();
        let (kind, user_id, hold_id) = (next().unwrap(), next(), next());
        let (amount, details) = (next().unwrap().parse().unwrap(), next());
        (0, kind, String::new(), user_id, hold_id, amount, at_ms, details).into()
    }
}
