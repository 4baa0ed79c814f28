//! What a store needs of its ledger. This crate knows no SQL, so the ledger supplies it.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use crate::Store;

/// Ends once the ledger has a journal entry on disk, or gives the reason why that is not known.
pub type Receipt = BoxFuture<'static, Result<(), String>>;

/// A node's ledger.
pub trait Recorder: Send + Sync {
    /// Why an entry of this partition would not be recorded now, if that is known.
    fn why_away(&self, partition: u16) -> Option<String>;

    /// Has the partition's journal recorded now, up to the entry with this name.
    fn record(&self, partition: u16, entry: String) -> Receipt;

    /// Has the partitions that wait for it compared with the ledger now.
    fn compare(&self);
}

impl Store {
    /// Lets money and stock move, and has `recorder` record them.
    pub fn record_with(&self, recorder: Arc<dyn Recorder>) {
        *self.shared.recorder.write() = Some(recorder);
    }
}
