//! The commands that work alike on the command line and at the prompt.

use ranknode_client::Client;

use crate::exit::Exit;
use crate::target::Target;
use crate::{balances, call, events, lists, methods, nodes, top};

#[derive(clap::Subcommand)]
pub enum Query {
    /// Call a method, and print its reply
    Call(call::Args),
    /// List the methods, or describe one
    Methods { name: Option<String> },
    /// Show a leaderboard as a table, or write all of it as CSV or JSON Lines
    Top(top::Args),
    /// Show the goods as a table
    Stock(lists::StockArgs),
    /// Show the envelopes as a table, newest first
    Envelopes(lists::EnvelopeArgs),
    /// Show a user's balances as a table
    Balances(balances::Args),
    /// Search the ledger's events, and show them as a table, newest first
    History(lists::HistoryArgs),
    /// List the nodes, and how each is doing
    Nodes,
    /// Show how a node is doing
    Status,
    /// Print the ledger's events as JSON Lines
    Events(events::Args),
}

pub async fn run(target: &Target, client: &Client, query: Query) -> anyhow::Result<Exit> {
    match query {
        Query::Call(args) => return call::run(client, args).await,
        Query::Methods { name } => methods::describe(client, name).await?,
        Query::Top(args) if args.is_export() => return list_whole(top::show(client, args)).await,
        Query::Top(args) => until_interrupted(top::show(client, args)).await?,
        Query::Stock(args) => lists::stock(client, args).await?,
        Query::Envelopes(args) => lists::envelopes(client, args).await?,
        Query::Balances(args) => balances::show(client, args).await?,
        Query::History(args) => return list_whole(lists::history(client, args)).await,
        Query::Nodes => return nodes::list(target).await,
        Query::Status => nodes::status(client).await?,
        Query::Events(args) => until_interrupted(events::list(target, client, args)).await?,
    }
    Ok(Exit::Success)
}

/// Runs a listing that a script must not take for complete if Ctrl-C cuts it short.
async fn list_whole(listing: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<Exit> {
    tokio::select! {
        outcome = listing => outcome.map(|()| Exit::Success),
        signal = tokio::signal::ctrl_c() => {
            signal?;
            eprintln!("ranknode-cli: interrupted, so the list is not whole");
            Ok(Exit::Stopped)
        }
    }
}

async fn until_interrupted(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    tokio::select! { outcome = work => outcome, signal = tokio::signal::ctrl_c() => Ok(signal?) }
}
