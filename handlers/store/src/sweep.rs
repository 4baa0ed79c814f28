//! Expires what is due even if no caller asks for it. Every node sweeps, and Redis makes each expiry happen once.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::sleep;

use crate::{Operation, Store};

/// How often a partition is swept.
const INTERVAL: Duration = Duration::from_millis(250);

/// An operation that expires some of what is due, and returns whether more may be.
pub struct Sweep(pub &'static Operation<bool>);

inventory::collect!(Sweep);

impl Store {
    /// Runs every subject's sweep in `partition`, for as long as the node lives.
    pub async fn keep_sweeping(self, partition: u16) {
        loop {
            let sweeps = inventory::iter::<Sweep>.into_iter();
            let results = join_all(sweeps.map(|sweep| self.ask(sweep.0.within(partition)))).await;
            // The dispatcher logs a failure, and the next sweep tries again.
            if !results.contains(&Ok(true)) {
                sleep(INTERVAL).await;
            }
        }
    }
}
