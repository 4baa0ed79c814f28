//! Tells the operator where Redis and the ledger disagree, or writes are paused: in `Status`, in the log and as a metric.

use std::sync::Arc;
use std::time::{Duration, Instant};

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use ranknode_protocol::types::{Alert, AlertKind};
use ranknode_store::StoreRecord;
use tokio::time::sleep;

use super::backend::Backend;
use crate::ledger::{GONE_BACK, Ledger};

/// How often a node looks for alerts to log, and how often it repeats one that lasts.
const INTERVAL: Duration = Duration::from_secs(1);
const REPEAT_INTERVAL: Duration = Duration::from_secs(60);

const MESSAGES: [(AlertKind, &str); 4] = [
    (
        AlertKind::Healing,
        "Redis has gone back in time, so calls on money and stock are refused until a node that can reach \
         the ledger has healed it",
    ),
    (
        AlertKind::Diverged,
        "Redis lost events of the ledger and has moved on without them, so money and stock can be given \
         twice: run `ranknode recover`",
    ),
    (AlertKind::LedgerWentBack, GONE_BACK),
    (
        AlertKind::WritesPaused,
        "an export has paused writes, which get errorcode 8 until it ends or is interrupted",
    ),
];

/// The alerts for these records of the partitions, and for the node's ledger.
pub(super) fn find(records: &[Option<StoreRecord>], ledger: Option<&Ledger>) -> Vec<Alert> {
    let any = |holds: fn(&StoreRecord) -> bool| records.iter().flatten().any(holds);
    let is_raised = |kind| match kind {
        AlertKind::Healing => any(|record| record.healing.is_some()),
        AlertKind::Diverged => {
            any(|record| record.missing.is_some()) || ledger.is_some_and(Ledger::has_unmerged_forks)
        }
        AlertKind::LedgerWentBack => {
            ledger.is_some_and(|ledger| ledger.require_not_known_gone_back().is_err())
        }
        AlertKind::WritesPaused => any(|record| record.paused_until.is_some()),
        _ => false,
    };
    let raised = MESSAGES.into_iter().filter(|&(kind, _)| is_raised(kind));
    raised.map(|(kind, message)| Alert::new(kind, message.to_owned())).collect()
}

pub(super) async fn keep_logging(backend: Arc<Backend>) {
    let mut logged: Vec<(AlertKind, Instant)> = Vec::new();
    loop {
        sleep(INTERVAL).await;
        let alerts = backend.status().await.alerts;
        logged.retain(|(kind, at)| {
            at.elapsed() < REPEAT_INTERVAL && alerts.iter().any(|alert| alert.kind == *kind)
        });
        for Alert { kind, message, .. } in alerts {
            if logged.iter().all(|(known, _)| *known != kind) {
                tracing::error!(alert = kind.as_str(), "{message}");
                logged.push((kind, Instant::now()));
            }
        }
    }
}

/// A gauge for each kind of alert, which is 1 while it is raised.
pub(super) struct AlertGauges(Family<[(&'static str, &'static str); 1], Gauge>);

impl AlertGauges {
    pub fn new(registry: &mut Registry) -> Self {
        let gauges = Family::default();
        registry.register("alert", "1 while Status has an alert of this kind", gauges.clone());
        Self(gauges)
    }

    pub fn set(&self, alerts: &[Alert]) {
        for (kind, _) in MESSAGES {
            let is_raised = alerts.iter().any(|alert| alert.kind == kind);
            self.0.get_or_create(&[("kind", kind.as_str())]).set(is_raised.into());
        }
    }
}
