//! What the `ranknode` binary does: it reads the command line, and runs a node or a job.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::ensure;
use clap::{CommandFactory, Parser};
use ranknode_generator::{go, python, rust, typescript};
use tokio::runtime;

use crate::args::{Args, Command, Language, NodeArgs, StoreArgs};
use crate::config::Config;
use crate::listeners::Listeners;
use crate::stop_signal::StopSignal;
use crate::{jobs, logging, node};

/// Runs the command that the process's arguments and `RANKNODE_*` variables describe.
///
/// This is the whole of a `main` function. It sets up logging and an async runtime, handles SIGTERM
/// and Ctrl-C, and prints any error. Wrong flags and `--help` end the process.
pub fn run_command_line() -> ExitCode {
    let args = Args::parse();
    logging::start(args.log_format, args.log_level);
    run_command(args).unwrap_or_else(|error| {
        eprintln!("ranknode: {error:#}");
        ExitCode::FAILURE
    })
}

fn run_command(args: Args) -> anyhow::Result<ExitCode> {
    ranknode_handlers::check_declarations()?;
    let mut builder = match args.node.threads.get() {
        1 => runtime::Builder::new_current_thread(),
        _ => runtime::Builder::new_multi_thread(),
    };
    let runtime = builder.worker_threads(args.node.threads.get()).enable_all().build()?;
    let outcome = match args.command {
        None => runtime.block_on(serve(args.node, args.store)).map(|()| ExitCode::SUCCESS),
        Some(Command::Job(job)) => runtime.block_on(jobs::run(job, args.store)),
        Some(Command::Generate { language }) => generate(language).map(|()| ExitCode::SUCCESS),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Args::command(), "ranknode", &mut io::stdout());
            Ok(ExitCode::SUCCESS)
        }
    };
    // A read of standard input cannot be cancelled, so the process must not wait for it.
    runtime.shutdown_background();
    outcome
}

fn generate(language: Language) -> anyhow::Result<()> {
    let methods: Vec<_> = ranknode_handlers::describe_own_methods().collect();
    ensure!(
        !methods.is_empty(),
        "this program has only the built-in methods, which every client has: docs/own-methods.md adds others"
    );
    let write = match language {
        Language::Go => go::own_calls,
        Language::Python => python::own_calls,
        Language::Rust => rust::own_calls,
        Language::Typescript => typescript::own_calls,
    };
    Ok(io::stdout().write_all(write(&methods).as_bytes())?)
}

async fn serve(node_args: NodeArgs, store_args: StoreArgs) -> anyhow::Result<()> {
    let mut stop = StopSignal::listen()?;
    let config = Config::new(node_args, store_args)?;
    let listeners = Listeners::bind(&config)?;
    node::run(config, listeners, stop.received()).await
}
