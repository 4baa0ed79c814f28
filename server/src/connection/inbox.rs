//! The reading half of a connection: bytes in, frames out.

use std::io;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::BytesMut;
use ranknode_protocol::{ErrorCode, Frame, FrameCodec};
use tokio::io::{AsyncRead, ReadBuf};
use tokio_util::codec::Decoder;

use crate::budget::Lease;

const READ_BYTES: usize = 16 << 10;

pub struct Inbox {
    codec: FrameCodec,
    /// Has memory only while it has bytes, so an idle connection costs next to none.
    buffer: BytesMut,
    lease: Lease,
    has_ended: bool,
    /// Since when the node has been ready for more, and none has come.
    silent_since: Option<Instant>,
}

impl Inbox {
    pub fn new(lease: Lease) -> Self {
        let (codec, buffer) = Default::default();
        Self { codec, buffer, lease, has_ended: false, silent_since: None }
    }

    /// The next frame. The end of the stream is a hang-up.
    pub fn poll_frame(
        &mut self,
        stream: &mut (impl AsyncRead + Unpin),
        context: &mut Context<'_>,
        now: Instant,
    ) -> Poll<io::Result<Frame>> {
        loop {
            if self.has_ended {
                let frame = self.codec.decode_eof(&mut self.buffer)?;
                return Poll::Ready(Ok(frame.unwrap_or(Frame::Hangup(None))));
            } else if let Some(frame) = self.codec.decode(&mut self.buffer)? {
                return Poll::Ready(Ok(frame));
            } else if self.buffer.is_empty() {
                self.buffer = BytesMut::new();
                self.lease.release();
            } else if !self.lease.cover(self.buffer.len()) {
                return Poll::Ready(Ok(Frame::Hangup(Some(ErrorCode::Unavailable.because(
                    format!(
                        "the node is overloaded: unfinished requests fill its limit of {} MiB",
                        self.lease.limit_in_mib()
                    ),
                )))));
            }
            if self.poll_read(stream, context)?.is_ready() {
                self.silent_since = None;
                continue;
            }
            self.silent_since.get_or_insert(now);
            if self.deadline().is_none_or(|deadline| now < deadline) {
                return Poll::Pending;
            }
            self.silent_since = None;
            if let Some(frame) = self.codec.decode_silence(&mut self.buffer) {
                return Poll::Ready(Ok(frame));
            }
        }
    }

    /// When the present silence will have broken an unfinished request.
    pub fn deadline(&self) -> Option<Instant> {
        Some(self.silent_since? + self.codec.patience(&self.buffer)?)
    }

    /// Whether nothing has come that is not yet a frame.
    pub fn is_quiet(&self) -> bool {
        self.silent_since.is_some() && self.buffer.is_empty()
    }

    fn poll_read(
        &mut self,
        stream: &mut (impl AsyncRead + Unpin),
        context: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut read = ReadBuf::uninit(&mut space);
        match ready!(Pin::new(stream).poll_read(context, &mut read)) {
            // A TLS caller who half-closes without saying so is still owed the replies.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {}
            outcome => outcome?,
        }
        self.has_ended = read.filled().is_empty();
        self.buffer.extend_from_slice(read.filled());
        Poll::Ready(Ok(()))
    }
}
