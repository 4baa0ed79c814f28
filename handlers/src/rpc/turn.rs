//! The permit by which a caller's calls start in order.
//!
//! A call holds its [`Turn`] until its last step is in a store queue, which keeps the order from there on. The
//! session starts no later call while the turn is held.

use std::sync::Arc;

use tokio::sync::SetOnce;

/// It is held until every clone has been dropped.
#[derive(Clone)]
pub(super) struct Turn(Arc<Held>);

struct Held(Arc<Signals>);

/// What the session keeps of a turn. Dropping it tells the call that all earlier ones are answered.
pub(super) struct TurnWatch(Arc<Signals>);

#[derive(Default)]
struct Signals {
    released: SetOnce<()>,
    earlier_calls_answered: SetOnce<()>,
}

impl Turn {
    pub fn new() -> (Self, TurnWatch) {
        let signals = Arc::<Signals>::default();
        (Self(Arc::new(Held(signals.clone()))), TurnWatch(signals))
    }

    /// Resolves once the caller's earlier calls have been answered. It does not hold the turn.
    pub fn earlier_calls(&self) -> impl Future<Output = ()> + use<> {
        let signals = self.0.0.clone();
        async move { *signals.earlier_calls_answered.wait().await }
    }
}

impl TurnWatch {
    /// Resolves when the turn is let go. `None` if it has been.
    pub fn release(&self) -> Option<impl Future<Output = ()> + use<>> {
        let signals = self.0.clone();
        (!signals.released.initialized()).then_some(async move { *signals.released.wait().await })
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let _ = self.0.released.set(());
    }
}

impl Drop for TurnWatch {
    fn drop(&mut self) {
        let _ = self.0.earlier_calls_answered.set(());
    }
}
