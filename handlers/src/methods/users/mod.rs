//! What is done to a user across all the other subjects: a ban, and erasure.

mod erase;
mod files;

use futures_util::future::join_all;
use ranknode_macros::method;
use ranknode_protocol::params::Name;
use ranknode_store::modules::Module;
use ranknode_store::{Effect, Operation, lua};

use crate::methods::players;
use crate::rpc::{Answer, Call, after_writes};

/// The work of visiting a partition's boards, of which there are seldom more than a few hundred.
const ALL_BOARDS_WORK: i64 = 1_000;

const FIND_REPLY: Module = lua!("find_reply");

static BAN: Operation<bool> = Operation::new(lua!("ban"), Effect::Write);
static IS_BANNED: Operation<bool> = Operation::new(lua!("is_banned"), Effect::Read);
static BAN_REPLY: Operation<bool> = Operation::new(FIND_REPLY, Effect::Write);

/// Bans a user from every board, future ones too, or lifts that ban. Returns `false` if it was so already.
///
/// It acts as `BanMember` does, and on `lv` too if the id is an integer. Lifting it leaves a board's own ban.
/// On a Cluster it is atomic in each partition, so after errorcode 9, call it again.
#[method(admin)]
async fn ban_user(call: Call, user_id: Name, banned: bool) -> Answer<bool> {
    let ban_in = |partition| {
        let step = BAN.within(partition).id("user_id", &user_id).arg("banned", banned);
        step.derived("has_levels", partition == players::PARTITION).work(ALL_BOARDS_WORK)
    };
    let others: Vec<_> =
        call.store().partitions().filter(|&number| number != players::PARTITION).collect();
    if others.is_empty() {
        return call.run(ban_in(players::PARTITION)).await;
    }
    call.wait_for_earlier_calls().await;
    let search =
        BAN_REPLY.within(players::PARTITION).id("user_id", &user_id).arg("parameter", banned);
    if let Some(reply) = call.stored_reply(search).await {
        return reply;
    }
    // The partition that gives the reply comes last, so a reply means that all the others have the change.
    let asked = others.into_iter().map(|partition| call.run_part(ban_in(partition)));
    let failure = join_all(asked).await.into_iter().find_map(|outcome| outcome.result.err());
    after_writes(match failure {
        Some(error) => Err(error),
        None => call.run(ban_in(players::PARTITION)).await,
    })
}

/// Returns whether `BanUser` has banned a user from every board.
#[method(read)]
async fn is_user_banned(call: Call, user_id: Name) -> Answer<bool> {
    call.run(IS_BANNED.within(players::PARTITION).id("user_id", user_id)).await
}
