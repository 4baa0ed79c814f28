//! `load`: scores or players from a CSV file.
//!
//! It reads and checks the whole file, and sorts it into the order in which the rows are to arrive. Then it sends one
//! page at a time, each after the reply to the last, since ties rank by arrival.

mod cell;
mod players;
mod scores;
mod sheet;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;

use anyhow::Context;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use ranknode_client::types::PeriodOptions;
use ranknode_client::{Client, Error};
use ranknode_protocol::limits::{LOADED_ROWS, REQUEST_BYTES};
use serde::Serialize;

use crate::exit::Exit;
use crate::output::{print, printable};
use crate::progress::progress_bar;
use crate::suggestion::with_nearest_board;
use crate::top::LEVELS;
use sheet::{Place, Row, Sheet};

/// The JSON of a page's rows, which leaves room for the rest of the request.
const PAGE_BYTES: usize = REQUEST_BYTES / 2;

#[derive(clap::Args)]
pub struct Args {
    /// A board that CreateBoard has made, or lv for players
    board: String,

    /// The CSV file, or - for standard input
    file: PathBuf,

    /// The period to load into, such as 2026-W09 [default: the current one]
    #[arg(long)]
    period: Option<String>,

    /// The time zone of the times in the column at that have none, such as UTC or Asia/Shanghai
    #[arg(long, value_name = "ZONE", value_parser = |name: &str| TimeZone::get(name))]
    timezone: Option<TimeZone>,
}

/// A row of the file that has been checked.
struct Checked<T> {
    value: T,
    at: Option<Timestamp>,
    place: Place,
}

pub async fn run(client: &Client, args: Args) -> anyhow::Result<Exit> {
    // Every page goes to the period that this empty page names, even if a new one begins meanwhile.
    let chosen = args.period.iter().fold(PeriodOptions::default(), PeriodOptions::period);
    let period = match client.get_ranks(&args.board, &[], chosen).await {
        Ok(outline) => outline.period,
        Err(error) => return Err(with_nearest_board(client, &args.board, error).await.into()),
    };
    let unwritten = || format!("nothing was loaded from {}", args.file.display());
    let (count, new_count, noun) = if args.board == LEVELS {
        let rows = players::read(&args).with_context(unwritten)?;
        (rows.len(), send(&rows, async |page| client.load_players(page).await).await?, "players")
    } else {
        let target = scores::Target::find(client, &args, period.as_deref()).await?;
        let rows = target.read(client, &args).await.with_context(unwritten)?;
        let load =
            async |page: &[_]| client.load_scores(&args.board, page, target.period.clone()).await;
        (rows.len(), send(&rows, load).await?, "scores")
    };
    let period = period.map(|period| format!(" in {period}")).unwrap_or_default();
    let (board, replaced) = (printable(&args.board), count as i64 - new_count);
    print(format_args!(
        "{noun} loaded into {board}{period}: {count}, new: {new_count}, replaced: {replaced}"
    ))?;
    Ok(Exit::Success)
}

/// Reads each row with `read`, and its time. Returns the rows by time, and then in the file's order.
fn read_rows<T>(
    sheet: &Sheet,
    args: &Args,
    mut read: impl FnMut(&Row) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<Checked<T>>> {
    let mut rows = Vec::new();
    sheet.for_each_row(|row| {
        let at = row.optional("at", |cell| cell.time(args.timezone.as_ref()))?;
        rows.push(Checked { value: read(row)?, at, place: row.place });
        Ok(())
    })?;
    require_all_or_none(sheet, &rows, "at", |row| row.at.is_some())?;
    rows.sort_unstable_by_key(|row| (row.at, row.place));
    Ok(rows)
}

/// Refuses a column that orders the rows, if some of them have no place in that order.
fn require_all_or_none<T>(
    sheet: &Sheet,
    rows: &[Checked<T>],
    column: &str,
    has_value: impl Fn(&Checked<T>) -> bool,
) -> anyhow::Result<()> {
    match rows.iter().filter(|row| !has_value(row)).map(|row| row.place).min() {
        Some(place) if rows.iter().any(has_value) => {
            Err(sheet.fault(place, format!("{column}: is empty, but other rows have one")))
        }
        _ => Ok(()),
    }
}

fn require_distinct<'a, T, Id: Hash + Eq + std::fmt::Debug>(
    sheet: &Sheet,
    rows: &'a [Checked<T>],
    id_of: impl Fn(&'a T) -> Id,
) -> anyhow::Result<()> {
    let mut places = HashMap::with_capacity(rows.len());
    for row in rows {
        if let Some(other) = places.insert(id_of(&row.value), row.place) {
            let (id, first_line) = (id_of(&row.value), sheet.line_of(other.min(row.place)));
            let cause = format!("{id:?} is on line {first_line} too: keep one of the rows");
            return Err(sheet.fault(other.max(row.place), cause));
        }
    }
    Ok(())
}

/// Returns the sum of what `load` returns for the pages.
async fn send<T: Serialize>(
    rows: &[T],
    load: impl AsyncFn(&[T]) -> Result<i64, Error>,
) -> anyhow::Result<i64> {
    let (bar, mut done, mut sum) = (progress_bar("loading", rows.len() as u64), 0, 0);
    while done < rows.len() {
        let mut bytes = 0;
        let fits = |row: &&T| {
            bytes += serde_json::to_vec(row).map_or(0, |json| json.len() + 1);
            bytes <= PAGE_BYTES
        };
        let end = done + rows[done..].iter().take(LOADED_ROWS).take_while(fits).count();
        sum += load(&rows[done..end]).await.map_err(|error| {
            let advice =
                if matches!(error, Error::Refused(_)) { "" } else { ", so load the file again" };
            anyhow::Error::from(error)
                .context(format!("stopped after {done} of {} rows{advice}", rows.len()))
        })?;
        done = end;
        bar.set_position(done as u64);
    }
    Ok(sum)
}
