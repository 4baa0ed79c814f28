//! `EraseUser`. Redis keeps the pseudonym until the erasure is done, so that any call can go on with it.

use std::time::{Duration, Instant};

use ranknode_macros::method;
use ranknode_protocol::params::Name;
use ranknode_protocol::types;
use ranknode_store::{Effect, Operation, key_families, lua};
use tokio::time::timeout_at;

use super::{FIND_REPLY, files, stored_reply};
use crate::erasure::{Erasure, Progress, after_a_start, new_pseudonym};
use crate::rpc::{Answer, Call};

/// A call takes no further step after this time.
const WORKING_TIME: Duration = Duration::from_secs(1);

/// How long after that time the last call waits for the files to be rewritten, which leaves it within 8 s.
const CLEANING_WAIT: Duration = Duration::from_secs(4);

key_families! {
    erasure: "ranknode:erasure:", String, ById;
}

static REPLY: Operation<types::Erasure> = Operation::new(FIND_REPLY, Effect::Write);
static BEGIN: Operation<String> = Operation::internal(lua!("begin_erasure"), Effect::Write);
static END: Operation<types::Erasure> = Operation::new(lua!("end_erasure"), Effect::Write);

/// Erases a user, about a second's work at a time. Call it again, with a fresh request id, until `done`.
///
/// It deletes the player and the open scores. Elsewhere, the ledger included, one random pseudonym takes the id's
/// place and the metadata is dropped, so ranks and sums stand. It leaves a board of teams alone.
///
/// Errorcodes: 5 while the user has a held hold, or has sent or grabbed an open envelope.
#[method(admin)]
async fn erase_user(call: Call, user_id: Name) -> Answer<types::Erasure> {
    call.earlier_calls().await;
    if let Some(reply) =
        stored_reply(&call, REPLY.on("user_id", &user_id).derived("parameter", ())).await
    {
        return reply;
    }
    let (store, deadline) = (call.store(), Instant::now() + WORKING_TIME);
    let has_ledger = call.backend().ledger.is_some() || store.record().ledger.is_some();
    let ledger = has_ledger.then(|| call.backend().require_ledger()).transpose()?;
    let pseudonym =
        store.ask(BEGIN.on("user_id", &user_id).arg("proposed", new_pseudonym())).await?;
    let end = |is_over: bool| END.on("user_id", &user_id).derived("is_over", is_over);
    match Erasure::new(user_id.as_str(), &pseudonym).advance(store, ledger, deadline).await? {
        Progress::Refused(error) => store.ask(end(true)).await.and(Err(error)),
        Progress::Unfinished => call.clone().run_by_ids(end(false)).await.map_err(after_a_start),
        Progress::Done => {
            tracing::info!("a user was erased");
            let erasure = call.clone().run_by_ids(end(true)).await.map_err(after_a_start)?;
            // A large store goes on with this after the reply.
            let rewrite =
                tokio::spawn(files::rewrite(store.clone(), call.backend().ledger.clone()));
            let _ = timeout_at((deadline + CLEANING_WAIT).into(), rewrite).await;
            Ok(erasure)
        }
    }
}
