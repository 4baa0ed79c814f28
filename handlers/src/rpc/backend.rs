//! What a method can reach: the store, the ledger, the tokens and the counts of calls.

use parking_lot::Mutex;
use ranknode_protocol::types::{Alert, Status};
use ranknode_protocol::{CallError, ErrorCode};
use ranknode_store::{Health, LACKS_LEDGER, Store};

use super::alerts;
use super::metrics::CallMetrics;
use super::tokens::Tokens;
use crate::ledger::Ledger;

pub(crate) struct Backend {
    pub store: Store,
    /// `None` if this node was given no ledger, though the store may have one.
    pub ledger: Option<Ledger>,
    pub tokens: Tokens,
    pub metrics: CallMetrics,
    pub consul_alert: Mutex<Option<Alert>>,
}

impl Backend {
    /// The node's ledger, unless it has none or knows that to be away.
    pub fn require_ledger(&self) -> Result<&Ledger, CallError> {
        let Some(ledger) = &self.ledger else {
            return Err(match self.store.record().ledger {
                Some(_) => ErrorCode::Unavailable.because(LACKS_LEDGER),
                None => {
                    ErrorCode::Conflict.because("there is no ledger: start the node with --ledger")
                }
            });
        };
        match ledger.database().outage() {
            Some(cause) => {
                Err(ErrorCode::Unavailable.because(format!("the ledger is away: {cause}")))
            }
            None => Ok(ledger),
        }
    }

    /// Asks Redis how it is doing.
    pub async fn status(&self) -> Status {
        let (store, partitions) = self.store.status().await;
        let backlog_of = |health: &Option<Health>| {
            health
                .as_ref()?
                .record
                .as_ref()
                .filter(|record| record.ledger.is_some())
                .map(|record| record.backlog)
        };
        let backlog = partitions.iter().map(backlog_of).sum();
        let version = env!("CARGO_PKG_VERSION").to_owned();
        let mut status = Status::new(version, store, self.store.queue_depth() as u64, backlog);
        status.alerts = alerts::find(&partitions, self.ledger.as_ref());
        status.alerts.extend(self.consul_alert.lock().clone());
        status.ledger_reachable = self.ledger.as_ref().map(Ledger::is_reachable);
        status
    }
}
