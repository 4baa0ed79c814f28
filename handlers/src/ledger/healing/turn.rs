//! One healer's turn at one partition.
//!
//! Its steps are numbered, and Redis takes each only right after the one before. So they end as soon as
//! another healer has taken over, or Redis has gone back again, and nothing is replayed twice or skipped.

use std::time::Duration;

use futures_util::future::try_join_all;
use ranknode_store::{Effect, Error, Operation, Step, StoreRecord, lua, lua_libraries};
use serde_bytes::ByteBuf;

use super::page::Work;
use super::seq_ranges::SeqRanges;
use super::subject::History;
use crate::ledger::Ledger;

/// How long after a healer was last heard from another may take over.
const LEASE: Duration = Duration::from_secs(3);

/// The rows of restored records that may be on their way to Redis.
const ROWS_IN_FLIGHT: i64 = 2_000;

lua_libraries!("take_step");

/// The causes for which some records could not be written.
type Damage = Vec<ByteBuf>;

static BEGIN: Operation<Option<StoreRecord>> =
    Operation::internal(lua!("begin"), Effect::Maintenance);
static RENEW: Operation<bool> = Operation::internal(lua!("renew"), Effect::Maintenance);
static RESTORE: Operation<Damage> = Operation::internal(lua!("restore"), Effect::Maintenance);
static REPLAY: Operation<Damage> = Operation::internal(lua!("replay"), Effect::Maintenance);
static RELEASE: Operation<bool> = Operation::internal(lua!("release"), Effect::Maintenance);

pub(super) struct Turn<'a> {
    ledger: &'a Ledger,
    pub partition: u16,
    /// The partition's record as the turn began.
    pub record: StoreRecord,
    step: u64,
}

impl<'a> Turn<'a> {
    /// `None` if the partition is not held, still has events in its journal, or has another healer at work.
    pub async fn begin(ledger: &'a Ledger, partition: u16) -> Result<Option<Self>, Error> {
        ledger.catch_up_with(partition).await?;
        // A step of this healer's last turn may still be on its way, so each turn starts at a random number,
        // which keeps Redis from taking that step as one of the new turn.
        let step = u64::from(rand::random::<u32>()) << 16;
        let begin = BEGIN.within(partition).arg("healer", &ledger.0.healer_id).arg("step", step);
        let record = ledger.store().ask(begin.arg("lease_ms", LEASE.as_millis() as u64)).await?;
        Ok(record.map(|record| Self { ledger, partition, record, step }))
    }

    /// Keeps other healers from these partitions, however long the ledger takes to answer. It never ends.
    pub async fn keep_leases(ledger: &Ledger, partitions: Vec<u16>) {
        loop {
            tokio::time::sleep(LEASE / 4).await;
            for &partition in &partitions {
                let renew = RENEW.within(partition).arg("healer", &ledger.0.healer_id);
                // It is queued at once. If it fails, so does the turn's next step.
                drop(ledger.store().ask(renew.arg("lease_ms", LEASE.as_millis() as u64)));
            }
        }
    }

    /// Gives the partition its work from a page that ends at `last_seq`. Returns what could not be written.
    pub async fn apply(
        &mut self,
        work: Work,
        last_seq: i64,
        history: History,
    ) -> Result<Damage, Error> {
        let (store, ledger_id) = (self.ledger.store(), self.ledger.id().await?);
        let (mut damage, mut in_flight, mut rows) = (Vec::new(), Vec::new(), 0);
        for (healer, state) in work.states {
            let step = self
                .next_step(&RESTORE)
                .arg("module", healer.lua.number())
                .arg("ledger", ledger_id);
            in_flight.push(store.ask(step.bytes("state", &(state.pack)()).rows(state.rows)));
            rows += state.rows;
            if rows >= ROWS_IN_FLIGHT {
                damage.extend(try_join_all(in_flight.drain(..)).await?);
                rows = 0;
            }
        }
        let missing = SeqRanges::missing_in(&self.record).within(last_seq + 1..=i64::MAX);
        let times: Vec<_> = work.requests.iter().map(|request| request.expires_at_ms).collect();
        let keys: Vec<_> = work.requests.iter().map(|request| &request.key).collect();
        let outcomes: Vec<_> = work.requests.iter().map(|request| &request.outcome[..]).collect();
        let events: usize = work.targets.iter().map(|target| target.events.len()).sum();
        let replay = self
            .next_step(&REPLAY)
            .arg("targets", &work.targets)
            .arg("has_forks", history.has_forks)
            .arg("request_keys", keys)
            .arg("request_times", times)
            .byte_list("outcomes", &outcomes)
            .arg("last_seq", last_seq)
            .arg("missing", (!missing.is_empty()).then(|| missing.to_string()));
        in_flight.push(store.ask(replay.rows(events as i64)));
        damage.extend(try_join_all(in_flight).await?);
        Ok(damage.into_iter().flatten().collect())
    }

    /// Lets calls in again. `last_event` is the id of the ledger's last event, if the partition has it now.
    pub async fn release(mut self, last_event: Option<&str>) -> Result<(), Error> {
        self.ledger.store().ask(self.next_step(&RELEASE).arg("last_event", last_event)).await?;
        Ok(())
    }

    fn next_step<T>(&mut self, operation: &'static Operation<T>) -> Step<T> {
        self.step += 1;
        operation
            .within(self.partition)
            .arg("healer", &self.ledger.0.healer_id)
            .arg("step", self.step)
    }
}
