//! Finds events by user, target, hold, kind and time, newest first.
//!
//! SQL is given one condition, whose index has the events in their order, and the others are tested here.
//! No planner can then choose to read the whole table, and the work of a page has a limit.

use futures_util::FutureExt;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::{Event, EventPage, ListEventsOptions as Filter};
use ranknode_store::Error;
use sqlx::{AnyConnection, query_as};

use super::details::with_details;
use super::feed::{EVENT_COLUMNS, StoredEvent, event_of};
use super::{Dialect, Ledger, event_times};

/// A page ends early, with a cursor, once this many events have been tested for it.
const TESTED_EVENTS: usize = 20_000;

impl Ledger {
    /// Up to `count` events that match, from the one numbered `last_seq` back.
    pub(crate) async fn search(
        &self,
        filter: Filter,
        last_seq: i64,
        count: usize,
    ) -> Result<EventPage, Error> {
        let dialect = self.database().dialect;
        self.read_for_caller(|sql| {
            async move {
                let (events, next) = search(sql, dialect, &filter, last_seq, count).await?;
                let next = next.map(|seq| seq.to_string());
                Ok(EventPage::new(with_details(sql, dialect, events).await?, next))
            }
            .boxed()
        })
        .await
    }
}

/// Returns the events with their numbers, and the number at which the next page starts.
async fn search(
    sql: &mut AnyConnection,
    dialect: Dialect,
    filter: &Filter,
    mut last_seq: i64,
    count: usize,
) -> Result<(Vec<(i64, Event)>, Option<i64>), Error> {
    let mut first_seq = 1;
    if let Some(since) = filter.since {
        first_seq = event_times::first_since(sql, dialect, since.millis()).await?;
    }
    if let Some(until) = filter.until {
        last_seq = last_seq.min(event_times::last_before(sql, dialect, until.millis()).await?);
    }
    // One more than fits shows whether there is a next page.
    let (mut events, mut tested, mut limit) = (Vec::new(), 0, count + 1);
    while tested < TESTED_EVENTS {
        let rows = select(sql, dialect, filter, (first_seq, last_seq), limit).await?;
        let is_last = rows.len() < limit;
        for row in rows {
            let (seq, event) = (row.0, event_of(row)?);
            if matches(filter, &event) {
                if events.len() == count {
                    return Ok((events, Some(seq)));
                }
                events.push((seq, event));
            }
            last_seq = seq - 1;
        }
        if is_last {
            return Ok((events, None));
        }
        tested += limit;
        limit = (4 * limit).min(TESTED_EVENTS.saturating_sub(tested));
    }
    Ok((events, Some(last_seq)))
}

/// The index that is likely to have the fewest events, with its column and the value wanted there.
fn best_index(filter: &Filter) -> Option<(&'static str, &'static str, &str)> {
    [
        ("events_by_hold", "hold_id", filter.hold_id.as_ref().map(Name::as_str)),
        ("events_by_user", "user_id", filter.user_id.as_ref().map(Name::as_str)),
        ("events_by_target", "target_id", filter.target_id.as_ref().map(Name::as_str)),
        ("events_by_kind", "kind", filter.kind.map(|kind| kind.as_str())),
    ]
    .into_iter()
    .find_map(|(index, column, value)| Some((index, column, value?)))
}

async fn select(
    sql: &mut AnyConnection,
    dialect: Dialect,
    filter: &Filter,
    (first_seq, last_seq): (i64, i64),
    limit: usize,
) -> Result<Vec<StoredEvent>, Error> {
    let index = best_index(filter);
    let (hint, condition) = index.map_or_else(Default::default, |(index, column, _)| {
        (dialect.index_hint(index), format!("{column} = ? AND"))
    });
    let select = query_as(dialect.statement(&format!(
        "SELECT {EVENT_COLUMNS} FROM events {hint} WHERE {condition} seq BETWEEN ? AND ? ORDER BY seq DESC LIMIT ?"
    )));
    let select = index.iter().fold(select, |select, &(.., value)| select.bind(value));
    Ok(select.bind(first_seq).bind(last_seq).bind(limit as i64).fetch_all(sql).await?)
}

fn matches(filter: &Filter, event: &Event) -> bool {
    let is = |wanted: &Option<Name>, id: Option<&str>| {
        wanted.as_ref().is_none_or(|wanted| id == Some(wanted.as_str()))
    };
    is(&filter.user_id, event.user_id.as_deref())
        && is(&filter.target_id, Some(&event.target_id))
        && is(&filter.hold_id, event.hold_id.as_deref())
        && filter.kind.is_none_or(|kind| event.kind == kind)
        && filter.since.is_none_or(|since| event.at >= since)
        && filter.until.is_none_or(|until| event.at < until)
}
