//! Writes the lines of a backup from a store that is not changing.

use std::time::Duration;

use futures_util::future::try_join_all;
use ranknode_store::keys::{KeyFamily, REQUEST, REQUEST_LOG, RedisType};
use ranknode_store::{Error, KeyItems, Store, StoredRequest};
use serde_bytes::ByteBuf;
use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};
use tokio::time::timeout;

use super::line::{Checksum, Chunk, Header, Line, Text};
use super::{backed_up, is_of_later_release, own_keys, together};

/// The first chunks of a page of keys are read together, so they are smaller than later ones.
const FIRST_ITEMS: i64 = 128;
const LATER_ITEMS: i64 = 2_000;

/// The family of a key that is exported. That includes request logs, which are written as ordinary request
/// ids.
fn exported(key: &[u8]) -> Option<&'static KeyFamily> {
    let (family, _) = KeyFamily::of(key)?;
    (family.start == REQUEST_LOG || backed_up(key).is_some()).then_some(family)
}

/// It fails if the backup would leave out any key of the store.
pub(super) async fn count_keys(store: &Store) -> Result<u64, Error> {
    let (mut count, is_of_other_methods) = (0, own_keys::unknown(store).await?);
    for partition in store.partitions() {
        let mut scan = store.scan(partition, "");
        while let Some(keys) = scan.next_page().await? {
            if let Some(key) = keys.iter().find(|key| is_of_later_release(key)) {
                return Err(Error::Backup(format!(
                    "this release does not know the key {:?}, and a backup would lack it: upgrade ranknode, \
                     or delete the key if ranknode did not make it",
                    String::from_utf8_lossy(key)
                )));
            } else if let Some(key) = keys.iter().find(|key| is_of_other_methods(key)) {
                return Err(Error::Backup(format!(
                    "the key {:?} is of methods that this program lacks, and a backup would lack it too: export \
                     with the program that has them, or delete such keys if those methods are gone",
                    String::from_utf8_lossy(key)
                )));
            }
            count += keys.iter().filter(|key| exported(key).is_some()).count() as u64;
        }
    }
    Ok(count)
}

pub(super) struct BackupWriter<'a, W> {
    store: &'a Store,
    out: BufWriter<W>,
    /// How long `out` may take over one line.
    write_timeout: Duration,
    checksum: Checksum,
    chunks: u64,
    keys: u64,
}

impl<'a, W: AsyncWrite + Unpin> BackupWriter<'a, W> {
    pub fn new(store: &'a Store, out: W, write_timeout: Duration) -> Self {
        Self {
            store,
            out: BufWriter::new(out),
            write_timeout,
            checksum: Checksum::default(),
            chunks: 0,
            keys: 0,
        }
    }

    /// Writes all but the last line. `progress` is told the keys done.
    pub async fn write_store(
        &mut self,
        header: Header,
        progress: impl FnMut(u64),
    ) -> Result<(), Error> {
        self.write(&Line::RanknodeBackup(header)).await?;
        for together in together::find(self.store).await? {
            self.write(&Line::Together(together)).await?;
        }
        self.write_keys(progress).await
    }

    /// Writes the line that makes the backup whole, and returns the number of keys.
    pub async fn finish(mut self) -> Result<u64, Error> {
        self.write_timeout = Duration::MAX;
        self.write(&Line::End { chunks: self.chunks, sha256: Some(self.checksum.hex()) }).await?;
        self.out.flush().await?;
        Ok(self.keys)
    }

    async fn write_keys(&mut self, mut progress: impl FnMut(u64)) -> Result<(), Error> {
        let store = self.store;
        for partition in store.partitions() {
            let mut scan = store.scan(partition, "");
            while let Some(keys) = scan.next_page().await? {
                let keys = keys.iter().filter_map(|key| Some((key, exported(key)?)));
                let keys: Vec<_> =
                    keys.map(|(name, family)| Key { partition, name, family }).collect();
                let firsts = try_join_all(keys.iter().map(|key| key.dump(store, "0", FIRST_ITEMS)));
                for (key, first) in keys.iter().zip(firsts.await?) {
                    self.write_key(key, first).await?;
                }
                progress(self.keys);
            }
        }
        Ok(())
    }

    async fn write_key(
        &mut self,
        key: &Key<'_>,
        mut dumped: Option<KeyItems>,
    ) -> Result<(), Error> {
        self.keys += u64::from(dumped.is_some());
        if key.family.start == REQUEST_LOG {
            return self.write_request_log(key, dumped).await;
        }
        let mut written = 0;
        while let Some((cursor, items, expires_at)) = dumped.take() {
            let offset = (key.family.redis_type == RedisType::List).then_some(written);
            written += items.len();
            if !items.is_empty() {
                self.chunks += 1;
                self.write(&Line::Chunk(Chunk {
                    key: key.name.clone().into(),
                    offset,
                    expires_at_ms: (expires_at >= 0).then_some(expires_at),
                    items: items.into_iter().map(Into::into).collect(),
                }))
                .await?;
            }
            if cursor != "0" {
                dumped = key.dump(self.store, &cursor, LATER_ITEMS).await?;
            }
        }
        Ok(())
    }

    /// A log belongs to one partition, so its requests are written as ordinary ones, which fit any layout.
    async fn write_request_log(
        &mut self,
        key: &Key<'_>,
        dumped: Option<KeyItems>,
    ) -> Result<(), Error> {
        let Some((_, items, _)) = dumped else { return Ok(()) };
        let requests = StoredRequest::in_log(&items[0]).ok_or_else(|| {
            Error::Backup(format!(
                "the key {:?} is damaged: delete it",
                String::from_utf8_lossy(key.name)
            ))
        })?;
        for StoredRequest { key, outcome, expires_at_ms } in requests {
            let (key, items) =
                (Text::Utf8(format!("{REQUEST}{key}")), vec![ByteBuf::from(outcome).into()]);
            self.chunks += 1;
            self.write(&Line::Chunk(Chunk {
                key,
                offset: None,
                expires_at_ms: Some(expires_at_ms),
                items,
            }))
            .await?;
        }
        Ok(())
    }

    async fn write(&mut self, line: &Line) -> Result<(), Error> {
        let mut text = serde_json::to_vec(line).map_err(std::io::Error::from)?;
        self.checksum.add(&text);
        text.push(b'\n');
        let stalled =
            |_| Error::Backup("the backup's output stalled, so writes were resumed".to_owned());
        Ok(timeout(self.write_timeout, self.out.write_all(&text)).await.map_err(stalled)??)
    }
}

struct Key<'a> {
    partition: u16,
    name: &'a ByteBuf,
    family: &'static KeyFamily,
}

impl Key<'_> {
    async fn dump(
        &self,
        store: &Store,
        cursor: &str,
        items: i64,
    ) -> Result<Option<KeyItems>, Error> {
        Ok(store
            .read_items(self.partition, (self.name, self.family.redis_type), cursor, items)
            .await?)
    }
}
