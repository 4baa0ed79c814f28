//! Gets a snapshot of a Redis in the way that a new replica does. Redis forks for it, and serves on meanwhile.

use std::io;
use std::time::Duration;

use redis::{Cmd, cmd};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::time::timeout;

use crate::connection::{Stream, greeting};
use crate::modules::store_lua;
use crate::{Effect, Error, Operation, Store};

/// While Redis makes the snapshot, it sends a newline every second.
const SILENCE: Duration = Duration::from_secs(60);

/// The longest line that Redis sends before the snapshot.
const LINE_BYTES: u64 = 4_096;

const BUFFER_BYTES: usize = 256 << 10;

static WHY_DENIED: Operation<Option<String>> =
    Operation::internal(store_lua!("why_no_snapshot"), Effect::Read);

impl Store {
    /// Writes an RDB file of the store's whole Redis server to `out`.
    pub async fn save_snapshot(&self, out: impl AsyncWrite + Unpin) -> Result<(), Error> {
        let (url, topology) = (&self.config().url, &self.shared.topology);
        if url.is_cluster() {
            return Err(Error::Backup("a Cluster has no snapshot of one moment".to_owned()));
        } else if let Some(cause) = self.ask(WHY_DENIED.within(0)).await? {
            return Err(Error::Backup(cause));
        }
        let transfer = async {
            let master = topology.master_of(0).ok_or(io::ErrorKind::NotConnected)?;
            let stream = topology.connector.open_stream(&master).await.map_err(io::Error::other)?;
            let mut link = ReplicationLink(BufReader::with_capacity(BUFFER_BYTES, stream));
            link.ask(&greeting(&url.login)).await?;
            link.ask(cmd("REPLCONF").arg(&["capa", "eof", "rdb-only", "1"])).await?;
            link.ask(cmd("PSYNC").arg("?").arg(-1)).await?;
            link.copy_snapshot(out).await
        };
        transfer.await.map_err(|error| Error::Backup(format!("Redis's snapshot failed: {error}")))
    }
}

/// The redis crate cannot read this exchange, which is not framed as replies are.
struct ReplicationLink(BufReader<Box<dyn Stream>>);

impl ReplicationLink {
    async fn ask(&mut self, command: &Cmd) -> io::Result<()> {
        self.0.write_all(&command.get_packed_command()).await?;
        self.0.flush().await?;
        self.next_line().await.map(drop)
    }

    async fn next_line(&mut self) -> io::Result<String> {
        loop {
            let (mut line, mut limited) = (String::new(), (&mut self.0).take(LINE_BYTES));
            if timeout(SILENCE, limited.read_line(&mut line)).await?? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            } else if let Some(refusal) = line.strip_prefix('-') {
                return Err(io::Error::other(refusal.trim().to_owned()));
            } else if line != "\n" {
                return Ok(line.trim().to_owned());
            }
        }
    }

    /// Redis gives either the snapshot's length, or a random mark that it repeats at the end.
    async fn copy_snapshot(&mut self, mut out: impl AsyncWrite + Unpin) -> io::Result<()> {
        let head = self.next_line().await?;
        let mark = head.strip_prefix("$EOF:").map(str::as_bytes);
        let length = head.strip_prefix('$').and_then(|length| length.parse::<usize>().ok());
        if mark.is_none() && length.is_none() {
            return Err(io::Error::other(format!("it began with {head:?}")));
        }
        let (mut unwritten, mut written) = (Vec::with_capacity(BUFFER_BYTES), 0);
        loop {
            if timeout(SILENCE, self.0.read_buf(&mut unwritten)).await?? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let has_ended = mark.is_some_and(|mark| unwritten.ends_with(mark))
                || length.is_some_and(|length| written + unwritten.len() >= length);
            // The last bytes are held back, since they may be the mark's.
            let ready = unwritten.len().saturating_sub(mark.map_or(0, <[u8]>::len));
            out.write_all(&unwritten[..ready]).await?;
            unwritten.drain(..ready);
            written += ready;
            if has_ended {
                return out.flush().await;
            }
        }
    }
}
