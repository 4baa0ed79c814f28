//! `bench`: sets up ids of its own, drives workloads over raw connections, and cleans up.

mod driver;
mod fixture;
mod report;
mod workload;

use std::time::Duration;

use anyhow::ensure;
use clap::value_parser;
use futures_util::future::try_join_all;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ranknode_client::{Client, Error, Stream};
use tokio::net::TcpStream;

use crate::args::Target;
use crate::exit::Exit;
use driver::Plan;
use fixture::Fixture;
use report::Report;
use workload::{Script, Workload};

#[derive(clap::Args)]
pub struct Args {
    /// What to call, each in turn
    #[arg(default_value = "mix")]
    workloads: Vec<Workload>,

    /// The connections, spread over the nodes
    #[arg(long, short, default_value_t = 64, value_parser = value_parser!(u32).range(1..=10_000))]
    connections: u32,

    /// The calls in flight on each connection
    #[arg(long, short, default_value_t = 1, value_parser = value_parser!(u32).range(1..=4_096))]
    depth: u32,

    /// The calls of each workload
    #[arg(long, short = 'n', default_value_t = 200_000, value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    calls: u64,

    /// End a workload after this long, even with calls left
    #[arg(long)]
    seconds: Option<u32>,

    /// Send so many calls a second whatever the replies do, and time each from when it was due
    #[arg(long, conflicts_with = "depth", value_parser = value_parser!(u32).range(1..))]
    rate: Option<u32>,

    /// The players or board members, and in mix the goods and envelopes too [default: 100000; mix: 10000]
    #[arg(long, value_parser = value_parser!(u64).range(1..=100_000_000))]
    size: Option<u64>,

    /// The rows of each ranking read
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u64).range(1..=10_000))]
    rows: u64,

    /// Give every write a request id
    #[arg(long)]
    request_ids: bool,

    /// Measure the Go original at --addr. It has no ids to spare: this changes its players 1 to --size
    #[arg(long,  conflicts_with_all = ["depth", "rate", "request_ids"])]
    original: bool,

    /// Print one JSON object for each workload, instead of a table
    #[arg(long)]
    json: bool,
}

pub async fn run(target: &Target, args: Args) -> anyhow::Result<Exit> {
    let is_for_players = |workload: &Workload| workload.uses_level_ranking();
    ensure!(
        !args.original || args.workloads.iter().all(is_for_players),
        "the original has only add-exp, top and pages"
    );
    ensure!(!args.original || !target.addr.is_empty(), "--original needs --addr");
    let client = if args.original { None } else { Some(target.connect().await?) };
    let mut fixture = Fixture::new(client.clone());
    let mut reports = Vec::new();
    let measured = tokio::select! {
        outcome = measure(target, client.as_ref(), &args, &mut fixture, &mut reports) => outcome,
        signal = tokio::signal::ctrl_c() => signal.map_err(Into::into),
    };
    let cleared = fixture.clear().await;
    report::print(&reports, args.json)?;
    measured.and(cleared)?;
    Ok(if reports.iter().all(Report::is_clean) { Exit::Success } else { Exit::Refused })
}

async fn measure(
    target: &Target,
    client: Option<&Client>,
    args: &Args,
    fixture: &mut Fixture,
    reports: &mut Vec<Report>,
) -> anyhow::Result<()> {
    for &workload in &args.workloads {
        let size = args.size.unwrap_or(if workload == Workload::Mix { 10_000 } else { 100_000 });
        let ids = fixture.prepare(workload, size, args.calls).await?;
        let script =
            Script { workload, ids, size, rows: args.rows, has_request_ids: args.request_ids };
        let addresses = client.map_or_else(|| target.addr.clone(), Client::nodes);
        let addresses = addresses.iter().cycle().take(args.connections as usize);
        let streams = try_join_all(addresses.map(|address| open(client, address))).await?;
        let plan = Plan {
            calls: args.calls,
            depth: args.depth as usize,
            rate: args.rate,
            time_limit: args.seconds.map(|seconds| Duration::from_secs(seconds.into())),
            replies_end_lines: !args.original,
        };
        let tally =
            driver::drive(streams, script, plan, progress_bar(&workload.name(), args.calls))
                .await?;
        reports.push(Report::new(workload, args, tally));
    }
    Ok(())
}

async fn open(client: Option<&Client>, address: &str) -> Result<Box<dyn Stream>, Error> {
    match client {
        Some(client) => client.open_stream(address).await,
        None => {
            let socket = TcpStream::connect(address)
                .await
                .and_then(|socket| socket.set_nodelay(true).map(|()| socket));
            Ok(Box::new(
                socket.map_err(|error| {
                    Error::Unavailable(format!("cannot reach {address}: {error}"))
                })?,
            ))
        }
    }
}

/// It is drawn only on a terminal.
fn progress_bar(activity: &str, calls: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix} {wide_bar} {human_pos}/{human_len}, {eta} left");
    ProgressBar::new(calls)
        .with_style(style.expect("a valid template"))
        .with_prefix(activity.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
