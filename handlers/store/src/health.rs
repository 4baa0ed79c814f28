//! Asks the partitions how they are, apart from callers, so that a busy node is not taken for a dead one.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use ranknode_protocol::types::StoreStatus;
use ranknode_protocol::{CallError, ErrorCode};
use serde::Deserialize;
use tokio::time::timeout;

use crate::modules::store_lua;
use crate::partition::Lane;
use crate::{Effect, Operation, Store, StoreRecord};

/// How long a partition has to answer. Consul allows the whole check 3 s.
const WAIT: Duration = Duration::from_millis(2_500);

static HEALTH: Operation<Health> = Operation::internal(store_lua!("health"), Effect::Read);

/// What a partition that answers says of itself.
#[derive(Default, Deserialize)]
// With no field set, Lua packs the table as an empty list.
#[serde(default)]
pub struct Health {
    /// Its record. `None` if it is new, has lost its data, or has a damaged record.
    pub record: Option<StoreRecord>,
    /// Why this node cannot write to it, where another node might.
    obstacle: Option<String>,
    /// Why no write to it can succeed now.
    pub write_refusal: Option<String>,
    /// Whether its master has no replica, though the store has had one.
    #[serde(skip)]
    pub has_lost_replicas: bool,
}

impl Store {
    /// Asks one partition how it is, on a connection that callers do not use.
    pub async fn health(&self, partition: u16) -> Result<Health, CallError> {
        let calls = self.partition(partition).dispatcher(Lane::Calls);
        if let Some(failure) = calls.queue().why_closed() {
            return Err(failure);
        }
        let asked = self.through(Lane::Health).ask(HEALTH.within(partition));
        let mut health = timeout(WAIT, asked).await.unwrap_or_else(|_| {
            Err(ErrorCode::Unavailable.because(format!("Redis gave no answer in {WAIT:?}")))
        })?;
        let condition = calls.condition();
        health.write_refusal =
            health.obstacle.clone().or(condition.write_refusal).or(health.write_refusal);
        health.has_lost_replicas = condition.has_no_replica
            && health.record.as_ref().is_some_and(|record| record.replicas.is_some());
        Ok(health)
    }

    /// The health of each partition, in their order.
    pub async fn health_of_all(&self) -> Vec<Result<Health, CallError>> {
        join_all(self.partitions().map(|partition| self.health(partition))).await
    }

    /// Succeeds as soon as one partition is fit for this node's calls, and otherwise says why none is.
    pub async fn check(&self) -> Result<(), String> {
        let mut answers: FuturesUnordered<_> =
            self.partitions().map(|partition| self.health(partition)).collect();
        let mut cause = String::new();
        while let Some(answer) = answers.next().await {
            cause = match answer {
                Ok(Health { obstacle: None, .. }) => return Ok(()),
                Ok(Health { obstacle: Some(obstacle), .. }) => obstacle,
                Err(_) => "Redis is away".to_owned(),
            };
        }
        Err(cause)
    }

    /// How many partitions answer, and the health of each that does.
    pub async fn status(&self) -> (StoreStatus, Vec<Option<Health>>) {
        let answers = self.health_of_all().await;
        let status = StoreStatus::new(
            self.config().url.to_string(),
            self.config().namespace.clone(),
            self.partitions().end,
            answers.iter().flatten().count() as u16,
            self.record().format,
        );
        (status, answers.into_iter().map(Result::ok).collect())
    }
}
