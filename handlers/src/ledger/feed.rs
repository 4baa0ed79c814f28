//! Reading the ledger's events in order.

use std::time::Duration;

use futures_util::FutureExt;
use ranknode_macros::method;
use ranknode_protocol::params::{Count, Name};
use ranknode_protocol::types::{Event, EventKind, Events};
use ranknode_protocol::{ErrorCode, Time, limits};
use sqlx::{AnyConnection, query_as, query_scalar};
use tokio::time::timeout;

use super::{Dialect, Ledger};
use crate::Error;
use crate::call::{Answer, Call, answer};

/// How long the database has for a page.
const READ_WAIT: Duration = Duration::from_secs(5);

/// Reads up to `count` events of the ledger in commit order, from cursor `null` or an earlier `next`.
///
/// No event is ever skipped. At the end there are no events, and `next` stays good for later ones.
/// A page has at most 10,000 events, whatever `count` is.
#[method(admin)]
async fn read_events(call: Call, cursor: Option<Name>, count: Count) -> Answer<Events> {
    let after = cursor.map_or(Ok(0), |cursor| cursor.as_str().parse());
    let after = after.ok().filter(|&after: &i64| after >= 0).ok_or_else(|| {
        ErrorCode::ParameterNotMatch.because("cursor: expected null, or the `next` of a reply")
    })?;
    let Some(ledger) = call.service().ledger() else {
        return Err(match call.service().store().record().ledger {
            Some(_) => {
                ErrorCode::Unavailable.because("this node was not given the store's --ledger")
            }
            None => ErrorCode::Conflict.because("there is no ledger: start the node with --ledger"),
        });
    };
    match ledger.read(after, count.get().min(limits::ROWS)).await {
        Ok(Some(events)) => answer(events),
        Ok(None) => Err(ErrorCode::Conflict.because(
            "the cursor is past this ledger's end: it came from another, or events were lost",
        )),
        Err(error) => Err(ErrorCode::Unavailable.because(error.to_string())),
    }
}

impl Ledger {
    /// `None` if the ledger has never reached `after`.
    async fn read(&self, after: i64, count: i64) -> Result<Option<Events>, Error> {
        let unready = |_| Error::Ledger("the database is away".to_owned());
        timeout(READ_WAIT, self.id()).await.map_err(unready)??;
        let dialect = self.database().dialect;
        self.database().within(READ_WAIT, |sql| page(sql, dialect, after, count).boxed()).await
    }
}

async fn page(
    sql: &mut AnyConnection,
    dialect: Dialect,
    after: i64,
    count: i64,
) -> Result<Option<Events>, Error> {
    type Stored = (i64, String, String, String, Option<String>, Option<String>, i64, i64);

    let select = dialect.statement(
        "SELECT seq, event_id, kind, target_id, user_id, hold_id, amount, at_ms FROM events \
         WHERE seq > ? ORDER BY seq LIMIT ?",
    );
    let rows: Vec<Stored> = query_as(select).bind(after).bind(count).fetch_all(&mut *sql).await?;
    let next = match rows.last() {
        Some((seq, ..)) => *seq,
        None if after > query_scalar("SELECT last_seq FROM ledger").fetch_one(sql).await? => {
            return Ok(None);
        }
        None => after,
    };
    let event = |(seq, event_id, kind, target_id, user_id, hold_id, amount, at_ms): Stored| {
        let kind = kind.parse().unwrap_or(EventKind::Other);
        let at = Time::from_millis(at_ms)
            .ok_or_else(|| Error::Ledger(format!("event {seq} has a time out of range")))?;
        Ok(Event::new(event_id, kind, target_id, user_id, hold_id, amount, at))
    };
    let events = rows.into_iter().map(event).collect::<Result<_, Error>>()?;
    Ok(Some(Events::new(events, next.to_string())))
}
