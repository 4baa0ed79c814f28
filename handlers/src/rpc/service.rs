//! A node without its sockets: the store, the ledger, and the work that no caller asks for.

use std::sync::Arc;

use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use ranknode_protocol::types::{Alert, AlertKind, Status};
use ranknode_store::{Error, Store};
use tokio::task::JoinSet;

use super::alerts::{self, AlertGauges};
use super::backend::Backend;
use super::chores;
use super::metrics::CallMetrics;
use super::tokens::Tokens;
use crate::ledger::Ledger;
use crate::recovery::Watch;

/// What every [`Session`](crate::Session) of a node shares. Dropping it ends its background work.
pub struct Service {
    pub(super) backend: Arc<Backend>,
    queue_depth: Gauge,
    ledger_backlog: Gauge,
    alerts: AlertGauges,
    _upkeep: JoinSet<()>,
}

impl Service {
    /// Compares the store with `ledger`, and starts to expire what is due, to drain events into the ledger and to
    /// heal from it. Registers the metrics.
    pub async fn start(
        store: Store,
        ledger: Option<Ledger>,
        tokens: Tokens,
        registry: &mut Registry,
    ) -> Result<Arc<Self>, Error> {
        store.require_whole()?;
        let mut upkeep = JoinSet::new();
        if let Some(ledger) = &ledger {
            ledger.record_for_store();
            upkeep.spawn(ledger.clone().keep_probing());
            upkeep.spawn(ledger.clone().keep_pruning_requests());
        }
        store.begin_serving().await;
        if let Some(ledger) = &ledger {
            let mut watch = Watch::new(ledger.clone());
            watch.settle().await;
            upkeep.spawn(watch.keep_looking());
        }
        upkeep.spawn(store.clone().keep_record_fresh());
        upkeep.spawn(store.clone().keep_deleting_unused_libraries());
        for partition in store.partitions() {
            upkeep.spawn(store.clone().keep_sweeping(partition));
            if let Some(ledger) = &ledger {
                upkeep.spawn(ledger.clone().keep_draining(partition));
            }
        }
        let (queue_depth, ledger_backlog) = (Gauge::default(), Gauge::default());
        registry.register("queue_depth", "Calls waiting for a batch", queue_depth.clone());
        registry.register("ledger_backlog", "Events not yet in SQL", ledger_backlog.clone());
        registry.register("batch_size", "Callers' calls in one batch", store.batch_sizes());
        let metrics = CallMetrics::new(registry);
        let backend =
            Arc::new(Backend { store, ledger, tokens, metrics, consul_alert: None.into() });
        chores::start(&backend, &mut upkeep).await;
        let watched = backend.clone();
        upkeep.spawn(async move {
            alerts::keep_logging(|| async { watched.status().await.alerts }).await;
        });
        Ok(Arc::new(Self {
            backend,
            alerts: AlertGauges::new(registry),
            queue_depth,
            ledger_backlog,
            _upkeep: upkeep,
        }))
    }

    /// Asks Redis how it is doing, and brings the gauges up to date.
    pub async fn status(&self) -> Status {
        let status = self.backend.status().await;
        self.queue_depth.set(status.queue_depth as i64);
        self.alerts.set(&status.alerts);
        if let Some(backlog) = status.ledger_backlog {
            self.ledger_backlog.set(backlog);
        }
        status
    }

    /// Succeeds if the node should get callers, and otherwise says why not. It does not wait behind them.
    ///
    /// One partition that works is enough, since every other node lacks the same ones.
    pub async fn check(&self) -> Result<(), String> {
        self.backend.store.check().await
    }

    /// An id that all the nodes of a store have, and the nodes of an imported copy do not.
    pub fn store_id(&self) -> String {
        let record = self.backend.store.record();
        record.copy_id.unwrap_or(record.id)
    }

    /// Raises the alert `other_store_in_consul` with this message, or with `None` ends it.
    pub fn set_consul_alert(&self, message: Option<String>) {
        *self.backend.consul_alert.lock() =
            message.map(|message| Alert::new(AlertKind::OtherStoreInConsul, message));
    }

    /// The tokens that `Auth` accepts.
    pub fn tokens(&self) -> &Tokens {
        &self.backend.tokens
    }

    /// The ledger, if this node was given one.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.backend.ledger.as_ref()
    }
}
