//! The writing half of a connection: replies in, bytes out.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::{Buf, BytesMut};
use ranknode_protocol::{ErrorCode, Reply, Request};
use tokio::io::AsyncWrite;

use crate::budget::Lease;

/// With this much unsent, a connection starts no more calls.
const UNSENT_BYTES: usize = 64 << 10;

/// How long a caller may take none of its replies, and how long while memory for replies is scarce.
const STALL: Duration = Duration::from_secs(30);
const STALL_WHEN_SCARCE: Duration = Duration::from_secs(1);

pub struct Outbox {
    /// Has memory only while it has bytes.
    buffer: BytesMut,
    lease: Lease,
    is_flushed: bool,
    stalled_since: Option<Instant>,
}

impl Outbox {
    pub fn new(lease: Lease) -> Self {
        Self { buffer: BytesMut::new(), lease, is_flushed: true, stalled_since: None }
    }

    pub fn has_room(&self) -> bool {
        self.buffer.len() < UNSENT_BYTES
    }

    pub fn is_flushed(&self) -> bool {
        self.is_flushed
    }

    pub fn push(&mut self, mut reply: Reply) {
        /// Room for the rest of a reply, which saves growing a new buffer step by step.
        const FRAME_BYTES: usize = 128;

        let mut size = reply.outcome.as_ref().map_or(0, |value| value.as_bytes().len());
        // The reply to a write is small, and must tell what happened.
        if !self.lease.cover(self.buffer.len() + size)
            && reply.outcome.is_ok()
            && Request::new(&reply.func_name).is_read_only()
        {
            size = 0;
            reply.outcome = Err(ErrorCode::Unavailable.because(format!(
                "the node is overloaded: unsent replies fill its limit of {} MiB",
                self.lease.limit_in_mib()
            )));
        }
        self.buffer.reserve(size + FRAME_BYTES);
        reply.write_to(&mut self.buffer);
        self.is_flushed = false;
    }

    /// Sends what it can. It fails once the caller has stalled for too long.
    pub fn send(
        &mut self,
        stream: &mut (impl AsyncWrite + Unpin),
        context: &mut Context<'_>,
        now: Instant,
    ) -> io::Result<()> {
        if self.is_flushed || self.poll_flush(Pin::new(stream), context)?.is_ready() {
            return Ok(());
        }
        let patience = if self.lease.is_scarce() { STALL_WHEN_SCARCE } else { STALL };
        if now >= *self.stalled_since.get_or_insert(now) + patience {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "the caller takes no replies"));
        }
        Ok(())
    }

    /// When to look again at a stall.
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        self.stalled_since.map(|_| now + STALL_WHEN_SCARCE)
    }

    fn poll_flush(
        &mut self,
        mut stream: Pin<&mut impl AsyncWrite>,
        context: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        while !self.buffer.is_empty() {
            match ready!(stream.as_mut().poll_write(context, &self.buffer))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => self.buffer.advance(written),
            }
            self.stalled_since = None;
        }
        self.buffer = BytesMut::new();
        self.lease.release();
        ready!(stream.poll_flush(context))?;
        (self.is_flushed, self.stalled_since) = (true, None);
        Poll::Ready(Ok(()))
    }
}
