//! `top`: a leaderboard as a table.

use std::io::{IsTerminal, stdout};
use std::time::Duration;

use ranknode_client::types::{Entry, Page, PeriodOptions, Player};
use ranknode_client::{Client, Error};
use tokio::time::sleep;

use crate::output::{print, printable, table};

const LEVELS: &str = "lv";
const WATCH_INTERVAL: Duration = Duration::from_secs(1);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(clap::Args)]
pub struct Args {
    /// The board; lv is the level ranking
    #[arg(default_value = LEVELS)]
    board: String,

    /// The rows to show
    #[arg(long, short = 'n', default_value_t = 10)]
    count: u32,

    /// Show the rows around this member, instead of the leaders
    #[arg(long, value_name = "MEMBER", allow_negative_numbers = true)]
    around: Option<String>,

    /// A past period, such as 2026-W09 [default: the current one]
    #[arg(long)]
    period: Option<String>,

    /// Show it again whenever it changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

pub async fn show(client: &Client, args: Args) -> anyhow::Result<()> {
    if !args.watch {
        return Ok(print(render(&args, read(client, &args).await?))?);
    }
    let (mut shown, clear) =
        (String::new(), if stdout().is_terminal() { CLEAR_SCREEN } else { "" });
    loop {
        let text = match read(client, &args).await {
            Err(Error::Unavailable(cause)) => printable(&cause),
            page => render(&args, page?),
        };
        if text != shown {
            print(format_args!("{clear}{text}\n"))?;
            shown = text;
        }
        sleep(WATCH_INTERVAL).await;
    }
}

async fn read(client: &Client, args: &Args) -> Result<Page, Error> {
    let options = args.period.iter().fold(PeriodOptions::default(), PeriodOptions::period);
    match &args.around {
        Some(member) => client.get_around(&args.board, member, args.count.into(), options).await,
        None => client.get_range(&args.board, 0, args.count.into(), options).await,
    }
}

fn render(args: &Args, page: Page) -> String {
    let period = page.period.map(|period| format!(" in {period}")).unwrap_or_default();
    let summary = printable(&format!("{} ranked on {}{period}", page.total, args.board));
    let rank = |entry: &Entry| match args.around.as_ref() == Some(&entry.member) {
        true => format!("> {}", entry.rank),
        false => entry.rank.to_string(),
    };
    let metadata =
        |entry: &Entry| entry.metadata.as_ref().map_or("", |data| data.as_json()).to_owned();
    let rows = match (&args.around, page.entries.is_empty()) {
        (Some(member), true) => return format!("{} has no rank; {summary}", printable(member)),
        (None, true) => return summary,
        _ if args.board == LEVELS => {
            let row = |entry: &Entry| {
                let player = serde_json::from_str::<Player>(&metadata(entry));
                let (name, exp) =
                    player.map(|player| (player.player_name, player.exp)).unwrap_or_default();
                [rank(entry), entry.member.clone(), name, entry.score.to_string(), exp.to_string()]
            };
            table([">RANK", ">PLAYER", "NAME", ">LEVEL", ">EXP"], page.entries.iter().map(row))
        }
        _ => {
            let row = |entry: &Entry| {
                let percentile = format!("{:.2}", entry.percentile);
                [
                    rank(entry),
                    entry.member.clone(),
                    entry.score.to_string(),
                    percentile,
                    metadata(entry),
                ]
            };
            table(
                [">RANK", "MEMBER", ">SCORE", ">PERCENTILE", "METADATA"],
                page.entries.iter().map(row),
            )
        }
    };
    format!("{rows}\n{summary}")
}
