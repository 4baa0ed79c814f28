//! The commands that work on a store and then end: export, import, audit, recover, replace-ledger and upgrade.

mod export;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ranknode_handlers::{Ledger, Recovery};
use ranknode_store::{FORMAT, Store};
use tokio::fs::File;
use tokio::io::{AsyncRead, AsyncSeekExt, copy, stdin};

use crate::args::{Job, StoreArgs};
use crate::stop_signal::StopSignal;
use crate::storage::{Purpose, Storage};

/// The exit code of an audit or a recovery that listed anything. 1 is a failure to run, and 2 is a wrong flag.
const MISMATCH: u8 = 3;

pub async fn run(job: Job, args: StoreArgs) -> anyhow::Result<ExitCode> {
    let mut stop = StopSignal::listen()?;
    let purpose = match job {
        Job::Import { .. } => Purpose::Import,
        Job::Recover { dry_run } => Purpose::Recover { dry_run },
        _ => Purpose::Maintain,
    };
    if let Job::Import { file: Some(path) } = &job
        && path != "-"
    {
        // A missing file must be reported before a private store is created for the import.
        path.metadata().with_context(|| unreadable(path))?;
    }
    let storage = unless_stopped(&mut stop, Storage::start(args, purpose)).await?;
    let outcome = unless_stopped(&mut stop, perform(job, &storage)).await;
    storage.stop().await;
    outcome
}

async fn unless_stopped<T>(
    stop: &mut StopSignal,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    tokio::select! { outcome = work => outcome, () = stop.received() => Err(anyhow!("interrupted")) }
}

async fn perform(job: Job, storage: &Storage) -> anyhow::Result<ExitCode> {
    match job {
        Job::Recover { dry_run } => return recover(storage, dry_run).await,
        Job::Upgrade => return upgrade(storage).await,
        _ => {}
    }
    let store = storage.open_store().await?;
    let named = |file: Option<PathBuf>| file.filter(|path| path != "-");
    match job {
        Job::Export { file, pause } => export::run(storage, &store, named(file), pause).await?,
        Job::Import { file } => {
            import(&store, named(file)).await?;
            if storage.is_ledger_disabled {
                Ledger::remove(&store).await?;
            } else if let Some(url) = &storage.ledger_url
                && Ledger::adopt(&store, url).await?
            {
                eprintln!(
                    "the store's ledger is now {url}: earlier events stay in the one that it had"
                );
            }
        }
        Job::Recover { .. } | Job::Upgrade => unreachable!("these open the store by themselves"),
        Job::Audit => {
            storage.require_ledger_flag(&store)?;
            return audit(&store, storage.open_ledger(&store).await?).await;
        }
        Job::ReplaceLedger if storage.is_ledger_disabled => {
            let dropped = Ledger::remove(&store).await?;
            eprintln!("the store now has no ledger; {dropped} waiting events were dropped");
        }
        Job::ReplaceLedger => {
            let url = storage
                .ledger_url
                .as_ref()
                .context("give the new ledger as --ledger URL, or --ledger none")?;
            Ledger::replace(&store, url).await?;
            eprintln!("{url} is now the store's ledger: restart the nodes with it");
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn import(store: &Store, file: Option<PathBuf>) -> anyhow::Result<()> {
    let bar = progress_bar("importing {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let progress = |bytes| bar.set_position(bytes);
    let input = match file {
        None => spool(stdin()).await?,
        Some(path) => {
            let file = File::open(&path).await.with_context(|| unreadable(&path))?;
            if file.metadata().await?.is_file() { file } else { spool(file).await? }
        }
    };
    bar.set_length(input.metadata().await?.len());
    let chunks = ranknode_handlers::import(store, input, progress).await?;
    bar.finish_and_clear();
    eprintln!("imported {chunks} chunks of keys");
    Ok(())
}

/// Copies a stream to a temporary file, which can be read twice.
async fn spool(mut stream: impl AsyncRead + Unpin) -> anyhow::Result<File> {
    let mut file = temporary_file()?;
    copy(&mut stream, &mut file).await.context("cannot copy the backup to TMPDIR")?;
    file.rewind().await?;
    Ok(file)
}

fn temporary_file() -> anyhow::Result<File> {
    Ok(File::from_std(tempfile::tempfile().context("cannot make a file in TMPDIR")?))
}

async fn upgrade(storage: &Storage) -> anyhow::Result<ExitCode> {
    // A stage can take minutes, and a database does not say how far it has come.
    let bar = progress_bar("upgrading {spinner} {elapsed}")?;
    bar.enable_steady_tick(Duration::from_millis(200));
    let has_changed = storage.upgrade(|stage| bar.suspend(|| eprintln!("{stage}"))).await?;
    if !has_changed {
        ranknode_handlers::refresh(&storage.open_store().await?, storage.ledger_url.as_ref())
            .await?;
    }
    bar.finish_and_clear();
    eprintln!("the store {} has format {FORMAT}", if has_changed { "now" } else { "already" });
    Ok(ExitCode::SUCCESS)
}

async fn audit(store: &Store, ledger: Option<Ledger>) -> anyhow::Result<ExitCode> {
    let audit = ranknode_handlers::audit(store, ledger.as_ref(), print).await?;
    let events = audit.events.map_or("no ledger".to_owned(), |count| format!("events: {count}"));
    let balances =
        if audit.balances > 0 { format!("balances: {}, ", audit.balances) } else { String::new() };
    print(&format!(
        "envelopes: {}, goods: {}, {balances}{events}, mismatches: {}",
        audit.envelopes, audit.goods, audit.mismatches
    ));
    Ok(if audit.mismatches == 0 { ExitCode::SUCCESS } else { MISMATCH.into() })
}

async fn recover(storage: &Storage, dry_run: bool) -> anyhow::Result<ExitCode> {
    let url = storage.ledger_url.as_ref().context("give the store's ledger as --ledger URL")?;
    let bar = progress_bar("recovering {wide_bar} {human_pos}/{human_len} events, {eta} left")?;
    let report = |line: &str| bar.suspend(|| print(line));
    let Recovery { partitions, events, waiting_events, findings, .. } = ranknode_handlers::recover(
        storage.config.clone(),
        url,
        dry_run,
        report,
        progress_callback(&bar),
    )
    .await?;
    bar.finish_and_clear();
    let healed = if dry_run { "to heal" } else { "healed" };
    print(&format!(
        "partitions {healed}: {partitions}, from events: {events}, findings: {findings}"
    ));
    if dry_run && waiting_events > 0 {
        eprintln!("{waiting_events} events wait in Redis, and a real run may find more in them");
    } else if !dry_run && partitions > 0 {
        eprintln!("scores and players are not in the ledger, and stay as Redis has them");
    }
    Ok(if findings == 0 { ExitCode::SUCCESS } else { MISMATCH.into() })
}

/// A closed standard output is ignored, because the exit code still gives the result.
fn print(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// Makes a bar, which is drawn only if standard error is a terminal.
fn progress_bar(template: &str) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template(template)?;
    Ok(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
}

/// Returns a callback that shows on `bar` how much of the total work is done.
fn progress_callback(bar: &ProgressBar) -> impl Fn(u64, u64) {
    |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
