//! The admin log: who made each of the store's last admin writes, and how it ended.
//!
//! A call is entered ahead of its own step, with errorcode 9, and gets its real errorcode when it ends. So
//! neither a caller that hangs up nor a node that is killed leaves a write without a trace. Entries are
//! numbered from 1, and kept in the first partition, in blocks that an erasure can visit one at a time.

mod entry;

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_protocol::types::{AdminCallPage, MethodInfo};
use ranknode_protocol::{CallError, Json, Request, Time};
use ranknode_store::{Effect, Operation, key_families, lua, lua_constants, lua_modules};

use super::caller::Caller;
use super::declaration::HasToken;
use crate::erasure::Eraser;
use entry::{NewEntry, StoredEntry};

const KEPT_CALLS: i64 = 100_000;
const PARTITION: u16 = 0;

key_families! {
    admin_call_count: "ranknode:admin-call-count", String, First;
    admin_calls: "ranknode:admin-calls:", Hash, First;
}

lua_constants!("constants", { KEPT_CALLS = KEPT_CALLS });
lua_modules!("blocks");
inventory::submit!(Eraser { lua: lua!("erase"), rows: None });

static APPEND: Operation<i64> = Operation::internal(lua!("append"), Effect::Write);
static FINISH: Operation<bool> = Operation::internal(lua!("finish"), Effect::Write);
static READ: Operation<(Vec<StoredEntry>, i64)> = Operation::internal(lua!("read"), Effect::Read);

/// A call that has been entered in the log, which does not say yet how it ended.
pub(crate) struct Logged {
    caller: Arc<Caller>,
    method: &'static str,
    number: BoxFuture<'static, Result<i64, CallError>>,
}

/// Enters a call whose own step has not been queued yet.
pub(crate) fn begin(
    caller: &Arc<Caller>,
    method: &'static MethodInfo,
    request: &Request,
) -> Logged {
    let append = APPEND.within(PARTITION).arg("entry", NewEntry::of(caller, method, request));
    let number = caller.backend.store.ask_as(caller.id, append).boxed();
    Logged { caller: caller.clone(), method: &method.name, number }
}

impl Logged {
    pub async fn end(self, result: Result<Option<&Json>, &CallError>, is_replay: bool) {
        let Self { caller, method, number } = self;
        let failure = result.err();
        let is_unfinished =
            result.ok().flatten().is_some_and(|value| entry::is_unfinished(method, value));
        match number.await {
            Ok(number) => {
                let errorcode = failure.map_or(0, |error| error.code.number());
                let finish =
                    FINISH.within(PARTITION).arg("number", number).arg("errorcode", errorcode);
                let finish = finish.arg("is_replay", is_replay).arg("is_unfinished", is_unfinished);
                // The step is queued at once, and the caller's reply need not wait for it.
                drop(caller.backend.store.ask_as(caller.id, finish));
            }
            Err(error) if failure.is_none() && !is_replay => tracing::warn!(
                caller = caller.token_name(),
                address = caller.address.map(tracing::field::display),
                cause = error.message,
                "a call of {method} may be missing from the admin log"
            ),
            Err(_) => {}
        }
    }
}

/// Reads up to `count` calls, newest first, from the one with the number `first`.
pub(crate) async fn read(
    caller: &Caller,
    first: Option<i64>,
    count: usize,
    (since, until): (Option<Time>, Option<Time>),
    has_string_ids: bool,
) -> Result<AdminCallPage, CallError> {
    let step = READ.within(PARTITION).arg("first", first).arg("count", count);
    let step = step.arg("since_ms", since).arg("until_ms", until).rows(count as i64);
    let (entries, next) = caller.backend.store.ask_for(caller.id, step).await?;
    let calls = entries.into_iter().map(|entry| entry.into_call(has_string_ids));
    Ok(AdminCallPage::new(calls.collect::<Result<_, _>>()?, (next > 0).then(|| next.to_string())))
}
