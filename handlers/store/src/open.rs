//! The start of a store: reads its record, or writes one if it is new, and checks that Redis is fit for it.

use futures_util::future::try_join_all;

use crate::modules::store_lua;
use crate::record::DEFAULT_PARTITIONS;
use crate::{Effect, Error, Operation, Store, StoreRecord};

static OPEN: Operation<StoreRecord> = Operation::internal(store_lua!("open"), Effect::Maintenance);
static PEEK: Operation<Option<StoreRecord>> =
    Operation::internal(store_lua!("peek_record"), Effect::Read);

impl Store {
    /// Adopts the first partition's record, which is ours if it had none. Returns the number of partitions.
    pub(crate) async fn adopt_record(&self) -> Result<u16, Error> {
        let stored = match self.find_record().await? {
            Some(record) => record,
            None => self.ask(OPEN.within(0)).await?,
        };
        let partitions = stored.partitions;
        if self.config().partitions.is_some_and(|asked| asked != partitions) {
            return Err(Error::Setup(format!(
                "this store was made with {partitions} partitions: leave out --partitions, or move it \
                 with export and import"
            )));
        }
        self.update_record(|record| *record = stored);
        Ok(partitions)
    }

    /// The store's record, from any partition that has one. It changes nothing.
    pub(crate) async fn find_record(&self) -> Result<Option<StoreRecord>, Error> {
        match self.find_record_elsewhere().await {
            Some(record) => Ok(Some(record)),
            None => {
                let found = self.ask(PEEK.within(0)).await;
                if found.is_err() {
                    self.withdraw_library().await;
                }
                Ok(found?)
            }
        }
    }

    /// Another partition's copy of the record, if the first partition's master is away or has lost its data.
    async fn find_record_elsewhere(&self) -> Option<StoreRecord> {
        let has_record = async || self.health(0).await.is_ok_and(|health| health.record.is_some());
        if !self.config().url.is_cluster() || has_record().await {
            return None;
        }
        // A partition's keys are in the same place however many partitions there are.
        let others = Store::with_partitions(&self.shared, DEFAULT_PARTITIONS);
        others.health_of_all().await.into_iter().find_map(|health| health.ok()?.record)
    }

    /// Gives every partition the record.
    ///
    /// A partition that is away is left out. If it has no record, its first write stores this node's.
    pub(crate) async fn copy_record_to_partitions(&self) -> Result<(), Error> {
        let (mut reachable, mut failures) = (Vec::new(), Vec::new());
        for (partition, health) in self.partitions().zip(self.health_of_all().await) {
            match health {
                Ok(_) => reachable.push(partition),
                Err(failure) => failures.push(failure),
            }
        }
        match failures.first() {
            Some(failure) if reachable.is_empty() => return Err(failure.clone().into()),
            Some(failure) => tracing::warn!(
                cause = failure.message,
                "{} of {} partitions are away, and their calls fail until they are back",
                failures.len(),
                self.partitions().end
            ),
            None => {}
        }
        // Every partition is checked before any is written to, so that a store of another format stays as it is.
        try_join_all(reachable.iter().map(|&partition| self.ask(PEEK.within(partition)))).await?;
        let opened = reachable.into_iter().map(|partition| self.ask(OPEN.within(partition)));
        try_join_all(opened).await?;
        Ok(())
    }
}
