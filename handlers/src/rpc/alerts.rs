//! Tells the operator of trouble with Redis or the ledger: in `Status`, in the log and as a metric.

use std::time::{Duration, Instant};

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use ranknode_protocol::types::{Alert, AlertKind};
use ranknode_store::{Health, Phase};
use tokio::time::sleep;

use crate::ledger::Ledger;

/// How often a node looks for alerts to log, and how often it repeats one that lasts.
const INTERVAL: Duration = Duration::from_secs(1);
const REPEAT_INTERVAL: Duration = Duration::from_secs(60);

/// Gives the message of an alert, if a partition's health or the node's ledger raises it there.
type Check = fn(u16, Option<&Health>, Option<&Ledger>) -> Option<String>;

const CHECKS: [(AlertKind, Check); 7] = [
    (AlertKind::Healing, |_, health, _| {
        let cause = match health?.record.as_ref()?.phase {
            Phase::Serving => return None,
            Phase::Unchecked => "Redis may have lost data, and must be compared with the ledger",
            Phase::Healing => "Redis has gone back in time, and must be healed from the ledger",
            Phase::Deposed => "another Redis has taken this one's place as the master",
            Phase::Restored => {
                "the store is restored from a backup, and must be checked against the ledger"
            }
        };
        Some(format!("{cause}, so calls on money and stock are refused meanwhile"))
    }),
    (AlertKind::LedgerWentBack, |_, _, ledger| {
        ledger?.require_not_known_gone_back().err().map(|error| error.to_string())
    }),
    (AlertKind::WritesPaused, |_, health, _| {
        health?.record.as_ref()?.paused_until?;
        Some(
            "an export has paused writes, which get errorcode 8 until it ends or is interrupted"
                .to_owned(),
        )
    }),
    (AlertKind::LedgerAway, |partition, _, ledger| {
        // A ledger that has gone back has an alert of its own.
        ledger.filter(|ledger| ledger.require_not_known_gone_back().is_ok())?.why_away(partition)
    }),
    (AlertKind::WritesRefused, |_, health, _| {
        Some(format!("writes are refused: {}", health?.write_refusal.as_ref()?))
    }),
    (AlertKind::NoReplica, |_, health, _| {
        health?.has_lost_replicas.then(|| {
            "a Redis master has no replica, so it cannot fail over: bring one back, or if that is meant, give \
             --min-replicas 0"
                .to_owned()
        })
    }),
    (AlertKind::RedisWentBack, |_, health, _| {
        let time =
            jiff::Timestamp::from_millisecond(health?.record.as_ref()?.went_back_at?).ok()?;
        Some(format!(
            "at {time}, Redis was found to have lost writes: a ledger brings money and stock back, but recent \
             scores and players are gone"
        ))
    }),
];

/// The alerts for the health of each partition, which is `None` if it does not answer, and for the node's ledger.
pub(super) fn find(partitions: &[Option<Health>], ledger: Option<&Ledger>) -> Vec<Alert> {
    let raise = |(kind, check): (AlertKind, Check)| {
        let message = (0..)
            .zip(partitions)
            .find_map(|(number, health)| check(number, health.as_ref(), ledger));
        Some(Alert::new(kind, message?))
    };
    CHECKS.into_iter().filter_map(raise).collect()
}

pub(super) async fn keep_logging<F: Future<Output = Vec<Alert>>>(present_alerts: impl Fn() -> F) {
    let mut logged: Vec<(AlertKind, Instant)> = Vec::new();
    loop {
        sleep(INTERVAL).await;
        let alerts = present_alerts().await;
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
        for kind in CHECKS.map(|(kind, _)| kind).into_iter().chain([AlertKind::OtherStoreInConsul])
        {
            let is_raised = alerts.iter().any(|alert| alert.kind == kind);
            self.0.get_or_create(&[("kind", kind.as_str())]).set(is_raised.into());
        }
    }
}
