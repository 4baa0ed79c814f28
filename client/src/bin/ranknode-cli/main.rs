//! The ranknode command line.

mod args;
mod atomic;
mod balances;
mod bench;
mod call;
mod confirmation;
mod events;
mod exit;
mod lists;
mod load;
mod methods;
mod nodes;
mod output;
mod pipe;
mod progress;
mod prompt;
mod query;
mod reply;
mod spreadsheet;
mod suggestion;
mod target;
mod top;
mod words;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::CommandFactory;

use args::{Args, Command};
use exit::Exit;
use query::Query;

fn main() -> ExitCode {
    let args = Args::from_command_line();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(args));
        // A read of standard input cannot be cancelled, so the process must not wait for it.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| Exit::report(&error)).into()
}

async fn run(Args { target, command }: Args) -> anyhow::Result<Exit> {
    // Beside an address it does no harm, and may come from the environment.
    let names_nodes = target.consul.is_some() || !target.addr.is_empty();
    anyhow::ensure!(
        names_nodes || target.consul_service.is_none(),
        "--consul-service needs --consul"
    );
    match command {
        None if io::stdin().is_terminal() => prompt::run(&target, &target.connect().await?).await,
        None => pipe::run(&target.connect().await?).await,
        // `nodes` does not connect first, because it has something to show even when no node
        // answers.
        Some(Command::Query(Query::Nodes)) => nodes::list(&target).await,
        Some(Command::Query(query)) => query::run(&target, &target.connect().await?, query).await,
        Some(Command::Load(args)) => load::run(&target.connect().await?, args).await,
        Some(Command::Bench(args)) => bench::run(&target, args).await,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "ranknode-cli", &mut script);
            output::print(String::from_utf8(script)?)?;
            Ok(Exit::Success)
        }
    }
}
