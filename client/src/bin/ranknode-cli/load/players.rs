//! The rows of a file of players.

use anyhow::Context;
use ranknode_client::types::{LoadedPlayer, Player};
use ranknode_protocol::params::{Exp, Level, PlayerId, PlayerName};

use super::cell::checked;
use super::sheet::{Columns, Row, Sheet};
use super::{Args, read_rows, require_distinct};

const COLUMNS: Columns =
    Columns { required: &["player_id", "player_name", "lv"], optional: &["exp", "at"] };

/// What `top lv --format csv` writes, where the metadata is the player.
const TOP_COLUMNS: Columns = Columns {
    required: &["member", "score", "metadata"],
    optional: &["at", "group", "rank", "subscore", "percentile"],
};

/// Returns the rows in the order in which they are to arrive.
pub fn read(args: &Args) -> anyhow::Result<Vec<LoadedPlayer>> {
    let sheet = Sheet::open(&args.file, &[COLUMNS, TOP_COLUMNS])?;
    let is_from_top = !COLUMNS.required.iter().all(|name| sheet.has_column(name));
    let rows = read_rows(&sheet, args, if is_from_top { ranked_player_in } else { player_in })?;
    require_distinct(&sheet, &rows, |row| row.player_id)?;
    Ok(rows.into_iter().map(|row| row.value).collect())
}

fn player_in(row: &Row) -> anyhow::Result<LoadedPlayer> {
    let id: PlayerId = row.required("player_id", |cell| cell.integer_id())?;
    let name = row.optional("player_name", |cell| cell.text::<PlayerName>())?;
    let lv: Level = row.required("lv", |cell| cell.integer())?;
    let mut player =
        LoadedPlayer::new(id.get(), name.map(String::from).unwrap_or_default(), lv.get());
    player.exp = row.optional("exp", |cell| cell.integer())?.map(Exp::get);
    Ok(player)
}

fn ranked_player_in(row: &Row) -> anyhow::Result<LoadedPlayer> {
    let id: PlayerId = row.required("member", |cell| cell.integer_id())?;
    let lv: Level = row.required("score", |cell| cell.integer())?;
    row.required("metadata", |cell| {
        let stored = cell.json()?.and_then(|json| serde_json::from_str(json.as_json()).ok());
        let Player { player_name, exp, online, .. } =
            stored.context("expected a player, as `top lv` writes one")?;
        let mut player = LoadedPlayer::new(id.get(), player_name, lv.get());
        (player.exp, player.online) = (Some(exp), Some(online));
        checked(&serde_json::to_string(&player)?)
    })
}
