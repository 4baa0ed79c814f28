//! `bench`: sets up ids of its own, drives workloads over raw connections, and cleans up.

mod args;
mod board;
mod driver;
mod fixture;
mod report;
mod workload;

use std::time::Duration;

use anyhow::ensure;
use futures_util::future::try_join_all;
use ranknode_client::{Client, Error, Stream};
use tokio::net::TcpStream;

use crate::exit::Exit;
use crate::progress::progress_bar;
use crate::target::Target;
pub use args::Args;
use driver::Plan;
use fixture::Fixture;
use report::Report;
use workload::{RequestGenerator, RequestIds, Workload};

pub async fn run(target: &Target, args: Args) -> anyhow::Result<Exit> {
    let is_for_players = |workload: &Workload| workload.uses_level_ranking();
    ensure!(
        !args.original || args.workloads.iter().all(is_for_players),
        "the original has only add-exp, top and pages"
    );
    ensure!(!args.original || !target.addr.is_empty(), "--original needs --addr");
    ensure!(
        args.board.group_size.is_none() || !args.workloads.contains(&Workload::Mix),
        "--group-size goes with submit and around"
    );
    let client = if args.original { None } else { Some(target.connect().await?) };
    let mut fixture = Fixture::new(client.clone(), args.board.clone());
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
        let size = match workload {
            Workload::Reserve => args.goods,
            Workload::Mix => args.size.unwrap_or(10_000),
            _ => args.size.unwrap_or(100_000),
        };
        let ids = fixture.prepare(workload, size, args.calls).await?;
        let generator = RequestGenerator {
            workload,
            ids,
            size,
            rows: args.rows,
            board: args.board.clone(),
            request_ids: match (args.request_ids, args.own_ids) {
                (true, _) => RequestIds::Numbered,
                (_, true) => RequestIds::Own,
                _ => RequestIds::None,
            },
        };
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
            driver::drive(streams, generator, plan, progress_bar(&workload.name(), args.calls))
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
