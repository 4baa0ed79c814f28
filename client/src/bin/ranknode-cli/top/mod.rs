//! `top`: a leaderboard as a table, or all of it as a file.

mod file;
mod table;

use std::io::{IsTerminal, stdout};
use std::time::Duration;

use ranknode_client::types::{Page, PeriodOptions, RangeOptions};
use ranknode_client::{Client, Error};
use tokio::time::sleep;

use crate::output::{print, printable};
use crate::suggestion::with_nearest_board;

pub const LEVELS: &str = "lv";
const TABLE_ROWS: u32 = 10;
const WATCH_INTERVAL: Duration = Duration::from_secs(1);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(clap::Args)]
pub struct Args {
    /// The board; lv is the level ranking
    #[arg(default_value = LEVELS)]
    board: String,

    /// The rows to show; with --format, of each group [default: 10; with --format, all]
    #[arg(long, short = 'n')]
    count: Option<u32>,

    /// Show the rows around this member, instead of the leaders
    #[arg(long, value_name = "MEMBER", allow_negative_numbers = true)]
    around: Option<String>,

    /// A past period, such as 2026-W09 [default: the current one]
    #[arg(long)]
    period: Option<String>,

    /// A group of a league [default: 1; with --format, all]
    #[arg(long, conflicts_with = "around", value_parser = clap::value_parser!(u32).range(1..))]
    group: Option<u32>,

    /// Write the whole board in this format. It is read in pages, so only a final period is one snapshot
    #[arg(long, conflicts_with_all = ["around", "watch"])]
    format: Option<file::Format>,

    /// Show it again whenever it changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

impl Args {
    pub fn is_export(&self) -> bool {
        self.format.is_some()
    }
}

pub async fn show(client: &Client, args: Args) -> anyhow::Result<()> {
    let board = args.board.clone();
    match show_board(client, args).await.map_err(anyhow::Error::downcast) {
        Err(Ok(error)) => Err(with_nearest_board(client, &board, error).await.into()),
        Err(Err(other)) => Err(other),
        Ok(()) => Ok(()),
    }
}

async fn show_board(client: &Client, mut args: Args) -> anyhow::Result<()> {
    if let Some(format) = args.format {
        return file::write(client, &args, format).await;
    }
    if args.around.is_none() {
        args.group = first_group(client, &args).await?;
    }
    if !args.watch {
        return Ok(print(table::render(&args, read(client, &args).await?))?);
    }
    let (mut shown, clear) =
        (String::new(), if stdout().is_terminal() { CLEAR_SCREEN } else { "" });
    loop {
        let text = match read(client, &args).await {
            Err(Error::Unavailable(cause)) => printable(&cause),
            page => table::render(&args, page?),
        };
        if text != shown {
            print(format_args!("{clear}{text}\n"))?;
            shown = text;
        }
        sleep(WATCH_INTERVAL).await;
    }
}

/// The group that was asked for, or the first if the board is a league.
async fn first_group(client: &Client, args: &Args) -> Result<Option<u32>, Error> {
    // An empty page shows whether the board is a league, and unlike `GetBoard` it fails if there is no board.
    let page = client.get_ranks(&args.board, &[], period_of(args)).await?;
    Ok(args.group.or(page.groups.map(|_| 1)))
}

fn period_of(args: &Args) -> PeriodOptions {
    args.period.iter().fold(PeriodOptions::default(), PeriodOptions::period)
}

fn range_of(period: Option<&String>, group: Option<u32>) -> RangeOptions {
    let options = period.into_iter().fold(RangeOptions::default(), RangeOptions::period);
    group.into_iter().map(i64::from).fold(options, RangeOptions::group)
}

async fn read(client: &Client, args: &Args) -> Result<Page, Error> {
    let count = args.count.unwrap_or(TABLE_ROWS).into();
    match &args.around {
        Some(member) => client.get_around(&args.board, member, count, period_of(args)).await,
        None => {
            client
                .get_range_with(&args.board, 0, count, range_of(args.period.as_ref(), args.group))
                .await
        }
    }
}
