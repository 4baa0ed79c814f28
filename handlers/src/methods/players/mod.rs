//! Players, their experience, and the level ranking.

mod keys;

use std::borrow::Cow;

use ranknode_macros::method;
use ranknode_protocol::params::{Exp, Param, PlayerId, PlayerName, Positive};
use ranknode_protocol::types::{Gain, LoadedPlayer, Player, PlayerOptions};
use ranknode_protocol::{CallError, ErrorCode, Json, Request, limits};
use ranknode_store::{
    Effect, Error, Operation, Step, Store, decode, lua, lua_constants, lua_modules,
};
use serde::{Deserialize, Serialize};

use super::loads::{LOADED_ROW_WORK, require_loadable};
use crate::erasure::Eraser;
use crate::rpc::Answer;
use crate::rpc::declaration::TokenName;

/// A level curve seldom has more steps than this.
const USUAL_STEPS: i64 = 500;

lua_modules!("experience", "level_bans", "player", "ranking");
lua_constants!("constants", { HIGHEST_LEVEL = limits::LEVEL });

inventory::submit!(Eraser { lua: lua!("erase"), rows: None });

static ADD_EXP: Operation<bool> = Operation::new(lua!("add_exp"), Effect::Write);
static GAIN_EXP: Operation<Gain> =
    Operation::rendered_by(lua!("gain_exp"), Effect::Write, render_gain);
static SET_CURVE: Operation<Option<Vec<i64>>> = Operation::new(lua!("set_curve"), Effect::Write);
static GET_CURVE: Operation<Option<Vec<i64>>> = Operation::new(lua!("get_curve"), Effect::Read);
static BY_RANK: Operation<Vec<Player>> =
    Operation::rendered_by(lua!("by_rank"), Effect::Read, render_players);
static SET: Operation<Player> = Operation::rendered_by(lua!("set"), Effect::Write, render_player);
static LOAD: Operation<i64> = Operation::new(lua!("load"), Effect::Write);
static GET: Operation<Option<Player>> =
    Operation::rendered_by(lua!("get"), Effect::Read, render_player);
static DELETE: Operation<bool> = Operation::new(lua!("delete"), Effect::Write);
static ADD_IF_ABSENT: Operation<bool> = Operation::new(lua!("add_if_absent"), Effect::Write);

/// Adds experience to a player, who gains a level for every 100, or as the level curve says.
///
/// Returns `false` if there is no such player. A fraction of `exp` is dropped. Negative `exp` can take a player's
/// exp below 0, but never takes a level. A player joins the ranking at the first level-up.
///
/// Errorcodes: 6 if the exp or the level would pass its limit.
#[method(write)]
fn add_player_exp(player_id: PlayerId, exp: Exp) -> Step<bool> {
    ADD_EXP.on_player("id", player_id).arg("points", exp)
}

/// Adds experience as `AddPlayerExp` does, and returns what it did.
///
/// Errorcodes: 4 if there is no such player. 6 if the exp or the level would pass its limit.
#[method(write)]
fn gain_exp(player_id: PlayerId, exp: Exp) -> Step<Gain> {
    GAIN_EXP.on_player("id", player_id).arg("points", exp).work(3).with_players()
}

/// Sets the exp from each level to the next, starting at level 1. Returns the steps.
///
/// Past the last step, exp grows and the level does not. `null` means 100 for every level. Levels already
/// reached are kept, and the new curve applies to a player's stored exp when the player next gains some.
#[method(admin)]
fn set_level_curve(steps: Option<Vec<Positive>>) -> Answer<Step<Option<Vec<i64>>>> {
    let total: i128 = steps.iter().flatten().map(|step| i128::from(step.get())).sum();
    if total > limits::EXACT_INTEGER.into() {
        let cause =
            format!("steps: they add up to {total}: the limit is {}", limits::EXACT_INTEGER);
        return Err(ErrorCode::LimitExceeded.because(cause));
    }
    let rows = steps.as_ref().map_or(0, Vec::len) as i64;
    Ok(SET_CURVE.on_first().arg("steps", steps).rows(rows))
}

/// Returns the steps of the level curve, or `null` if every level takes 100.
#[method(read)]
fn get_level_curve() -> Step<Option<Vec<i64>>> {
    GET_CURVE.on_first().rows(USUAL_STEPS)
}

/// Lists ranked players as one snapshot: the highest level first, then the first to reach it.
///
/// The window is Redis's `start` to `start + count - 1`, where a negative index counts from the end.
/// So `0, 0` is everyone.
#[method(read)]
fn get_player_by_lv_rank(start: i64, count: i64) -> Step<Vec<Player>> {
    let exact = i128::from(limits::EXACT_INTEGER);
    let clamp = |index: i128| index.clamp(-exact, exact) as i64;
    let (first, last) = (clamp(start.into()), clamp(i128::from(start) + i128::from(count) - 1));
    let rows = if first >= 0 && last < 0 { limits::ROWS } else { count };
    BY_RANK.on_first().arg("first", first).arg("last", last).rows(rows).with_players()
}

/// Creates a player, at level 1 and online, or updates what is given. Returns the player.
///
/// A new level moves the player in the ranking, behind those already at it. Level 1 is unranked.
#[method(write, logged_if = sets_progress_under_a_name)]
fn set_player(
    player_id: PlayerId,
    player_name: PlayerName,
    options: PlayerOptions,
) -> Step<Player> {
    let step = SET.on_player("id", player_id).arg("name", player_name).arg("lv", options.lv);
    step.arg("exp", options.exp).arg("online", options.online).with_players()
}

fn sets_progress_under_a_name(request: &Request, TokenName(name): TokenName) -> bool {
    let options = name.and_then(|_| PlayerOptions::parse(request.params().nth(2)?).ok());
    options.is_some_and(|options| options.lv.is_some() || options.exp.is_some())
}

/// Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns how many are new.
///
/// Each goes behind those who are at their level already, so equal levels rank in the order of the rows.
#[method(admin)]
fn load_players(rows: Vec<LoadedPlayer>) -> Answer<Step<i64>> {
    require_loadable(rows.iter().map(|row| row.player_id))?;
    let rows: Vec<_> = rows
        .iter()
        .map(|row| (PlayerId::from(row.player_id), &row.player_name, row.lv, row.exp, row.online))
        .collect();
    Ok(LOAD.on_first().work(rows.len() as i64 * LOADED_ROW_WORK).arg("rows", rows))
}

/// Returns a player, or `null`.
#[method(read)]
fn get_player(player_id: PlayerId) -> Step<Option<Player>> {
    GET.on_player("id", player_id).with_players()
}

/// Deletes a player, from the ranking too. Returns `false` if there was none.
#[method(admin)]
fn delete_player(player_id: PlayerId) -> Step<bool> {
    DELETE.on_player("id", player_id)
}

/// Adds the original's players 1 to 5, where they are absent.
pub async fn add_demo_players(store: &Store) -> Result<(), Error> {
    for id in 1..=5 {
        store
            .ask(ADD_IF_ABSENT.on_player("id", id.into()).arg("name", format!("玩家{id}")))
            .await?;
    }
    Ok(())
}

/// A player as `player.row` reads it: the name, exp, level and online fields as stored, and the id.
#[derive(Deserialize)]
pub(crate) struct PlayerRow<'a>(&'a [u8], &'a str, &'a str, &'a str, &'a str);

/// A [`Player`] that borrows its name, which a page of thousands then need not copy.
#[derive(Serialize)]
pub(crate) struct PlayerView<'a> {
    player_id: i64,
    player_name: Cow<'a, str>,
    exp: i64,
    pub lv: i64,
    online: bool,
}

impl<'a> PlayerRow<'a> {
    pub fn view(&self) -> Result<PlayerView<'a>, CallError> {
        let Self(name, exp, lv, online, id) = *self;
        let integer = |text: &str| {
            text.parse().map_err(|_| {
                ErrorCode::Internal.because(format!("player {id} has {text:?} for an integer"))
            })
        };
        Ok(PlayerView {
            player_id: integer(id)?,
            // The Go original also replaces bytes that are not UTF-8.
            player_name: String::from_utf8_lossy(name),
            exp: integer(exp)?,
            lv: integer(lv)?,
            online: matches!(online, "true" | "1"),
        })
    }
}

fn render_player(packed: &[u8]) -> Result<Json, CallError> {
    Json::of(&decode::<Option<PlayerRow>>(packed)?.as_ref().map(PlayerRow::view).transpose()?)
}

fn render_players(packed: &[u8]) -> Result<Json, CallError> {
    let rows: Vec<PlayerRow> = decode(packed)?;
    Json::of(&rows.iter().map(PlayerRow::view).collect::<Result<Vec<_>, _>>()?)
}

fn render_gain(packed: &[u8]) -> Result<Json, CallError> {
    #[derive(Deserialize)]
    struct Stored<'a>(#[serde(borrow)] PlayerRow<'a>, i64, #[serde(default)] Option<i64>);

    let Stored(row, levels_gained, rank) = decode(packed)?;
    let PlayerView { player_id, player_name, exp, lv, online } = row.view()?;
    let player = Player::new(player_id, player_name.into_owned(), exp, lv, online);
    Json::of(&Gain::new(player, levels_gained, rank))
}
