//! One connection, which any number of calls share. Replies come in the order of the requests.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use futures_util::StreamExt;
use ranknode_protocol::Reply;
use tokio::io::{AsyncWrite, AsyncWriteExt, split};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};
use tokio_util::codec::{Decoder, FramedRead};

use crate::Stream;

/// The pipelines that may wait for a connection. Further callers wait to join them.
pub(crate) const QUEUED_ERRANDS: usize = 1_024;

/// With this much unsent, a connection takes no more from its queue.
const UNSENT_BYTES: usize = 64 << 10;

/// Twice the largest page that a node sends.
const REPLY_BYTES: usize = 64 << 20;

/// Requests that go out together, each with whom to tell.
pub(crate) struct Errand {
    pub requests: Bytes,
    pub waiters: Vec<oneshot::Sender<Delivery>>,
}

/// What came of a request. If it was sent and no reply came, its waiter is dropped instead.
pub(crate) enum Delivery {
    Answered(Reply),
    NotSent,
}

/// Carries errands until their queue is closed and all are answered, or the connection fails.
pub(crate) async fn run(
    stream: Box<dyn Stream>,
    mut errands: mpsc::Receiver<Errand>,
    patience: Duration,
) -> io::Result<()> {
    let outcome = exchange(stream, &mut errands, patience).await;
    errands.close();
    while let Ok(errand) = errands.try_recv() {
        errand.waiters.into_iter().for_each(|waiter| drop(waiter.send(Delivery::NotSent)));
    }
    outcome
}

async fn exchange(
    stream: Box<dyn Stream>,
    errands: &mut mpsc::Receiver<Errand>,
    patience: Duration,
) -> io::Result<()> {
    let (reader, mut writer) = split(stream);
    let mut replies = FramedRead::new(reader, ReplyCodec::default());
    let (mut unsent, mut is_flushed) = (BytesMut::new(), true);
    let mut waiters = VecDeque::<oneshot::Sender<Delivery>>::new();
    let (mut is_open, mut silent_since) = (true, Instant::now());
    while is_open || !waiters.is_empty() {
        tokio::select! {
            // Reading comes first, so that nothing is sent to a node that is known to have hung up.
            biased;
            reply = replies.next() => {
                let reply = reply.ok_or_else(|| io::Error::other("the node closed the connection"))??;
                let Some(waiter) = waiters.pop_front() else {
                    return Err(reply.outcome.map_or_else(io::Error::other, |_| io::ErrorKind::InvalidData.into()));
                };
                let _ = waiter.send(Delivery::Answered(reply));
                silent_since = Instant::now();
            }
            errand = errands.recv(), if is_open && unsent.len() < UNSENT_BYTES => match errand {
                None => is_open = false,
                Some(errand) if errand.waiters.iter().all(oneshot::Sender::is_closed) => {}
                Some(errand) => {
                    if waiters.is_empty() {
                        silent_since = Instant::now();
                    }
                    unsent.extend_from_slice(&errand.requests);
                    waiters.extend(errand.waiters);
                    is_flushed = false;
                }
            },
            sent = send(&mut writer, &mut unsent), if !is_flushed => is_flushed = sent.map(|()| true)?,
            () = sleep_until(silent_since + patience), if !waiters.is_empty() => {
                return Err(io::Error::other(format!("no reply in {patience:?}")));
            }
        }
    }
    Ok(())
}

/// It can be cancelled at any point, since `unsent` keeps what is left.
async fn send(writer: &mut (impl AsyncWrite + Unpin), unsent: &mut impl Buf) -> io::Result<()> {
    writer.write_all_buf(unsent).await?;
    writer.flush().await
}

#[derive(Default)]
struct ReplyCodec {
    searched: usize,
}

impl Decoder for ReplyCodec {
    type Item = Reply;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Reply>> {
        let Some(line_end) = memchr::memchr(b'\n', &buffer[self.searched..]) else {
            self.searched = buffer.len();
            if buffer.len() > REPLY_BYTES {
                return Err(io::Error::other(format!("a reply is over {REPLY_BYTES} bytes")));
            }
            return Ok(None);
        };
        let line = buffer.split_to(std::mem::take(&mut self.searched) + line_end + 1);
        Ok(Some(Reply::parse(&line.freeze())?))
    }
}
