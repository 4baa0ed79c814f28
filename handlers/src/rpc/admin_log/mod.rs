//! The admin log: who made each of the store's last admin writes, and how it ended.
//!
//! A call is entered ahead of its own step, with errorcode 9, and gets its real errorcode when it ends. So
//! neither a caller that hangs up nor a node that is killed leaves a write without a trace. Entries are
//! numbered from 1, and kept in the first partition, in blocks that an erasure can visit one at a time.

mod entry;

use std::sync::Arc;

use ranknode_protocol::types::{AdminCallPage, MethodInfo};
use ranknode_protocol::{CallError, Request};
use ranknode_store::{Effect, Operation, key_families, lua, lua_constants, lua_modules};

use super::Call;
use super::caller::Caller;
use super::table::Running;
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
inventory::submit!(Eraser { lua: lua!("erase"), table: None });

static APPEND: Operation<i64> = Operation::internal(lua!("append"), Effect::Write);
static FINISH: Operation<bool> = Operation::internal(lua!("finish"), Effect::Write);
static READ: Operation<(Vec<StoredEntry>, i64)> = Operation::internal(lua!("read"), Effect::Read);

/// Enters a call whose future has not been polled yet. Returns one that also notes how the call ends.
pub(super) fn record(
    caller: Arc<Caller>,
    method: &MethodInfo,
    request: &Request,
    started: Result<Running, CallError>,
) -> Running {
    let append = APPEND.within(PARTITION).arg("entry", NewEntry::of(&caller, method, request));
    let (appended, name) = (caller.backend.store.ask_as(caller.id, append), method.name.clone());
    Box::pin(async move {
        let outcome = match started {
            Ok(running) => running.await,
            Err(error) => Err(error).into(),
        };
        let errorcode = outcome.result.as_ref().map_or_else(|error| error.code.number(), |_| 0);
        match appended.await {
            Ok(number) => {
                let finish =
                    FINISH.within(PARTITION).arg("number", number).arg("errorcode", errorcode);
                // The step is queued at once, and the caller's reply need not wait for it.
                drop(
                    caller
                        .backend
                        .store
                        .ask_as(caller.id, finish.arg("is_replay", outcome.is_replayed)),
                );
            }
            Err(error) if errorcode == 0 && !outcome.is_replayed => tracing::warn!(
                caller = caller.token_name(),
                address = caller.address.map(tracing::field::display),
                cause = error.message,
                "a call of {name} may be missing from the admin log"
            ),
            _ => {}
        }
        outcome
    })
}

/// Reads up to `count` calls, newest first, from the one with the number `first`.
pub(crate) async fn read(
    call: &Call,
    first: Option<i64>,
    count: usize,
) -> Result<AdminCallPage, CallError> {
    let step = READ.within(PARTITION).arg("first", first).arg("count", count).rows(count as i64);
    let (entries, next) = call.store().ask_for(call.caller().id, step).await?;
    let calls = entries.into_iter().map(|entry| entry.into_call(call.has_string_ids()));
    Ok(AdminCallPage::new(calls.collect::<Result<_, _>>()?, (next > 0).then(|| next.to_string())))
}
