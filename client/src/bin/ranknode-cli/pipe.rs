//! Requests from standard input, read as a node reads them, with one reply line for each.
//!
//! The command stops only between pipelines, when nothing is in flight, so it can always say which requests were
//! sent.

use std::io::{self, Write};
use std::pin::pin;
use std::time::Duration;

use bytes::BytesMut;
use futures_util::StreamExt;
use ranknode_client::{Client, Error, ErrorCode};
use ranknode_protocol::{Frame, FrameCodec};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_util::codec::{Decoder, FramedRead};

use crate::exit::Exit;
use crate::reply::ReplyLines;

/// The most requests that are sent as one pipeline.
const PIPELINE: usize = 2_048;

/// How long the last replies wait for their reader after a signal to stop.
const LAST_PRINT: Duration = Duration::from_secs(5);

/// A frame, with the line of the input on which it starts.
pub type Numbered = (Frame, Option<u64>);

pub async fn run(client: &Client) -> anyhow::Result<Exit> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut stop = pin!(async {
        tokio::select! {
            _ = interrupt.recv() => "interrupted".to_owned(),
            _ = terminate.recv() => "terminated".to_owned(),
        }
    });
    let frames =
        FramedRead::with_capacity(tokio::io::stdin(), NumberingCodec::default(), 256 << 10);
    let (mut pipelines, mut exit) = (frames.ready_chunks(PIPELINE), Exit::Success);
    let (mut sent, mut last_line, mut printed) = (0, 0, Ok(()));
    let cause = loop {
        let frames = tokio::select! {
            biased;
            cause = &mut stop => break cause,
            frames = pipelines.next() => frames,
        };
        let frames = match (frames, printed) {
            (None, printed) => {
                return Ok(printed.map_or_else(
                    |error: io::Error| exit.max(Exit::report(&error.into())),
                    |()| exit,
                ));
            }
            (Some(_), Err(error)) => break format!("cannot print the replies: {error}"),
            (Some(frames), Ok(())) => frames,
        };
        let mut frames = match frames.into_iter().collect::<io::Result<Vec<_>>>() {
            Ok(frames) => frames,
            Err(error) => break format!("cannot read the input: {error}"),
        };
        let hangup = frames.iter().position(|(frame, _)| matches!(frame, Frame::Hangup(_)));
        frames.truncate(hangup.map_or(PIPELINE, |position| position + 1));
        sent += frames.iter().filter(|(frame, _)| matches!(frame, Frame::Request(_))).count();
        last_line = frames.last().and_then(|(_, line)| *line).unwrap_or(last_line);
        let lines = answer(client, frames).await;
        exit = exit.max(lines.exit());
        // A reader that has stalled must not keep a signal from being heard.
        let mut printing = spawn_blocking(move || lines.print());
        printed = tokio::select! {
            printed = &mut printing => printed?,
            cause = &mut stop => {
                let _ = timeout(LAST_PRINT, printing).await;
                break cause;
            }
        };
        // Later requests would each wait out the same deadline, and could take effect out of order.
        if hangup.is_some() || exit >= Exit::NoNode {
            report_stop("stopped here", sent, last_line);
            return Ok(exit);
        }
    };
    report_stop(&cause, sent, last_line);
    Ok(Exit::Stopped)
}

fn report_stop(cause: &str, sent: usize, last_line: u64) {
    // Standard error may be the same closed pipe, and then only the exit code reports the stop.
    let _ = writeln!(
        io::stderr(),
        "ranknode-cli: {cause}; sent {sent} requests, up to line {last_line}, and no further requests"
    );
}

pub async fn answer(client: &Client, frames: Vec<Numbered>) -> ReplyLines {
    let requests = frames.iter().filter_map(|(frame, _)| match frame {
        Frame::Request(request) => Some(request.clone()),
        _ => None,
    });
    let (mut outcomes, mut lines) =
        (client.pipeline_outcomes(requests).await.into_iter(), ReplyLines::new());
    for (frame, line) in frames {
        let refusal = match frame {
            Frame::Request(request) => {
                let outcome = outcomes.next().expect("one for each");
                lines.add(request.into_func_name(), outcome.result, outcome.replayed, line);
                continue;
            }
            Frame::Refused(error) | Frame::Hangup(Some(error)) => error,
            Frame::Hangup(None) => ErrorCode::JsonError.because("the input is not JSON requests"),
        };
        lines.add(String::new(), Err(Error::Refused(refusal)), false, line);
    }
    lines
}

/// Gives the input to a `FrameCodec` a line at a time, and so knows where each frame starts.
#[derive(Default)]
struct NumberingCodec {
    codec: FrameCodec,
    /// What the codec has been given and has not yet taken.
    pending: BytesMut,
    /// These three count line endings: before the first pending byte, before the last piece of input, and in all
    /// the input that the codec has been given.
    before_pending: u64,
    before_last_piece: u64,
    line_endings: u64,
}

impl NumberingCodec {
    fn number(&mut self, frame: Frame) -> Numbered {
        (frame, Some(std::mem::replace(&mut self.before_pending, self.before_last_piece) + 1))
    }
}

impl Decoder for NumberingCodec {
    type Item = Numbered;
    type Error = io::Error;

    fn decode(&mut self, input: &mut BytesMut) -> io::Result<Option<Numbered>> {
        loop {
            if let Some(frame) = self.codec.decode(&mut self.pending)? {
                return Ok(Some(self.number(frame)));
            } else if input.is_empty() {
                return Ok(None);
            } else if self.pending.is_empty() {
                self.before_pending = self.line_endings;
            }
            let ending = memchr::memchr(b'\n', input);
            self.pending
                .extend_from_slice(&input.split_to(ending.map_or(input.len(), |at| at + 1)));
            self.before_last_piece = self.line_endings;
            self.line_endings += u64::from(ending.is_some());
        }
    }

    fn decode_eof(&mut self, input: &mut BytesMut) -> io::Result<Option<Numbered>> {
        if let Some(numbered) = self.decode(input)? {
            return Ok(Some(numbered));
        }
        Ok(self.codec.decode_eof(&mut self.pending)?.map(|frame| self.number(frame)))
    }
}
