//! The methods that make, change, end and delete boards and their periods.

use jiff::tz::TimeZone;
use ranknode_macros::method;
use ranknode_protocol::params::{Int, Metadata, Name, Positive, Score};
use ranknode_protocol::types::{
    Board, BoardChanges, BoardOptions, Cadence, Members, Operator, Order, Period, Ties,
};
use ranknode_protocol::{CallError, ErrorCode, Time};
use ranknode_store::{Effect, Operation, PLAYERS_PARTITION, Step, lua};
use serde::Serialize;

use super::calendar::{PeriodNumber, render_period, render_periods};
use super::{ALL_PERIODS_WORK, LIST_WORK, on_board, prizes, zones};
use crate::methods::wallets::with_currency;
use crate::rpc::{Answer, Call};

const DEFAULT_KEPT_PERIODS: i64 = 12;

static CREATE: Operation<Board> = Operation::new(lua!("create"), Effect::Write);
static GET: Operation<Option<Board>> = Operation::new(lua!("get"), Effect::Read);
static UPDATE: Operation<Board> = Operation::new(lua!("update"), Effect::Write);
static LIST: Operation<Vec<Board>> = Operation::internal(lua!("list"), Effect::Read);
static DELETE: Operation<bool> = Operation::new(lua!("delete"), Effect::SometimesMoney);
static PERIODS: Operation<Vec<Period>> =
    Operation::rendered_by(lua!("periods"), Effect::Read, render_periods);
static PREVIEW: Operation<Vec<Period>> =
    Operation::rendered_by(lua!("preview"), Effect::Read, render_periods);
static FINALIZE: Operation<Period> =
    Operation::rendered_by(lua!("finalize"), Effect::Write, render_period);
static FINALIZE_BOARD: Operation<Board> = Operation::new(lua!("finalize_board"), Effect::Write);

/// The options that a board need not have, as its hash has them.
#[derive(Clone, Default, PartialEq, Serialize)]
struct StoredOptions {
    starts_at: Option<Time>,
    ends_at: Option<Time>,
    every: Option<i64>,
    subscore: Option<Order>,
    ties: Option<Ties>,
    group_size: Option<Positive>,
    max_submissions: Option<Positive>,
    rewards: Option<String>,
    /// JSON text.
    metadata: Option<String>,
    /// Stored request ids go by the form that these options have without these last ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reward_threshold: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    members: Option<Members>,
}

impl StoredOptions {
    /// `None` if the board has none of them. They are then no part of a request id's fingerprint.
    fn of(options: &BoardOptions, cadence: Option<Cadence>) -> Result<Option<Self>, CallError> {
        let refuse = |cause| Err(ErrorCode::ParameterNotMatch.because(cause));
        if options.every.is_some() && cadence.is_none() {
            return refuse("every needs a period: daily, weekly or monthly");
        } else if options.every.is_some() && options.starts_at.is_none() {
            return refuse("every needs starts_at, from which the periods are counted");
        } else if options
            .ends_at
            .is_some_and(|end| end.millis() <= options.starts_at.map_or(0, Time::millis))
        {
            return refuse("ends_at must be after starts_at");
        } else if options.members == Some(Members::Teams) && options.currency.is_some() {
            return refuse(
                "a currency credits the balances of users, who may have the ids of teams: have teams claim their prizes",
            );
        }
        let rewards = options.rewards.as_deref().map(prizes::rewards_as_text).transpose()?;
        if cadence.is_some()
            && options.keep == Some(0.into())
            && rewards.as_ref().is_some_and(|text| !text.is_empty())
        {
            return refuse(
                "rewards need a keep of at least 1, since a period pays only after it has ended",
            );
        }
        let stored = Self {
            starts_at: options.starts_at,
            ends_at: options.ends_at,
            every: options.every.map(Int::get),
            subscore: options.subscore,
            ties: options.ties.filter(|&ties| ties != Ties::First),
            group_size: options.group_size,
            max_submissions: options.max_submissions,
            rewards: rewards.filter(|text| !text.is_empty()),
            metadata: options.metadata.as_ref().map(Metadata::as_json).map(str::to_owned),
            currency: options.currency.clone(),
            reward_threshold: options.reward_threshold,
            members: options.members.filter(|&members| members != Members::Users),
        };
        Ok((stored != Self::default()).then_some(stored))
    }

    /// Adds them to a step, such that a retry may spell their metadata another way.
    fn add_to(self, step: Step<Board>, name: &str, metadata: Option<&Metadata>) -> Step<Board> {
        let compared = Self { metadata: metadata.map(Metadata::canonical), ..self.clone() };
        step.arg_compared_as(name, self, compared)
    }
}

/// How often a board's periods turn, if they do, and its time zone with that zone's name.
fn calendar_of(options: &BoardOptions) -> Result<(Option<Cadence>, String, TimeZone), CallError> {
    let (name, zone) = zones::find(options.timezone.as_deref().unwrap_or("UTC"))?;
    Ok((options.period.filter(|&cadence| cadence != Cadence::Never), name, zone))
}

/// Why a new board must not have these options, if its `starts_at` is in a local time and no zone is named.
///
/// Its periods would be counted in UTC. From midnight on 1 March in China, they would turn on the 28th.
fn why_zone_is_needed(options: &BoardOptions, cadence: Option<Cadence>) -> Option<&'static str> {
    let is_local = options.starts_at.is_some_and(Time::is_local);
    (is_local && cadence.is_some() && options.timezone.is_none()).then_some(
        "starts_at is a local time, and periods would turn by UTC: give a timezone too, such as Asia/Shanghai or UTC",
    )
}

/// Makes a leaderboard, and returns it.
///
/// The same call again changes nothing.
///
/// Errorcodes: 5 if a board with this name has other options, the name is `lv`, or on a Cluster the board is in
/// another partition than its currency. 6 if the partition has 10,000 boards.
#[method(admin)]
fn create_board(board: Name, options: BoardOptions) -> Answer<Step<Board>> {
    let (cadence, zone_name, zone) = calendar_of(&options)?;
    let step = on_board(&CREATE, &board)
        .arg("order", options.order.unwrap_or(Order::Desc))
        .arg("operator", options.operator.unwrap_or(Operator::Best))
        .arg("period", cadence)
        .arg("timezone", zone_name)
        .arg("keep", options.keep.map_or(DEFAULT_KEPT_PERIODS, Int::get));
    let step = match StoredOptions::of(&options, cadence)? {
        Some(stored) => stored.add_to(step, "options", options.metadata.as_ref()),
        None => step.derived("options", ()),
    };
    let offsets = cadence.map(|_| zones::offsets(&zone)).unwrap_or_default();
    let step = step.rows(offsets.len() as i64).derived("offsets", offsets);
    let step = step.derived("refusal_if_new", why_zone_is_needed(&options, cadence));
    Ok(with_currency(step, board, options.currency))
}

/// Lists up to `count` periods that a board with these options would have, from its current one.
///
/// It stores nothing, and refuses options that do not go together as `CreateBoard` does.
#[method(read)]
fn preview_periods(count: Int<1, 100>, options: BoardOptions) -> Answer<Step<Vec<Period>>> {
    let (cadence, zone_name, zone) = calendar_of(&options)?;
    let stored = StoredOptions::of(&options, cadence)?;
    if let Some(cause) = why_zone_is_needed(&options, cadence) {
        return Err(ErrorCode::ParameterNotMatch.because(cause));
    }
    let step = PREVIEW.on_first().arg("period", cadence).arg("timezone", zone_name);
    let step = step.arg("options", stored).arg("offsets", zones::offsets(&zone));
    Ok(step.arg("count", count).work(ALL_PERIODS_WORK / 4))
}

/// Returns a board, or `null`.
#[method(read)]
fn get_board(board: Name) -> Step<Option<Board>> {
    on_board(&GET, &board)
}

/// Changes some rules of a board, and returns it.
///
/// A final period keeps the rewards and the threshold that it had.
///
/// Errorcodes: 4 if there is no such board. 5 for a new `ends_at` if the board is final, if a later period has
/// scores, or if it would drop stored periods and the call does not give `keep`. 5 also for `teams` on a board with
/// a currency, and if the board is `lv`.
#[method(admin)]
fn update_board(board: Name, options: BoardChanges) -> Answer<Step<Board>> {
    let BoardChanges {
        ends_at,
        keep,
        max_submissions,
        rewards,
        reward_threshold,
        members,
        metadata,
        ..
    } = options;
    let rewards =
        rewards.map(|rewards| prizes::rewards_as_text(&rewards.unwrap_or_default())).transpose()?;
    let removals = [
        ("ends_at", ends_at == Some(None)),
        ("max_submissions", max_submissions == Some(None)),
        ("rewards", rewards.as_deref() == Some("")),
        ("reward_threshold", reward_threshold == Some(None)),
        ("members", members == Some(Members::Users)),
        ("metadata", metadata == Some(None)),
    ];
    let removed: Vec<_> =
        removals.into_iter().filter_map(|(name, is)| is.then_some(name)).collect();
    let metadata = metadata.flatten();
    let changes = StoredOptions {
        ends_at: ends_at.flatten(),
        max_submissions: max_submissions.flatten(),
        rewards,
        reward_threshold: reward_threshold.flatten(),
        members: members.filter(|&members| members != Members::Users),
        metadata: metadata.as_ref().map(Metadata::as_json).map(str::to_owned),
        ..StoredOptions::default()
    };
    let step = on_board(&UPDATE, &board).arg("keep", keep);
    let step = changes.add_to(step, "changes", metadata.as_ref()).arg("removed", removed);
    Ok(step.work(ALL_PERIODS_WORK))
}

/// Lists the boards by name, the built-in `lv` among them.
///
/// On a Cluster it reads each partition apart, so it is not one snapshot.
#[method(read)]
async fn list_boards(call: Call) -> Answer<Vec<Board>> {
    call.earlier_calls().await;
    let store = call.store();
    let in_partition = |partition| {
        LIST.within(partition).arg("has_levels", partition == PLAYERS_PARTITION).work(LIST_WORK)
    };
    let mut boards = store.ask_all(in_partition).await?.concat();
    boards.sort_by(|one, other| one.board.cmp(&other.board));
    Ok(boards)
}

/// Deletes a board with all its periods, bans and claims. Returns `false` if there was none.
///
/// Errorcodes: 5 if the board is `lv`.
#[method(admin)]
fn delete_board(board: Name) -> Step<bool> {
    on_board(&DELETE, &board).work(ALL_PERIODS_WORK)
}

/// Lists a board's current period, and the kept ones that have had a score or are final, newest first.
///
/// Errorcodes: 4 if there is no such board.
#[method(read)]
fn list_periods(board: Name) -> Step<Vec<Period>> {
    on_board(&PERIODS, &board).work(ALL_PERIODS_WORK / 4)
}

/// Makes a period that has ended final, and returns it.
///
/// No late score, removal or ban changes a final period, so its rewards can be claimed. Each winner gets a
/// `reward_due` event before the reply, and on a board with a currency is credited then.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept. 5 if the period has
/// not ended. 6 if the board's prizes would pass 2^53 - 1 in all. 9 if there are too many winners for one call, so
/// call again.
#[method(admin)]
async fn finalize_period(call: Call, board: Name, period: String) -> Answer<Period> {
    let period = PeriodNumber::parse(&period)?;
    prizes::finalize(call, &board, Some(period), on_board(&FINALIZE, &board).arg("period", period))
        .await
}

/// Ends a board now if it has not ended, and makes all of it final. Returns the board.
///
/// Its last period stays the current one. Its winners are recorded as `FinalizePeriod` does.
///
/// Errorcodes: 4 if there is no such board. 5 if the board is `lv`. 6 and 9 as for `FinalizePeriod`.
#[method(admin)]
async fn finalize_board(call: Call, board: Name) -> Answer<Board> {
    prizes::finalize(call, &board, None, on_board(&FINALIZE_BOARD, &board).work(ALL_PERIODS_WORK))
        .await
}
