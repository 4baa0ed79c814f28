//! The permit by which a caller's calls start in order.
//!
//! A call holds its [`Turn`] until its last step is in a store queue, which keeps the order from there on. The
//! session starts no later call while the turn is held.

use std::sync::Arc;

use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};

/// It is held until every clone has been dropped.
#[derive(Clone)]
pub(super) struct Turn {
    _held: Arc<oneshot::Sender<()>>,
    earlier_calls: CancellationToken,
}

/// What the session keeps of a turn.
pub(super) struct TurnWatch {
    /// It resolves when the turn is dropped.
    pub released: oneshot::Receiver<()>,
    /// The session drops it once all earlier calls are answered.
    pub earlier_calls: DropGuard,
}

impl Turn {
    pub fn new() -> (Self, TurnWatch) {
        let ((held, released), earlier_calls) = (oneshot::channel(), CancellationToken::new());
        let watch = TurnWatch { released, earlier_calls: earlier_calls.clone().drop_guard() };
        (Self { _held: Arc::new(held), earlier_calls }, watch)
    }

    /// Resolves once the caller's earlier calls have been answered. It does not hold the turn.
    pub fn earlier_calls(&self) -> impl Future<Output = ()> + use<> {
        self.earlier_calls.clone().cancelled_owned()
    }
}
