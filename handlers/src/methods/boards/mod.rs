//! Leaderboards: named ones, and the level ranking as the board `lv`.

mod calendar;
mod corrections;
mod keys;
mod member_standings;
mod page;
mod prizes;
mod rules;
pub(super) mod zones;

use ranknode_macros::method;
use ranknode_protocol::params::{Count, Metadata, Name, Score};
use ranknode_protocol::types::{
    BanPage, Entry, ListBansOptions, Page, PeriodOptions, RangeOptions, ScoreOptions,
};
use ranknode_store::modules::Module;
use ranknode_store::{Effect, Operation, Step, lua, lua_modules};

use crate::rpc::Answer;
use crate::rpc::paging::with_scan;
use calendar::PeriodNumber;
use page::{render_entry, render_page};

/// The name of the level ranking.
const LEVELS: &str = "lv";

/// The work of a step that visits each period of a board, of which there may be a thousand.
const ALL_PERIODS_WORK: i64 = 1_000;

/// The work of listing a partition's boards, of which there are seldom more than this.
const LIST_WORK: i64 = 256;

/// The work of a step that moves a member.
const SCORE_WORK: i64 = 3;

lua_modules!("ban_changes", "bans", "board_options", "boards", "calendar", "composite", "dates");
lua_modules!(
    "entry_rules",
    "leagues",
    "levels",
    "overwrite",
    "period_names",
    "retention",
    "schedule"
);
lua_modules!("shortcuts", "standings", "user_bans", "views");

const ERASE: Module = lua!("erase");

static SUBMIT: Operation<Entry> =
    Operation::rendered_by(lua!("submit"), Effect::Write, render_entry);
static RANGE: Operation<Page> = Operation::rendered_by(lua!("range"), Effect::Read, render_page);
static AROUND: Operation<Page> = Operation::rendered_by(lua!("around"), Effect::Read, render_page);
static RANKS: Operation<Page> = Operation::rendered_by(lua!("ranks"), Effect::Read, render_page);
static REMOVE: Operation<bool> = Operation::new(lua!("remove"), Effect::Write);
static IS_BANNED: Operation<bool> = Operation::new(lua!("is_banned"), Effect::Read);
static LIST_BANS: Operation<BanPage> = Operation::new(lua!("list_bans"), Effect::Read);
static BAN: Operation<bool> = Operation::new(lua!("ban"), Effect::Write);

/// Submits a score, which the board's operator applies. Returns the member's entry.
///
/// Ties go to the first to reach the score, and a call that changes no score changes no rank. An `at` up to 5
/// minutes ahead counts as now.
///
/// Errorcodes: 3 if `at` is over 5 minutes ahead. 4 if there is no such board. 5 if the member is banned or has
/// used up `max_submissions`, the time is outside the board's, the period is final or no longer kept, or the board
/// is `lv`. 6 if a sum would pass 2^53 - 1.
#[method(write)]
fn submit_score(board: Name, member: Name, score: Score, options: ScoreOptions) -> Step<Entry> {
    let metadata = options.metadata.as_ref().map(Metadata::as_json);
    let step = on_board(&SUBMIT, &board).id("member", &member).arg("score", score);
    let step = match &options.metadata {
        Some(given) => step.arg_compared_as("metadata", metadata, given.canonical()),
        None => step.arg("metadata", metadata),
    };
    let step = step.arg("at", options.at).new_arg("subscore", options.subscore);
    step.work(SCORE_WORK)
}

/// Returns up to `count` entries from index `start`, where 0 is the leader. A league needs `group`.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
#[method(read)]
fn get_range(board: Name, start: Count, count: Count, options: RangeOptions) -> Answer<Step<Page>> {
    let period = PeriodNumber::chosen_by(options.period)?;
    let step = on_board(&RANGE, &board).arg("period", period).arg("start", start);
    let step = step.arg("count", count).arg("group", options.group);
    Ok(with_players_of(&board, step.rows(count.get())))
}

/// Returns `count` entries with the member in the middle, or as near it as the board's ends allow.
///
/// In a league they are of the member's group. There are no entries if the member has no rank.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
#[method(read)]
fn get_around(
    board: Name,
    member: Name,
    count: Count,
    options: PeriodOptions,
) -> Answer<Step<Page>> {
    let step = on_board(&AROUND, &board).arg("period", PeriodNumber::chosen_by(options.period)?);
    Ok(with_players_of(&board, step.arg("member", member).arg("count", count).rows(count.get())))
}

/// Returns the entries of these members in rank order, leaving out those with no rank.
///
/// In a league they are sorted by group, and then by rank.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
#[method(read)]
fn get_ranks(board: Name, members: Vec<Name>, options: PeriodOptions) -> Answer<Step<Page>> {
    let step = on_board(&RANKS, &board).arg("period", PeriodNumber::chosen_by(options.period)?);
    Ok(with_players_of(&board, step.rows(members.len() as i64).arg("members", members)))
}

/// Removes a member's score from one period. Returns `false` if there was none.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept. 5 if the period is
/// final, or the board is `lv`.
#[method(admin)]
fn remove_score(board: Name, member: Name, options: PeriodOptions) -> Answer<Step<bool>> {
    let step = on_board(&REMOVE, &board).id("member", member);
    Ok(step.arg("period", PeriodNumber::chosen_by(options.period)?).work(SCORE_WORK))
}

/// Bans a member from a board, or lifts the ban. Returns `false` if that was so already.
///
/// A ban hides the member from every period that is not final, and refuses their scores. Lifting it gives back
/// their places. On `lv` it also hides the player from `GetPlayerByLvRank`.
///
/// Errorcodes: 4 if there is no such board.
#[method(admin)]
fn ban_member(board: Name, member: Name, banned: bool) -> Step<bool> {
    let step = on_board(&BAN, &board).id("member", member).arg("banned", banned);
    step.work(ALL_PERIODS_WORK)
}

/// Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the other kind of ban.
///
/// Errorcodes: 4 if there is no such board.
#[method(read)]
fn is_member_banned(board: Name, member: Name) -> Step<bool> {
    on_board(&IS_BANNED, &board).id("member", member)
}

/// Lists the members whom `BanMember` has banned from a board, in no order.
///
/// A page can have fewer or more than `count`, so go on until `next` is `null`. If bans change meanwhile, a member
/// may be listed twice.
///
/// Errorcodes: 4 if there is no such board.
#[method(read)]
fn list_banned_members(board: Name, options: ListBansOptions) -> Answer<Step<BanPage>> {
    with_scan(on_board(&LIST_BANS, &board), options.cursor, options.count)
}

/// The entries of the level ranking have their players as metadata.
fn with_players_of(board: &Name, step: Step<Page>) -> Step<Page> {
    if board.as_str() == LEVELS { step.with_players() } else { step }
}

fn on_board<T>(operation: &'static Operation<T>, board: &Name) -> Step<T> {
    match board.as_str() {
        LEVELS => operation.on_first().id("name", board),
        _ => operation.on("name", board),
    }
}
