//! What is done to a user across all the other subjects: a ban, and erasure.

mod erase;
mod files;

use futures_util::future::join_all;
use ranknode_macros::method;
use ranknode_protocol::ErrorCode;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::{BanPage, ListBansOptions};
use ranknode_store::modules::Module;
use ranknode_store::{Effect, Operation, PLAYERS_PARTITION, Step, lua};
use serde::de::DeserializeOwned;

use crate::rpc::paging::with_scan;
use crate::rpc::{Answer, Call};

/// The work of visiting a partition's boards, of which there are seldom more than a few hundred.
const ALL_BOARDS_WORK: i64 = 1_000;

const FIND_REPLY: Module = lua!("find_reply");

static BAN: Operation<bool> = Operation::new(lua!("ban"), Effect::Write);
static IS_BANNED: Operation<bool> = Operation::new(lua!("is_banned"), Effect::Read);
static LIST_BANS: Operation<BanPage> = Operation::new(lua!("list_bans"), Effect::Read);
static BAN_REPLY: Operation<bool> = Operation::new(FIND_REPLY, Effect::Write);

/// Bans a user from every board, future ones too, or lifts that ban. Returns `false` if it was so already.
///
/// It acts as `BanMember` does, and on `lv` too if the id is an integer. Lifting it leaves a board's own ban. It
/// leaves a board of teams alone.
///
/// Errorcodes: 6 if a partition's boards keep over 200,000 periods. 9 on a Cluster if only some partitions have the
/// change, so call again.
#[method(admin)]
async fn ban_user(call: Call, user_id: Name, banned: bool) -> Answer<bool> {
    // A partition that refused for want of a change would keep the later ones from being asked.
    let requires_change = call.requires_change();
    match ban_everywhere(call, user_id, banned).await? {
        [false, false] if requires_change => Err(ErrorCode::Conflict.because(match banned {
            true => "the user is banned already",
            false => "the user is not banned",
        })),
        [is_change, _] => Ok(is_change),
    }
}

/// Returns whether the first partition has changed, and whether any other has. They differ after an interrupted call.
async fn ban_everywhere(call: Call, user_id: Name, banned: bool) -> Answer<[bool; 2]> {
    let ban_in = |partition| {
        let step = BAN.within(partition).id("user_id", &user_id).arg("banned", banned);
        step.derived("has_levels", partition == PLAYERS_PARTITION).work(ALL_BOARDS_WORK)
    };
    let others: Vec<_> =
        call.store().partitions().filter(|&number| number != PLAYERS_PARTITION).collect();
    if others.is_empty() {
        return Ok([call.run_by_ids(ban_in(PLAYERS_PARTITION)).await?, false]);
    }
    call.earlier_calls().await;
    let search = BAN_REPLY.on_first().id("user_id", &user_id).arg("parameter", banned);
    if let Some(reply) = stored_reply(&call, search).await {
        return Ok([reply?, false]);
    }
    // The partition that gives the reply comes last, so a reply means that all the others have the change.
    // Each has the request id, or an attempt that a stalled node makes late could undo a call after its retry.
    let asked = others.into_iter().map(|partition| call.clone().run_by_ids(ban_in(partition)));
    let answer = match join_all(asked).await.into_iter().collect::<Answer<Vec<bool>>>() {
        Ok(changes) => call
            .run_by_ids(ban_in(PLAYERS_PARTITION))
            .await
            .map(|is_change| [is_change, changes.contains(&true)]),
        Err(error) => Err(error),
    };
    answer.map_err(|error| match error.code.changed_nothing() {
        true => ErrorCode::OutcomeUnknown.because(format!(
            "some partitions may have the change, so call again: {}",
            error.message
        )),
        false => error,
    })
}

/// Returns whether `BanUser` has banned a user from every board.
#[method(read)]
fn is_user_banned(user_id: Name) -> Step<bool> {
    IS_BANNED.on_first().id("user_id", user_id)
}

/// Lists the users whom `BanUser` has banned from every board, in pages as `ListBannedMembers` gives them.
#[method(read)]
fn list_banned_users(options: ListBansOptions) -> Answer<Step<BanPage>> {
    with_scan(LIST_BANS.on_first(), options.cursor, options.count)
}

/// The reply that is already stored for the request id, for a method that writes before its last step and must
/// not repeat those writes for a retry. `search` runs `find_reply.lua`, with the ids and parameters of that step.
async fn stored_reply<T: DeserializeOwned>(call: &Call, search: Step<T>) -> Option<Answer<T>> {
    call.request_id()?;
    let answer = call.clone().run_by_ids(search).await;
    let has_run = answer.as_ref().is_err_and(|error| error.code == ErrorCode::NotFound);
    (call.is_replay() || !has_run).then_some(answer)
}
