//! Makes a page of what Lua read. Lua returns members as they are stored, so that Redis does less work.

use ranknode_protocol::params::Metadata;
use ranknode_protocol::types::{Entry, Page};
use ranknode_protocol::{CallError, ErrorCode, Json};
use ranknode_store::{decode, lua_constants};
use rmp::Marker;
use serde::Deserialize;

use super::calendar::PeriodNumber;
use crate::methods::players::PlayerRow;

/// The hexadecimal digits of the arrival number that a stored standing starts with.
const ARRIVAL_DIGITS: usize = 12;

lua_constants!("constants", { ARRIVAL_DIGITS = ARRIVAL_DIGITS });

/// What `views.page` returns.
#[derive(Default, Deserialize)]
struct StoredPage<'a> {
    total: i64,
    period: Option<PeriodNumber>,
    /// The index of the first member, if they are neighbours.
    #[serde(default)]
    first: i64,
    /// Otherwise, the index of each.
    indexes: Option<Vec<i64>>,
    /// On a board with subscores, shared ties or groups: each member's rank, and the number it is out of.
    #[serde(default)]
    ranks: Vec<i64>,
    #[serde(default)]
    totals: Vec<i64>,
    groups: Option<i64>,
    #[serde(borrow)]
    members: Vec<&'a str>,
    /// On a named board, each member's standing, as `standings.lua` describes it.
    #[serde(default)]
    standings: Vec<&'a str>,
    /// On the level ranking, each member's player.
    #[serde(default)]
    players: Vec<PlayerRow<'a>>,
}

impl StoredPage<'_> {
    fn entries(&self) -> Result<Vec<Entry>, CallError> {
        let entry = |(position, member): (usize, &&str)| {
            self.entry(position, member).ok_or_else(|| {
                ErrorCode::Internal.because(format!("the entry of {member:?} is damaged in Redis"))
            })
        };
        self.members.iter().enumerate().map(entry).collect()
    }

    fn entry(&self, position: usize, member: &str) -> Option<Entry> {
        let index = self.indexes.as_ref().and_then(|indexes| indexes.get(position));
        let index = index.copied().unwrap_or(self.first + position as i64);
        let rank = self.ranks.get(position).copied().unwrap_or(index + 1);
        let percentile = percentile(rank - 1, *self.totals.get(position).unwrap_or(&self.total));
        let with =
            |score, metadata| Entry::new(rank, member.to_owned(), score, percentile, metadata);
        if let Some(row) = self.players.get(position) {
            let player = row.view().ok()?;
            return Some(with(player.lv, Some(Metadata::of(&player).ok()?)));
        }
        let (numbers, json) =
            self.standings.get(position)?.get(ARRIVAL_DIGITS..)?.split_once(' ')?;
        let metadata = (!json.is_empty()).then(|| Metadata::from_json(json.to_owned()));
        let mut numbers = numbers.split(',').map(|number| number.parse().ok());
        let mut entry = with(numbers.next()??, metadata.transpose().ok()?);
        (entry.subscore, entry.group) = (numbers.next().flatten(), numbers.next().flatten());
        Some(entry)
    }
}

/// The percentile is rounded down, so that only the leader has 100.
fn percentile(index: i64, total: i64) -> f64 {
    ((total - index) * 10_000 / total.max(1)) as f64 / 100.0
}

pub(super) fn decode_page(packed: &[u8]) -> Result<Page, CallError> {
    let stored: StoredPage = decode(packed)?;
    let period = stored.period.map(PeriodNumber::name).transpose()?;
    let mut page = Page::new(stored.total, period, stored.entries()?);
    page.groups = stored.groups;
    Ok(page)
}

pub(super) fn render_page(packed: &[u8]) -> Result<Json, CallError> {
    Json::of(&decode_page(packed)?)
}

pub(super) fn render_entry(packed: &[u8]) -> Result<Json, CallError> {
    /// The board's size, and the member's index, name and standing. A page takes Redis longer to make.
    #[derive(Deserialize)]
    struct Submitted<'a>(i64, i64, &'a str, &'a str);

    let page = if packed.first().is_some_and(|&byte| Marker::from_u8(byte) == Marker::FixArray(4)) {
        let Submitted(total, first, member, standing) = decode(packed)?;
        let (members, standings) = (vec![member], vec![standing]);
        StoredPage { total, first, members, standings, ..StoredPage::default() }
    } else {
        decode(packed)?
    };
    Json::of(&page.entries()?.first())
}
