//! A partition's queue, and the task that empties it one batch at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ranknode_protocol::ErrorCode;
use tokio_util::task::AbortOnDropHandle;

use super::batch::Batch;
use super::queue::{Job, Queue};
use super::writer::{DEADLINE, Writer};
use super::{Shared, keys};

/// The least time between two log lines about calls that failed inside Redis.
const COMPLAINT_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Lane {
    queue: Arc<Queue>,
    _task: AbortOnDropHandle<()>,
}

impl Lane {
    pub fn start(shared: &Arc<Shared>, partition: u16) -> Self {
        let slot = keys::slot_of(partition);
        let tagged_slot = shared.config.url.is_cluster().then_some(slot);
        let key_prefix = keys::prefix(shared.config.namespace.as_deref(), tagged_slot);
        let queue = Arc::new(Queue::default());
        let writer = Writer::new(shared.clone(), slot, key_prefix);
        let task = tokio::spawn(run(queue.clone(), writer, shared.clone()));
        Self { queue, _task: AbortOnDropHandle::new(task) }
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }
}

/// There is no timer: an idle lane sends a lone call at once, and a busy one sends all that came while
/// the last batch was away.
async fn run(queue: Arc<Queue>, mut writer: Writer, shared: Arc<Shared>) {
    let mut answered = None;
    let mut last_complaint: Option<Instant> = None;
    loop {
        let batch = Batch::new(take_in_time(&queue));
        if batch.callers() > 0 {
            shared.batch_sizes.observe(batch.callers() as f64);
        }
        let deliver = async {
            if let Some(error) =
                answered.take().and_then(|(batch, outcome)| Batch::deliver(batch, outcome))
                && last_complaint.is_none_or(|at| at.elapsed() > COMPLAINT_INTERVAL)
            {
                tracing::error!(cause = error.message, "a call failed inside Redis");
                last_complaint = Some(Instant::now());
            }
        };
        let Some(started) = batch.started() else {
            deliver.await;
            queue.filled().await;
            continue;
        };
        // The next batch leaves before the last one's results are rendered, so Redis is kept busy.
        let (outcome, ()) = tokio::join!(biased; writer.send(&batch, started), deliver);
        answered = Some((batch, outcome));
    }
}

/// Takes the next batch's jobs, and refuses those that have waited past the deadline.
fn take_in_time(queue: &Queue) -> Vec<Job> {
    loop {
        let mut jobs = queue.take();
        let now = Instant::now();
        let late = jobs.iter().take_while(|job| now > job.arrived + DEADLINE).count();
        for job in jobs.drain(..late) {
            job.recipient.fail(ErrorCode::Unavailable.because(format!(
                "Redis is slow or away: the call waited {} s and was not sent",
                DEADLINE.as_secs()
            )));
        }
        if late == 0 || !jobs.is_empty() {
            return jobs;
        }
    }
}
