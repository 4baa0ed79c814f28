//! The replies that wait until the ledger has a journal entry, and what the store is told of the ledger.

use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use parking_lot::Mutex;
use ranknode_store::{Receipt, Recorder};
use tokio::sync::{Notify, oneshot};

use super::{Ledger, Shared};

const STOPPED: &str = "the node is stopping";

/// Those of one partition.
#[derive(Default)]
pub(super) struct Receipts {
    state: Mutex<State>,
    /// Wakes the partition's drainer.
    pub wanted: Notify,
}

#[derive(Default)]
struct State {
    /// Each has the name of its entry. A call's deadline bounds how many gather.
    waiting: Vec<(String, oneshot::Sender<Result<(), String>>)>,
    /// The names of the entries of the last commit, since a reply may come to wait only after that.
    last_recorded: Vec<String>,
    /// Why the partition's entries do not reach the ledger.
    failure: Option<String>,
}

impl Receipts {
    fn wait_for(&self, entry: String) -> Receipt {
        let (state, (sender, receipt)) = (&mut *self.state.lock(), oneshot::channel());
        if state.last_recorded.iter().rev().any(|recorded| *recorded == entry) {
            drop(sender.send(Ok(())));
        } else if let Some(cause) = &state.failure {
            drop(sender.send(Err(cause.clone())));
        } else {
            state.waiting.push((entry, sender));
            self.wanted.notify_one();
        }
        receipt.map(|outcome| outcome.unwrap_or_else(|_| Err(STOPPED.to_owned()))).boxed()
    }

    /// The names of the entries that replies wait for.
    pub fn awaited(&self) -> Vec<String> {
        let waiting = &mut self.state.lock().waiting;
        waiting.retain(|(_, sender)| !sender.is_closed());
        waiting.iter().map(|(entry, _)| entry.clone()).collect()
    }

    /// Tells the replies that wait for any of these entries of their `outcome`.
    pub fn settle(&self, entries: &[String], outcome: &Result<(), String>) {
        for (_, sender) in
            self.state.lock().waiting.extract_if(.., |(entry, _)| entries.contains(entry))
        {
            drop(sender.send(outcome.clone()));
        }
    }

    /// Notes that the ledger has these entries on disk.
    pub fn confirm(&self, entries: Vec<String>) {
        self.state.lock().last_recorded.clone_from(&entries);
        self.settle(&entries, &Ok(()));
    }

    /// Notes why entries do not reach the ledger, or that they do. Returns whether that is news.
    pub fn set_failure(&self, failure: Option<String>) -> bool {
        let state = &mut *self.state.lock();
        if let Some(cause) = &failure {
            state.waiting.drain(..).for_each(|(_, sender)| drop(sender.send(Err(cause.clone()))));
        }
        std::mem::replace(&mut state.failure, failure) != state.failure
    }
}

/// The ledger owns the store, so a strong reference would keep both for ever.
struct WeakLedger(Weak<Shared>);

impl Ledger {
    /// Has the store's movements wait for this ledger. Its drainers must run.
    pub(crate) fn record_for_store(&self) {
        self.store().record_with(Arc::new(WeakLedger(Arc::downgrade(&self.0))));
    }

    /// Whether the database answered when it was last used.
    pub(crate) fn is_reachable(&self) -> bool {
        self.database().outage().is_none()
    }

    /// Why an entry of this partition would not be recorded now, if that is known.
    pub(crate) fn why_away(&self, partition: u16) -> Option<String> {
        let outage = self.database().outage().or_else(|| self.0.commits.why_stalled());
        let outage = outage.map(|cause| format!("the ledger is away: {cause}"));
        outage.or_else(|| self.receipts(partition).state.lock().failure.clone())
    }

    pub(super) fn receipts(&self, partition: u16) -> &Receipts {
        &self.0.receipts[usize::from(partition)]
    }
}

impl Recorder for WeakLedger {
    fn why_away(&self, partition: u16) -> Option<String> {
        self.0
            .upgrade()
            .map_or_else(|| Some(STOPPED.to_owned()), |shared| Ledger(shared).why_away(partition))
    }

    fn record(&self, partition: u16, entry: String) -> Receipt {
        match self.0.upgrade() {
            Some(shared) => Ledger(shared).receipts(partition).wait_for(entry),
            None => std::future::ready(Err(STOPPED.to_owned())).boxed(),
        }
    }

    fn compare(&self) {
        self.0.upgrade().iter().for_each(|shared| shared.comparison_wanted.notify_one());
    }
}
