//! Opens a store, and hands each step to the queue of its partition.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::join_all;
use prometheus_client::metrics::histogram::Histogram;
use ranknode_protocol::CallError;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use crate::job::{CallOutcome, CallerId, Job, Recipient, abandoned};
use crate::keys::{self, KeyFamily};
use crate::partition::{Lane, Partition};
use crate::queue::QUEUED_STEPS;
use crate::row_budget::RowBudget;
use crate::shared::Shared;
use crate::{Error, Placing, RowPermit, Step, StoreConfig, compatibility};

/// A connection to the Redis that holds the state. Clones share it.
#[derive(Clone)]
pub struct Store {
    pub(crate) shared: Arc<Shared>,
    partitions: Arc<[Partition]>,
    lane: Lane,
}

impl Store {
    /// Connects, and makes the store if Redis has none yet.
    pub async fn open(config: StoreConfig) -> Result<Self, Error> {
        Self::first_partition(config).await?.open_all().await
    }

    /// Connects to a store that is there, so that a mistyped URL or namespace is not taken for an empty one.
    pub async fn open_existing(config: StoreConfig) -> Result<Self, Error> {
        let first = Self::first_partition(config).await?;
        if first.find_record().await?.is_none()
            && first.find_key(|key| KeyFamily::of(key).is_some()).await?.is_none()
        {
            first.withdraw_library().await;
            return Err(Error::Setup(format!(
                "there is no store at {}: give the node's --redis and --namespace",
                first.config().url
            )));
        }
        first.open_all().await
    }

    /// Connects to a store that may have an earlier format. `None` if Redis has no store.
    pub async fn open_for_upgrade(config: StoreConfig) -> Result<Option<Self>, Error> {
        let first = Self::first_partition(config).await?;
        first.shared.is_upgrade.store(true, Relaxed);
        match first.find_record().await? {
            Some(_) => first.open_all().await.map(Some),
            None => Ok(None),
        }
    }

    /// Whether Redis has a store. It changes nothing.
    pub async fn exists(config: StoreConfig) -> Result<bool, Error> {
        Ok(Self::first_partition(config).await?.find_record().await?.is_some())
    }

    /// Connects. If Redis has no store, it makes the one with this id again, where no money moves until it is healed.
    pub async fn open_lost(
        config: StoreConfig,
        id: String,
        ledger: String,
        placing: Placing,
    ) -> Result<Self, Error> {
        let first = Self::first_partition(config).await?;
        first.update_record(|record| {
            (record.id, record.ledger) = (id, Some(ledger));
            record.placed_by_tag = (placing == Placing::ByTag).into();
        });
        first.open_all().await
    }

    pub(crate) async fn first_partition(config: StoreConfig) -> Result<Self, Error> {
        compatibility::require_usable_hosts(&config.url.hosts)?;
        let store = Self::with_partitions(&Arc::new(Shared::new(config).await?), 1);
        store.require_compatible().await?;
        Ok(store)
    }

    /// The record in the first partition says how many partitions there are.
    async fn open_all(self) -> Result<Self, Error> {
        let store = Self::with_partitions(&self.shared, self.adopt_record().await?);
        store.copy_record_to_partitions().await?;
        store.shared.is_open.store(true, Relaxed);
        Ok(store)
    }

    pub(crate) fn with_partitions(shared: &Arc<Shared>, count: u16) -> Self {
        let partitions = (0..count).map(|number| Partition::start(shared, number)).collect();
        Self { shared: shared.clone(), partitions, lane: Lane::Calls }
    }

    /// Makes this process one that serves the store. It then notes each new Redis in the partitions' records,
    /// which stops their money until that Redis has been compared with the ledger.
    pub async fn begin_serving(&self) {
        self.shared.is_node.store(true, Relaxed);
        // Any batch takes the note with it. A partition that is away gets it with its next one.
        let partitions =
            self.partitions().zip(self.health_of_all().await).filter(|(_, health)| health.is_ok());
        let store = self.for_ledger();
        join_all(partitions.map(|(partition, _)| store.read_record(partition))).await;
    }

    /// The same store, through queues and connections on which steps do not wait behind callers.
    pub fn for_ledger(&self) -> Self {
        self.through(Lane::Ledger)
    }

    pub(crate) fn through(&self, lane: Lane) -> Self {
        Self { lane, ..self.clone() }
    }

    /// Has the connections to a single Redis made again, in case its name now leads to another server.
    pub fn look_for_another_master(&self) {
        self.shared.topology.doubt();
    }

    pub(crate) fn partition(&self, hash: u16) -> &Partition {
        &self.partitions[usize::from(hash) % self.partitions.len()]
    }

    fn row_budget(&self, hash: u16) -> &RowBudget {
        let slot = keys::slot_of(hash % self.partitions().end);
        let slots = self.partitions().map(keys::slot_of);
        &self.partitions[self.shared.topology.first_with_same_master(slot, slots)].row_budget
    }

    fn push<T>(&self, caller: CallerId, step: Step<T>, recipient: Recipient, arrived: Instant) {
        let queue = self.partition(step.invocation.partition_hash).dispatcher(self.lane).queue();
        let job = Job { invocation: step.into_invocation(), recipient, arrived };
        if let Err(recipient) = queue.push(caller, job) {
            let cause = format!("{QUEUED_STEPS} calls, the limit, are waiting for Redis");
            recipient.fail(self.shared.log.overload(&cause));
        }
    }

    /// Where the store is, and how this node treats it.
    pub fn config(&self) -> &StoreConfig {
        &self.shared.config
    }

    /// The numbers of the partitions.
    pub fn partitions(&self) -> Range<u16> {
        0..self.partitions.len() as u16
    }

    /// The calls that wait for their turn at Redis.
    pub fn queue_depth(&self) -> usize {
        self.partitions
            .iter()
            .map(|partition| partition.dispatcher(Lane::Calls).queue().depth())
            .sum()
    }

    /// The metric of how many callers' calls each run has.
    pub fn batch_sizes(&self) -> Histogram {
        self.shared.batch_sizes.clone()
    }

    /// A permit for the step's rows, if the budget has them now.
    pub fn try_permit<T>(&self, step: &Step<T>) -> Option<RowPermit> {
        match step.invocation.rows {
            // The queue's own limit bounds the steps of one row.
            1 => Some(RowPermit::default()),
            rows => self.row_budget(step.invocation.partition_hash).try_acquire(rows),
        }
    }

    /// Waits for a permit for the step's rows.
    pub async fn permit<T>(&self, step: &Step<T>) -> Result<RowPermit, CallError> {
        let permit = self.row_budget(step.invocation.partition_hash).acquire(step.invocation.rows);
        permit.await.map_err(|cause| self.shared.log.overload(&cause))
    }

    /// Queues a caller's step. It runs even if the future is dropped.
    pub fn enqueue<T>(
        &self,
        caller: CallerId,
        step: Step<T>,
        permit: RowPermit,
        arrived: Instant,
    ) -> impl Future<Output = CallOutcome> + use<T> {
        let (sender, outcome) = oneshot::channel();
        let recipient = Recipient::Caller { sender, _permit: permit };
        self.push(caller, step, recipient, arrived);
        outcome.map(|delivered| delivered.unwrap_or_else(|_| Err(abandoned()).into()))
    }

    /// Queues a step for the node's own use at once, so that steps run in the order that they are asked.
    pub fn ask<T: DeserializeOwned>(
        &self,
        step: Step<T>,
    ) -> impl Future<Output = Result<T, CallError>> + use<T> {
        self.ask_as(CallerId::NODE, step)
    }

    /// The same, in the order of the steps of `caller`, who takes turns with other callers.
    pub fn ask_as<T: DeserializeOwned>(
        &self,
        caller: CallerId,
        mut step: Step<T>,
    ) -> impl Future<Output = Result<T, CallError>> + use<T> {
        self.layout().place(&mut step);
        let (recipient, result) = Recipient::node();
        self.push(caller, step, recipient, Instant::now());
        result
    }

    /// Runs a step of a call that has several. It waits for a permit, and comes behind the caller's earlier steps.
    pub async fn ask_for<T: DeserializeOwned>(
        &self,
        caller: CallerId,
        mut step: Step<T>,
    ) -> Result<T, CallError> {
        self.layout().place(&mut step);
        let _permit = self.permit(&step).await?;
        self.ask_as(caller, step).await
    }

    /// Runs a step in every partition, and returns the results in their order.
    pub async fn ask_all<T: DeserializeOwned>(
        &self,
        step_in: impl Fn(u16) -> Step<T>,
    ) -> Result<Vec<T>, CallError> {
        let asked = self.partitions().map(|partition| self.ask(step_in(partition)));
        join_all(asked).await.into_iter().collect()
    }
}
