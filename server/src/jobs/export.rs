//! `ranknode export`: reads a snapshot or pauses writes, and keeps a slow reader from lengthening either.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use ranknode_handlers::Ledger;
use ranknode_store::Store;
use tempfile::NamedTempFile;
use tokio::fs::File;
use tokio::io::{AsyncSeekExt, AsyncWrite, AsyncWriteExt, copy, stdout};

use super::{progress_bar, progress_callback, temporary_file};
use crate::private_redis::SnapshotRedis;
use crate::storage::Storage;

/// Without `file`, the backup goes to standard output.
pub async fn run(
    storage: &Storage,
    store: &Store,
    file: Option<PathBuf>,
    must_pause: bool,
) -> anyhow::Result<()> {
    let keys = match file {
        None => write_through_spool(storage, store, stdout(), must_pause).await?,
        // A pipe or a device must be written to, and not replaced.
        Some(path) if path.metadata().is_ok_and(|existing| !existing.is_file()) => {
            let out =
                File::options().write(true).open(&path).await.with_context(|| unwritable(&path))?;
            write_through_spool(storage, store, out, must_pause).await?
        }
        Some(path) => {
            // Only a complete backup replaces an earlier one, and a link goes on pointing to it.
            let path = path.canonicalize().unwrap_or(path);
            let draft = draft_beside(&path).with_context(|| unwritable(&path))?;
            let mut out = File::from_std(draft.reopen()?);
            let keys = write_backup(storage, store, &mut out, must_pause).await?;
            out.sync_all().await?;
            draft.persist(&path).with_context(|| unwritable(&path))?;
            keys
        }
    };
    eprintln!("exported {keys} keys");
    Ok(())
}

async fn write_through_spool(
    storage: &Storage,
    store: &Store,
    mut out: impl AsyncWrite + Unpin,
    must_pause: bool,
) -> anyhow::Result<u64> {
    let mut spool = temporary_file()?;
    let keys = write_backup(storage, store, &mut spool, must_pause).await?;
    spool.rewind().await?;
    copy(&mut spool, &mut out).await?;
    out.flush().await?;
    Ok(keys)
}

async fn write_backup(
    storage: &Storage,
    store: &Store,
    out: &mut File,
    must_pause: bool,
) -> anyhow::Result<u64> {
    let ledger = storage.open_ledger(store).await?;
    let snapshot = if storage.is_private() {
        // This process runs the store's Redis, so no node does, and there is nobody to pause.
        None
    } else if must_pause {
        eprintln!("writes will be paused until the export ends");
        None
    } else {
        let snapshot = open_snapshot(storage, store, ledger.as_ref()).await;
        Some(snapshot.map_err(|cause| {
            anyhow!("{cause:#}. docs/backups.md says what a snapshot needs, such as a Redis user for backups. To export without one, add --pause, which refuses writes until it ends")
        })?)
    };
    let bar = progress_bar("exporting {wide_bar} {human_pos}/{human_len} keys, {eta} left")?;
    let (ledger, progress) = (ledger.as_ref(), progress_callback(&bar));
    Ok(match &snapshot {
        Some((snapshot, _redis)) => {
            ranknode_handlers::export_snapshot(snapshot, ledger, out, progress).await?
        }
        None => ranknode_handlers::export(store, ledger, out, progress).await?,
    })
}

async fn open_snapshot(
    storage: &Storage,
    store: &Store,
    ledger: Option<&Ledger>,
) -> anyhow::Result<(Store, SnapshotRedis)> {
    let redis = SnapshotRedis::load(async |file| {
        Ok(ranknode_handlers::save_snapshot(store, ledger, file).await?)
    })
    .await?;
    Ok((Store::open_existing(storage.config.for_snapshot_at(redis.socket())).await?, redis))
}

fn draft_beside(path: &Path) -> anyhow::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    Ok(NamedTempFile::with_prefix_in(".ranknode-", path.parent().context("it is a folder")?)?)
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
