//! The ledger's events: a feed for programs that follow it, and a search for people who look into a case.

use std::time::Duration;

use ranknode_macros::method;
use ranknode_protocol::params::{Count, Name, WaitMillis};
use ranknode_protocol::types::{EventPage, Events, ListEventsOptions, ReadEventsOptions};
use ranknode_protocol::{CallError, ErrorCode, limits};
use ranknode_store::Error;

use crate::ledger::feed::{Cursor, START};
use crate::rpc::paging::{bad_cursor, page_size, parse_number, require_in_order};
use crate::rpc::{Answer, Call};

/// Reads up to `count` events of the ledger in commit order, from cursor `null` or an earlier `next`.
///
/// No event is ever skipped. At the end there are no events, and `next` stays good for later ones. A page has at
/// most 10,000 events, whatever `count` is. While it waits, so do the replies to later calls on its connection.
///
/// Errorcodes: 5 if the store has no ledger, or the cursor is from another ledger.
#[method(admin, read_only)]
async fn read_events(
    call: Call,
    cursor: Option<Name>,
    count: Count,
    options: ReadEventsOptions,
) -> Answer<Events> {
    let after = match cursor.as_ref().map(Name::as_str) {
        None | Some(START) => None,
        Some(text) => Some(Cursor::parse(text).ok_or_else(bad_cursor)?),
    };
    let wait = Duration::from_millis(options.wait_ms.map_or(0, WaitMillis::get) as u64);
    let (backend, deadline) = (call.backend().clone(), call.arrived() + wait);
    if !wait.is_zero() {
        // Later calls may start meanwhile, so that the waits of a pipeline overlap.
        let earlier_calls = call.earlier_calls();
        drop(call);
        earlier_calls.await;
    }
    let read = backend.require_ledger()?.read(after, count.get().min(limits::ROWS), deadline);
    read.await.map_err(unavailable)?.ok_or_else(|| {
        ErrorCode::Conflict.because(
            "this ledger lacks the cursor's event, so it is another one or has lost events: read \
             from null, and pass over the event ids that you have",
        )
    })
}

/// Lists the ledger's events that match, newest first.
///
/// With several filters a page can be short, or even empty, so go on until `next` is `null`.
///
/// Errorcodes: 5 if the store has no ledger.
#[method(admin, read_only)]
async fn list_events(call: Call, options: ListEventsOptions) -> Answer<EventPage> {
    let last_seq = parse_number(options.cursor.as_deref())?.unwrap_or(i64::MAX);
    require_in_order(options.since, options.until)?;
    let (ledger, count) = (call.backend().require_ledger()?, page_size(options.count));
    let mut page = ledger.search(options, last_seq, count).await.map_err(unavailable)?;
    page.behind_because =
        call.store().partitions().find_map(|partition| ledger.why_away(partition));
    Ok(page)
}

fn unavailable(error: Error) -> CallError {
    ErrorCode::Unavailable.because(error.to_string())
}
