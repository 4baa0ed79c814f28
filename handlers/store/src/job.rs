//! A step on its way through a partition's queue and a batch, and who waits for its outcome.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use bytes::Bytes;
use ranknode_protocol::{CallError, ErrorCode, Json};
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use crate::invocation::Invocation;
use crate::operation::decode;
use crate::row_budget::RowPermit;

/// Names a caller, whose steps keep their order and together get a fair share of each batch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallerId(u64);

/// What came of a caller's step.
pub struct CallOutcome {
    /// Its value, or why there is none.
    pub result: Result<Json, CallError>,
    /// Whether that was stored for its request id, so that the step did not run.
    pub is_replayed: bool,
}

/// A step that is waiting, or in a batch.
pub(crate) struct Job {
    pub invocation: Invocation,
    pub recipient: Recipient,
    pub arrived: Instant,
}

/// Who gets a job's result: a caller as JSON, or the node itself as MessagePack.
pub(crate) enum Recipient {
    Caller { sender: oneshot::Sender<CallOutcome>, _permit: RowPermit },
    Node(oneshot::Sender<Result<Bytes, CallError>>),
}

/// A job's result, ready to be sent to its recipient.
pub(crate) enum Reply {
    Caller(oneshot::Sender<CallOutcome>, CallOutcome),
    Node(oneshot::Sender<Result<Bytes, CallError>>, Result<Bytes, CallError>),
}

impl CallerId {
    /// The node itself.
    pub(crate) const NODE: Self = Self(0);

    /// An id that no other caller has.
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

impl From<Result<Json, CallError>> for CallOutcome {
    fn from(result: Result<Json, CallError>) -> Self {
        Self { result, is_replayed: false }
    }
}

impl Recipient {
    /// The node itself, and the result that it will get.
    pub fn node<T: DeserializeOwned>() -> (Self, impl Future<Output = Result<T, CallError>> + use<T>)
    {
        let (sender, result) = oneshot::channel();
        (Self::Node(sender), async { decode(&result.await.map_err(|_| abandoned())??) })
    }

    pub fn fail(self, error: CallError) {
        match self {
            Self::Caller { sender, .. } => Reply::Caller(sender, Err(error).into()).send(),
            Self::Node(sender) => Reply::Node(sender, Err(error)).send(),
        }
    }
}

impl Reply {
    pub fn send(self) {
        // The receiver is gone if the caller has left, which is no fault.
        match self {
            Self::Caller(sender, outcome) => drop(sender.send(outcome)),
            Self::Node(sender, result) => drop(sender.send(result)),
        }
    }

    /// Sends `error` in its place.
    pub fn fail(self, error: CallError) {
        match self {
            Self::Caller(sender, _) => Self::Caller(sender, Err(error).into()).send(),
            Self::Node(sender, _) => Self::Node(sender, Err(error)).send(),
        }
    }
}

/// The error of a job that was dropped unanswered.
pub(crate) fn abandoned() -> CallError {
    ErrorCode::OutcomeUnknown.because("the node stopped before Redis answered")
}
