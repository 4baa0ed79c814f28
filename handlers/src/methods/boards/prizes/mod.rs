//! Prizes: who has won a final period, and the paying of each winner once.

mod audit;
mod events;
mod history;
mod teams;

use std::time::Duration;

use ranknode_macros::method;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::{Claim, ListRewardsOptions, PeriodOptions, Reward, RewardPage};
use ranknode_protocol::{CallError, ErrorCode, limits};
use ranknode_store::modules::Module;
use ranknode_store::{Effect, Operation, Step, Sweep, lua, lua_modules};
use serde::de::DeserializeOwned;
use tokio::time::timeout_at;

use super::calendar::PeriodNumber;
use super::{ALL_PERIODS_WORK, on_board};
use crate::rpc::paging::{page_size, parse_number};
use crate::rpc::{Answer, Call};

/// The work of one claim.
const CLAIM_WORK: i64 = 6;

/// How long after its arrival a call that finalizes goes on recording winners.
const RECORDING_TIME: Duration = Duration::from_secs(6);

lua_modules!("payouts", "rewards", "winner_lists", "winners");

const RECORD: Module = lua!("record");

static CLAIM: Operation<Option<Claim>> = Operation::new(lua!("claim"), Effect::Money);
static LIST: Operation<RewardPage> = Operation::new(lua!("list"), Effect::Read);
static HAS_WINNERS: Operation<bool> = Operation::internal(RECORD, Effect::Read);
static RECORD_SOME: Operation<bool> = Operation::internal(RECORD, Effect::Money);
static SWEEP: Operation<bool> = Operation::internal(lua!("sweep"), Effect::Read);

inventory::submit!(Sweep(&SWEEP));
declare_subject!(events::PayoutRow, crate::admin::audit::by_revision::<audit::Payout>);

/// Claims a member's prize for a final period. Returns the claim, or `null` if no prize is due.
///
/// Only the first claim has `first`, and makes a `reward_claimed` event. A board with periods needs `period`.
/// Claims leave with their period or board. A board with a currency has credited its prizes already, so no claim
/// there is `first`.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept. 5 if the period is
/// not final, its list of winners is lost, the member is the pseudonym of an erased user, or the board is `lv`.
#[method(write)]
fn claim_reward(board: Name, member: Name, options: PeriodOptions) -> Answer<Step<Option<Claim>>> {
    let period = PeriodNumber::chosen_by(options.period)?;
    let step = on_board(&CLAIM, &board).id("member", member).arg("period", period);
    Ok(step.work(CLAIM_WORK))
}

/// Lists the winners of a final period by rank, each with their prize and the time of any claim.
///
/// In a league they are listed group by group. A board with periods needs `period`.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept. 5 if the period is
/// not final, its list of winners is lost, or the board is `lv`.
#[method(read)]
fn list_rewards(board: Name, options: ListRewardsOptions) -> Answer<Step<RewardPage>> {
    let (first, count) = (parse_number(options.cursor.as_deref())?, page_size(options.count));
    let step = on_board(&LIST, &board).arg("period", PeriodNumber::chosen_by(options.period)?);
    let step = step.arg("first", first.unwrap_or(0)).arg("count", count);
    Ok(step.arg("member", options.member).rows(count as i64))
}

/// Runs `step`, which makes a `period` final or else all of the board. It answers once the ledger has the winners.
pub(super) async fn finalize<T: DeserializeOwned>(
    call: Call,
    board: &Name,
    period: Option<PeriodNumber>,
    step: Step<T>,
) -> Answer<T> {
    let value = call.clone().run_by_ids(step).await?;
    let record = async {
        let ask = |operation, may_record: bool| {
            let step =
                on_board(operation, board).arg("period", period).arg("may_record", may_record);
            call.store().ask(step.work(ALL_PERIODS_WORK))
        };
        if ask(&HAS_WINNERS, false).await? {
            while ask(&RECORD_SOME, true).await? {}
        }
        Ok::<_, CallError>(())
    };
    let cause = match timeout_at((call.arrived() + RECORDING_TIME).into(), record).await {
        Ok(Ok(())) => return Ok(value),
        // What the first try made final has been deleted since.
        Ok(Err(error)) if call.is_replay() && error.code == ErrorCode::NotFound => {
            return Ok(value);
        }
        Ok(Err(error)) => error.message,
        Err(_) => "that takes more time".to_owned(),
    };
    Err(ErrorCode::OutcomeUnknown
        .because(format!("the winners are not all recorded yet, so call again: {cause}")))
}

/// Checks a board's rewards, and writes them as `rewards.lua` reads them.
pub(super) fn rewards_as_text(rewards: &[Reward]) -> Result<String, CallError> {
    if rewards.len() > limits::REWARDS {
        let (count, limit) = (rewards.len(), limits::REWARDS);
        let cause = format!("rewards: has {count} items: the limit is {limit}");
        return Err(ErrorCode::LimitExceeded.because(cause));
    }
    if let Some([before, after]) =
        rewards.windows(2).find(|pair| pair[0].to_rank >= pair[1].to_rank)
    {
        return Err(ErrorCode::ParameterNotMatch.because(format!(
            "rewards: to_rank must rise, but {} comes after {}",
            after.to_rank, before.to_rank
        )));
    }
    Ok(rewards.iter().map(|reward| format!("{}:{} ", reward.to_rank, reward.amount)).collect())
}
