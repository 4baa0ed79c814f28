//! The rows of a file of scores, checked against their board.

use std::collections::HashMap;

use anyhow::{Context, ensure};
use ranknode_client::Client;
use ranknode_client::types::{Board, Entry, LoadedScore, Period, PeriodOptions};
use ranknode_protocol::limits::{LOADED_GROUP, LOADED_ROWS};
use ranknode_protocol::params::{Int, Name, Score};

use super::sheet::{Columns, Row, Sheet};
use super::{Args, Checked, read_rows, require_all_or_none, require_distinct};

const COLUMNS: Columns = Columns {
    required: &["member", "score"],
    optional: &["subscore", "metadata", "group", "at", "rank", "percentile"],
};

/// How spreadsheets label a row of sums.
const TOTAL_LABELS: [&str; 6] = ["total", "totals", "grand total", "sum", "合计", "总计"];

/// Where the scores are to go.
pub struct Target {
    board: Board,
    pub period: PeriodOptions,
    /// The current period, if the board has periods and the command line names none.
    default_period: Option<Period>,
}

impl Target {
    pub async fn find(client: &Client, args: &Args, period: Option<&str>) -> anyhow::Result<Self> {
        let board = client.get_board(&args.board).await?.context("the board has been deleted")?;
        let mut periods = client.list_periods(&args.board).await?.into_iter();
        let is_default = |listed: &Period| args.period.is_none() && Some(&*listed.period) == period;
        let default_period = periods.find(is_default);
        let period = period.into_iter().fold(PeriodOptions::default(), PeriodOptions::period);
        Ok(Self { board, period, default_period })
    }

    /// Returns the rows in the order in which they are to arrive.
    pub async fn read(&self, client: &Client, args: &Args) -> anyhow::Result<Vec<LoadedScore>> {
        let sheet = Sheet::open(&args.file, &[COLUMNS])?;
        let mut rows = read_rows(&sheet, args, |row| self.score_in(row))?;
        require_distinct(&sheet, &rows, |row| &row.member)?;
        require_no_total(&sheet, &rows)?;
        require_all_or_none(&sheet, &rows, "group", |row| row.value.group.is_some())?;
        self.require_within_period(&sheet, &rows)?;
        // A league's groups fill one after another.
        rows.sort_unstable_by_key(|row| (row.value.group, row.at, row.place));
        self.require_room(&sheet, &rows)?;
        self.require_same_groups(client, &sheet, &rows).await?;
        Ok(rows.into_iter().map(|row| row.value).collect())
    }

    fn score_in(&self, row: &Row) -> anyhow::Result<LoadedScore> {
        let member: Name = row.required("member", |cell| cell.id())?;
        let score: Score = row.required("score", |cell| cell.integer())?;
        let mut loaded = LoadedScore::new(member.to_string(), score.get());
        loaded.subscore = row.optional("subscore", |cell| cell.integer())?.map(Score::get);
        loaded.group =
            row.optional("group", |cell| cell.integer())?.map(Int::<1, LOADED_GROUP>::get);
        loaded.metadata = row.optional("metadata", |cell| cell.json())?.flatten();
        ensure!(
            loaded.subscore.is_none() || self.board.subscore.is_some(),
            "subscore: the board has no subscores: delete the column, or make a board that has"
        );
        ensure!(
            loaded.group.is_none() || self.board.group_size.is_some(),
            "group: the board is no league: delete the column, or make a board with a group_size"
        );
        Ok(loaded)
    }

    /// A score of last week must not count for this week unasked.
    fn require_within_period(
        &self,
        sheet: &Sheet,
        rows: &[Checked<LoadedScore>],
    ) -> anyhow::Result<()> {
        let Some(Period { period, starts_at, ends_at, .. }) = &self.default_period else {
            return Ok(());
        };
        let span = starts_at.millis()..ends_at.millis();
        let outside =
            rows.iter().filter(|row| row.at.is_some_and(|at| !span.contains(&at.as_millisecond())));
        outside.map(|row| row.place).min().map_or(Ok(()), |place| {
            let cause = format!("at: this is not in the current period, {period}: name the period to fill with --period");
            Err(sheet.fault(place, cause))
        })
    }

    /// A member of a league cannot move. The node would refuse that too, but only after the earlier pages.
    async fn require_same_groups(
        &self,
        client: &Client,
        sheet: &Sheet,
        rows: &[Checked<LoadedScore>],
    ) -> anyhow::Result<()> {
        for page in rows.chunks(LOADED_ROWS).filter(|page| page[0].value.group.is_some()) {
            let by_member: HashMap<_, _> =
                page.iter().map(|row| (&row.value.member, row)).collect();
            let members = Vec::from_iter(by_member.keys().copied().map(Name::from));
            let ranked = client.get_ranks(&self.board.board, &members, self.period.clone()).await?;
            for Entry { member, group, .. } in &ranked.entries {
                if let Some((row, own)) =
                    by_member.get(member).zip(*group).filter(|(row, _)| row.value.group != *group)
                {
                    return Err(sheet.fault(
                        row.place,
                        format!("group: {member:?} is in group {own} already, and cannot move"),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Takes rows that are sorted by group.
    fn require_room(&self, sheet: &Sheet, rows: &[Checked<LoadedScore>]) -> anyhow::Result<()> {
        let size = self.board.group_size.unwrap_or(i64::MAX) as usize;
        let groups = rows.chunk_by(|one, next| one.value.group == next.value.group);
        let surplus = groups
            .filter_map(|members| members.get(size))
            .find_map(|row| Some((row.place, row.value.group?)));
        surplus.map_or(Ok(()), |(place, group)| {
            Err(sheet.fault(
                place,
                format!("group: {group} has more members than the board's group_size, {size}"),
            ))
        })
    }
}

/// A row of sums would take the first place. A member may have such a name too, but hardly with that score.
fn require_no_total(sheet: &Sheet, rows: &[Checked<LoadedScore>]) -> anyhow::Result<()> {
    let sum: i128 = rows.iter().map(|row| i128::from(row.value.score)).sum();
    let is_total = |row: &&Checked<LoadedScore>| {
        let LoadedScore { member, score, .. } = &row.value;
        sum != 0
            && sum == 2 * i128::from(*score)
            && TOTAL_LABELS.contains(&member.trim_end_matches(':').to_lowercase().as_str())
    };
    let total = rows.iter().find(is_total);
    total.map_or(Ok(()), |row| {
        Err(sheet.fault(row.place, "this is the sum of the other rows: delete it"))
    })
}
