//! The steps that wait for a partition's next batch.

use std::collections::VecDeque;
use std::time::Instant;

use bytes::Bytes;
use parking_lot::Mutex;
use ranknode_protocol::{CallError, ErrorCode, Json};
use tokio::sync::{Notify, oneshot};

use super::operation::{Effect, Order, Render};
use super::room::Place;

/// The steps that may wait in one partition. More are refused at once.
const QUEUED_STEPS: usize = 65_536;

/// The steps in one batch. The runner passes them to `unpack`, which fails near 8,000.
const BATCH_STEPS: usize = 1_024;

/// The rows after which a batch takes no further step. It bounds how long one run occupies Redis.
const BATCH_WORK: u32 = 10_000;

/// The rows read after which a batch takes no further write. The runner must store those for a replay.
const ROWS_BEFORE_A_WRITE: u32 = 1_000;

pub(super) struct Job {
    pub order: Order,
    pub recipient: Recipient,
    pub arrived: Instant,
}

pub(super) enum Recipient {
    Caller { render: Render, sender: oneshot::Sender<Result<Json, CallError>>, _place: Place },
    Node(oneshot::Sender<Result<Bytes, CallError>>),
}

impl Recipient {
    pub fn fail(self, error: CallError) {
        // Nobody may be waiting any more, which is no fault.
        match self {
            Self::Caller { sender, .. } => drop(sender.send(Err(error))),
            Self::Node(sender) => drop(sender.send(Err(error))),
        }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    jobs: Mutex<VecDeque<Job>>,
    filled: Notify,
}

impl Queue {
    pub fn depth(&self) -> usize {
        self.jobs.lock().len()
    }

    /// If the queue is full, the job's recipient is told so.
    pub fn push(&self, job: Job) {
        let mut jobs = self.jobs.lock();
        if jobs.len() >= QUEUED_STEPS {
            return job.recipient.fail(ErrorCode::Unavailable.because(format!(
                "the node is overloaded: {QUEUED_STEPS} calls, the limit, are waiting for Redis"
            )));
        }
        jobs.push_back(job);
        if jobs.len() == 1 {
            self.filled.notify_one();
        }
    }

    /// Waits until there may be something to take.
    pub async fn filled(&self) {
        self.filled.notified().await;
    }

    /// Takes the oldest jobs, as many as make one batch.
    pub fn take(&self) -> Vec<Job> {
        let mut jobs = self.jobs.lock();
        let (mut work, mut rows_read) = (0, 0);
        let fits = |Job { order, .. }: &&Job| {
            let is_read = order.definition.effect == Effect::Read;
            let had_room = work < BATCH_WORK && (is_read || rows_read < ROWS_BEFORE_A_WRITE);
            work += order.work;
            rows_read += if is_read { order.work } else { 0 };
            had_room
        };
        let count = jobs.iter().take(BATCH_STEPS).take_while(fits).count();
        jobs.drain(..count).collect()
    }
}
