//! `EraseUser`: checks every partition, erases the user in each, and then in the ledger.
//!
//! Each part can be repeated, and Redis keeps the pseudonym until the last part is done. So any call, on
//! any node, goes on from where another ran out of time or crashed.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use ranknode_macros::method;
use ranknode_protocol::params::Name;
use ranknode_protocol::{CallError, ErrorCode, types};
use ranknode_store::{Effect, Error, Operation, Store, key_families, lua};

use super::FIND_REPLY;
use crate::erasure::{Erasure, Stage, new_pseudonym};
use crate::ledger::Ledger;
use crate::rpc::{Answer, Call};

/// A call takes no further step after this time.
const WORKING_TIME: Duration = Duration::from_secs(1);

key_families! {
    erasure: "ranknode:erasure:", String, ById;
}

static REPLY: Operation<types::Erasure> = Operation::new(FIND_REPLY, Effect::Write);
static BEGIN: Operation<String> = Operation::internal(lua!("begin_erasure"), Effect::Write);
static END: Operation<types::Erasure> = Operation::new(lua!("end_erasure"), Effect::Write);

/// Erases a user, about a second's work at a time. Call it again, with a fresh request id, until `done`.
///
/// It deletes the player and the open scores. Elsewhere, the ledger included, one random pseudonym takes
/// the id's place and the metadata is dropped, so ranks and sums stand. It conflicts while the user has a
/// held hold, or has sent or grabbed an open envelope.
#[method(admin)]
async fn erase_user(call: Call, user_id: Name) -> Answer<types::Erasure> {
    call.wait_for_earlier_calls().await;
    if let Some(reply) =
        call.stored_reply(REPLY.on("user_id", &user_id).derived("parameter", ())).await
    {
        return reply;
    }
    let (store, deadline) = (call.store(), Instant::now() + WORKING_TIME);
    let has_ledger = call.backend().ledger.is_some() || store.record().ledger.is_some();
    let ledger = has_ledger.then(|| call.ledger()).transpose()?;
    let pseudonym =
        store.ask(BEGIN.on("user_id", &user_id).arg("proposed", new_pseudonym())).await?;
    let erasure = Erasure { job: &pseudonym, user_id: user_id.as_str(), pseudonym: &pseudonym };
    let end = |is_over: bool| END.on("user_id", &user_id).derived("is_over", is_over);

    let checked = walk(store, &erasure, Stage::Check, deadline).await;
    if checked.as_ref().is_err_and(|error| error.code == ErrorCode::Conflict) {
        erasure.forget(store).await?;
        store.ask(end(true)).await?;
    }
    let mut is_done = checked? && walk(store, &erasure, Stage::Erase, deadline).await?;
    if let Some(ledger) = ledger.filter(|_| is_done) {
        let outcome = erase_in_ledger(ledger, &erasure, deadline).await;
        is_done = outcome.map_err(|error| ErrorCode::Unavailable.because(error.to_string()))?;
    }
    if is_done {
        erasure.forget(store).await?;
        tracing::info!("a user was erased");
    }
    call.run(end(is_done)).await
}

/// Returns whether every partition has finished the stage.
async fn walk(
    store: &Store,
    erasure: &Erasure<'_>,
    stage: Stage,
    deadline: Instant,
) -> Result<bool, CallError> {
    let in_partition = async |partition| {
        while !erasure.step(store, partition, stage).await? {
            if Instant::now() >= deadline {
                return Ok(false);
            }
        }
        Ok::<_, CallError>(true)
    };
    // A refusal waits for the other partitions, so that none stores its progress after `erase_user` has
    // deleted the erasure's progress.
    let outcomes = join_all(store.partitions().map(in_partition)).await;
    outcomes.into_iter().try_fold(true, |are_all, is_finished| Ok(are_all & is_finished?))
}

/// Returns whether it has finished.
async fn erase_in_ledger(
    ledger: &Ledger,
    erasure: &Erasure<'_>,
    deadline: Instant,
) -> Result<bool, Error> {
    if !ledger.drain_for(erasure).await? {
        return Ok(false);
    }
    if !ledger.record_erasure(erasure).await? {
        return Ok(false);
    }
    while !ledger.rename_some(erasure).await? {
        if Instant::now() >= deadline {
            return Ok(false);
        }
    }
    ledger.is_still_erased(erasure).await
}
