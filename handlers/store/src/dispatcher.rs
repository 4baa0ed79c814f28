//! A partition's queue, and the task that empties it one batch at a time.
//!
//! While Redis is silent, every attempt takes seconds to fail. The task then closes the queue, so that
//! calls are refused at once, and probes Redis by itself until that ends.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ranknode_protocol::{CallError, ErrorCode};
use tokio::runtime::Handle;
use tokio::time::timeout_at;
use tokio_util::task::AbortOnDropHandle;

use crate::batch::{Batch, Outcome, as_unknown};
use crate::job::{Job, Reply};
use crate::link::Condition;
use crate::partition::Lane;
use crate::queue::Queue;
use crate::shared::Shared;
use crate::wording::LACKS_LEDGER;
use crate::writer::Writer;

/// How long after a call's arrival its batch may still be sent, or sent again.
const DEADLINE: Duration = Duration::from_secs(5);

/// A health check is tried again only long enough to replace a connection that was cut.
const HEALTH_RETRY_TIME: Duration = Duration::from_millis(200);

/// How long after a call's arrival its reply may wait for the ledger. A node answers within 8 s.
const LEDGER_DEADLINE: Duration = Duration::from_millis(7_600);

pub(crate) struct Dispatcher {
    queue: Arc<Queue>,
    condition: Arc<Mutex<Condition>>,
    _task: AbortOnDropHandle<()>,
}

struct Task {
    shared: Arc<Shared>,
    partition: u16,
    lane: Lane,
    queue: Arc<Queue>,
    condition: Arc<Mutex<Condition>>,
    writer: Writer,
    /// The latest batch's failure, if it had one.
    failure: Option<CallError>,
}

impl Dispatcher {
    pub fn start(shared: &Arc<Shared>, partition: u16, lane: Lane) -> Self {
        let (retry_time, runtime) = match lane {
            Lane::Health => (HEALTH_RETRY_TIME, shared.health_thread.handle().clone()),
            _ => (DEADLINE, Handle::current()),
        };
        let (queue, condition) = (Arc::<Queue>::default(), Arc::<Mutex<Condition>>::default());
        let task = Task {
            shared: shared.clone(),
            partition,
            lane,
            queue: queue.clone(),
            condition: condition.clone(),
            writer: Writer::new(shared.clone(), partition, lane, retry_time),
            failure: None,
        };
        Self { queue, condition, _task: AbortOnDropHandle::new(runtime.spawn(task.run())) }
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// What its last batch found out about the master.
    pub fn condition(&self) -> Condition {
        self.condition.lock().clone()
    }
}

impl Task {
    /// There is no timer: an idle dispatcher sends a lone call at once, and a busy one sends all that came while
    /// the last batch was in flight.
    async fn run(mut self) {
        let mut answered: Option<(Batch, Outcome)> = None;
        loop {
            let batch = Batch::new(self.take_in_time());
            if batch.callers() > 0 {
                self.shared.batch_sizes.observe(batch.callers() as f64);
            }
            let deliver_last = async {
                if let Some((batch, outcome)) = answered.take() {
                    deliver(&self.shared, self.partition, batch, outcome);
                }
            };
            let Some(started) = batch.started() else {
                deliver_last.await;
                self.queue.filled().await;
                continue;
            };
            // The next batch leaves before the last one's results are rendered, so Redis is kept busy.
            let (outcome, ()) =
                tokio::join!(biased; self.writer.send(&batch, started), deliver_last);
            self.note(&outcome);
            match outcome.failure.clone().filter(|_| outcome.is_silent) {
                None => answered = Some((batch, outcome)),
                Some(failure) => {
                    self.queue.close(failure);
                    batch.deliver(outcome);
                    self.wait_out_silence().await;
                    self.queue.open();
                }
            }
        }
    }

    async fn wait_out_silence(&mut self) {
        let probe = Batch::new(Vec::new());
        loop {
            let outcome = self.writer.send(&probe, Instant::now()).await;
            self.note(&outcome);
            if !outcome.is_silent {
                return;
            }
        }
    }

    /// Logs the start and the end of an outage.
    fn note(&mut self, outcome: &Outcome) {
        let earlier = std::mem::replace(&mut self.failure, outcome.failure.clone());
        *self.condition.lock() = self.writer.link.condition();
        // Only one lane logs, or each outage would be reported three times.
        if self.lane != Lane::Calls || self.writer.is_opening() {
            return;
        }
        match (earlier, &outcome.failure) {
            (None, Some(failure)) => {
                tracing::warn!(self.partition, cause = failure.message, "calls are failing");
            }
            (Some(_), None) => tracing::info!(self.partition, "Redis serves again"),
            _ => {}
        }
        if let Some(run) = &outcome.run {
            self.shared.log.report(&run.report.trouble);
        }
    }

    /// Takes the next batch's jobs. It refuses those that have waited past the deadline, and writes that could
    /// not be acknowledged.
    fn take_in_time(&self) -> Vec<Job> {
        let write_refusal = self.writer.link.write_refusal();
        loop {
            let mut jobs = self.queue.take();
            let (taken, now) = (jobs.len(), Instant::now());
            if let Some(cause) = &write_refusal {
                let writes =
                    jobs.extract_if(.., |job| job.invocation.definition.effect.is_acknowledged());
                writes.for_each(|job| job.recipient.fail(ErrorCode::Unavailable.because(cause)));
            }
            let late = jobs.extract_if(.., |job| now > job.arrived + DEADLINE);
            late.for_each(|job| job.recipient.fail(self.explain_delay()));
            if taken == 0 || !jobs.is_empty() {
                return jobs;
            }
        }
    }

    fn explain_delay(&self) -> CallError {
        let delay = format!("the call waited {} s and was not sent", DEADLINE.as_secs());
        match &self.failure {
            Some(failure) => {
                ErrorCode::Unavailable.because(format!("{delay}: {}", failure.message))
            }
            None => self.shared.log.overload(&delay),
        }
    }
}

/// Answers a batch's jobs. The replies to movements follow once the ledger has them, and nothing waits for that.
fn deliver(shared: &Shared, partition: u16, batch: Batch, outcome: Outcome) {
    let deadline = batch.started().unwrap_or_else(Instant::now) + LEDGER_DEADLINE;
    let delivered = batch.deliver(outcome);
    shared.log.internal_failure(delivered.internal_failure);
    let Some((entry, replies)) = delivered.withheld else { return };
    let receipt = shared.recorder.read().as_ref().map(|recorder| recorder.record(partition, entry));
    tokio::spawn(async move {
        let recorded = match receipt {
            Some(receipt) => timeout_at(deadline.into(), receipt)
                .await
                .unwrap_or_else(|_| Err("the ledger has not recorded it in time".to_owned())),
            None => Err(LACKS_LEDGER.to_owned()),
        };
        match recorded.map_err(|cause| as_unknown(ErrorCode::Unavailable.because(cause))) {
            Ok(()) => replies.into_iter().for_each(Reply::send),
            Err(error) => replies.into_iter().for_each(|reply| reply.fail(error.clone())),
        }
    });
}
