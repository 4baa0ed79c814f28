//! Logs the failures that can come with every batch, with a pause between two of one kind, so that they do
//! not flood the log.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ranknode_protocol::{CallError, ErrorCode};

use crate::attempt::Trouble;

/// The least time between two lines of one kind.
const INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct ThrottledLog {
    overload: Throttle,
    internal_failure: Throttle,
    write_refusal: Throttle,
    data_loss: Throttle,
    rewrite_denied: Throttle,
}

#[derive(Default)]
struct Throttle(Mutex<Option<Instant>>);

impl ThrottledLog {
    /// Logs that a call is refused for overload, and returns the error for its caller.
    pub fn overload(&self, cause: &str) -> CallError {
        if self.overload.is_due() {
            tracing::warn!(cause, "the node is overloaded, and refuses some calls");
        }
        ErrorCode::Unavailable.because(format!("the node is overloaded: {cause}"))
    }

    pub fn internal_failure(&self, cause: Option<String>) {
        if let Some(cause) = cause.filter(|_| self.internal_failure.is_due()) {
            tracing::error!(cause, "a call failed inside Redis");
        }
    }

    pub fn rewrite_denied(&self) {
        if self.rewrite_denied.is_due() {
            tracing::warn!(
                "this Redis user may not run BGREWRITEAOF, so half of a write that a crash has cut short could \
                 come back later: add +bgrewriteaof to its ACL rule, or set aof-load-truncated no"
            );
        }
    }

    pub fn report(&self, Trouble { write_refusal, skipped_failure, was_emptied, .. }: &Trouble) {
        if *was_emptied && self.data_loss.is_due() {
            tracing::error!(
                "Redis has come back empty: players and scores are lost, and so are money and stock \
                 unless a ledger heals them"
            );
        }
        if !write_refusal.is_empty() && self.write_refusal.is_due() {
            tracing::warn!(cause = write_refusal, "Redis takes no writes");
        }
        if !skipped_failure.is_empty() {
            self.internal_failure(Some(String::from_utf8_lossy(skipped_failure).into()));
        }
    }
}

impl Throttle {
    fn is_due(&self) -> bool {
        let mut last = self.0.lock();
        let is_due = last.is_none_or(|last| last.elapsed() > INTERVAL);
        if is_due {
            *last = Some(Instant::now());
        }
        is_due
    }
}
