//! The ranknode server, and the jobs that an operator runs on its store.

mod access;
mod args;
mod budget;
mod connection;
mod http;
mod jobs;
mod listener;
mod logging;
mod node;
mod private_redis;
mod registration;
mod stop_signal;
mod storage;
mod tls;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tokio::runtime;

use args::{Args, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let args = Args::parse();
    logging::start(args.log_format, args.log_level);
    run(args).unwrap_or_else(|error| {
        eprintln!("ranknode: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut builder = match args.node.threads.get() {
        1 => runtime::Builder::new_current_thread(),
        _ => runtime::Builder::new_multi_thread(),
    };
    let runtime = builder.worker_threads(args.node.threads.get()).enable_all().build()?;
    let outcome = match args.command {
        None => runtime.block_on(node::serve(args.node, args.store)).map(|()| ExitCode::SUCCESS),
        Some(Command::Job(job)) => runtime.block_on(jobs::run(job, args.store)),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Args::command(), "ranknode", &mut io::stdout());
            Ok(ExitCode::SUCCESS)
        }
    };
    // A read of standard input cannot be cancelled, and must not keep the process.
    runtime.shutdown_background();
    outcome
}
