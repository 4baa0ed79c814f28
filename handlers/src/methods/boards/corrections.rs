//! Scores that are stored as they are given, whatever the board's operator.

use ranknode_macros::method;
use ranknode_protocol::params::{Metadata, Name, Score};
use ranknode_protocol::types::{Entry, LoadedScore, PeriodOptions, SetScoreOptions};
use ranknode_store::{Effect, Operation, Step, lua};

use super::calendar::PeriodNumber;
use super::page::render_entry;
use super::{SCORE_WORK, on_board};
use crate::methods::loads::{LOADED_ROW_WORK, require_loadable};
use crate::rpc::Answer;

static SET: Operation<Entry> =
    Operation::rendered_by(lua!("set_score"), Effect::Write, render_entry);
static LOAD: Operation<i64> = Operation::new(lua!("load"), Effect::Write);

/// Corrects a member's score, whatever the board's operator. Returns the member's entry.
///
/// The member keeps their arrival, by which ties rank, and uses no submission. A member who has no score gets this
/// one.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept. 5 if the member is
/// banned, the period is final, or the board is `lv`.
#[method(admin)]
fn set_score(
    board: Name,
    member: Name,
    score: Score,
    options: SetScoreOptions,
) -> Answer<Step<Entry>> {
    let metadata = options.metadata.as_ref();
    let step = on_board(&SET, &board).id("member", member).arg("score", score);
    let step = step.arg("period", PeriodNumber::chosen_by(options.period)?);
    let step = step.arg("subscore", options.subscore).work(2 * SCORE_WORK);
    let (json, canonical) = (metadata.map(Metadata::as_json), metadata.map(Metadata::canonical));
    Ok(step.arg_compared_as("metadata", json, canonical))
}

/// Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the members are new.
///
/// Each replaces the member's score, whatever the board's operator, and uses no submission. Each is a new arrival,
/// so equal scores rank in the order of the rows. A banned member's score stays hidden.
///
/// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept. 5 if the period is
/// final, a `group` is full or is not the member's own, or the board is `lv`.
#[method(admin)]
fn load_scores(board: Name, rows: Vec<LoadedScore>, options: PeriodOptions) -> Answer<Step<i64>> {
    require_loadable(rows.iter().map(|row| &row.member))?;
    let spelled = |spell: fn(&Metadata) -> String| {
        let rows = rows.iter().map(
            move |LoadedScore { member, score, subscore, metadata, group, .. }| {
                (member, score, subscore, metadata.as_ref().map(spell), group)
            },
        );
        Vec::from_iter(rows)
    };
    let step = on_board(&LOAD, &board).arg("period", PeriodNumber::chosen_by(options.period)?);
    let as_given = spelled(|metadata| metadata.as_json().to_owned());
    let step = step.arg_compared_as("rows", as_given, spelled(Metadata::canonical));
    Ok(step.work(rows.len() as i64 * LOADED_ROW_WORK))
}
