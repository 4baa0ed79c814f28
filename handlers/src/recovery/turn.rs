//! One healer's turn at one partition.
//!
//! Its steps are numbered, and Redis takes each only right after the one before. So they end as soon as
//! another healer has taken over, or Redis has changed again, and nothing is replayed twice or skipped.

use std::time::Duration;

use futures_util::future::try_join_all;
use ranknode_store::{Effect, Error, Operation, Step, StoreRecord, lua, lua_modules, new_uuid};
use serde_bytes::ByteBuf;

use super::replay::Work;
use crate::ledger::Ledger;

/// How long after a healer was last heard from another may take over.
const LEASE: Duration = Duration::from_secs(2);

/// The rows of restored records that may be on their way to Redis.
const ROWS_IN_FLIGHT: i64 = 2_000;

lua_modules!("take_step");

static BEGIN: Operation<Option<String>> = Operation::internal(lua!("begin"), Effect::Maintenance);
static RENEW: Operation<bool> = Operation::internal(lua!("renew"), Effect::Maintenance);
static READ_RECORD: Operation<StoreRecord> =
    Operation::internal(lua!("read_record"), Effect::Maintenance);
static NOTE_GOING_BACK: Operation<bool> =
    Operation::internal(lua!("note_going_back"), Effect::Maintenance);
// These two return the causes for which some records could not be written.
static RESTORE: Operation<Vec<ByteBuf>> = Operation::internal(lua!("restore"), Effect::Maintenance);
static REPLAY: Operation<Vec<ByteBuf>> = Operation::internal(lua!("replay"), Effect::Maintenance);
static RELEASE: Operation<bool> = Operation::internal(lua!("release"), Effect::Maintenance);

pub(super) struct Turn<'a> {
    pub ledger: &'a Ledger,
    pub partition: u16,
    /// The Redis that the turn is on.
    pub server_id: String,
    healer: String,
    step: u64,
}

impl<'a> Turn<'a> {
    /// `None` if the partition needs no healer, or has another at work.
    pub async fn begin(ledger: &'a Ledger, partition: u16) -> Result<Option<Self>, Error> {
        let healer = new_uuid();
        let begin = BEGIN
            .within(partition)
            .arg("healer", &healer)
            .arg("lease_ms", LEASE.as_millis() as u64);
        let server_id = ledger.store().ask(begin).await?;
        Ok(server_id.map(|server_id| Self { ledger, partition, server_id, healer, step: 0 }))
    }

    /// Keeps other healers away, however long the ledger takes to answer. It never ends.
    pub fn keep_lease(&self) -> impl Future<Output = ()> + use<'a> {
        let (store, partition, healer) = (self.ledger.store(), self.partition, self.healer.clone());
        async move {
            loop {
                tokio::time::sleep(LEASE / 4).await;
                let renew = RENEW.within(partition).arg("healer", &healer);
                // It is queued at once. If it fails, so does the turn's next step.
                drop(store.ask(renew.arg("lease_ms", LEASE.as_millis() as u64)));
            }
        }
    }

    pub async fn read_record(&mut self) -> Result<StoreRecord, Error> {
        Ok(self.ledger.store().ask(self.next_step(&READ_RECORD).alone()).await?)
    }

    /// Puts the partition in the phase `Healing`, and raises the alert that Redis has lost writes.
    pub async fn note_going_back(&mut self) -> Result<(), Error> {
        self.ledger.store().ask(self.next_step(&NOTE_GOING_BACK)).await?;
        Ok(())
    }

    /// Gives the partition its work from a page that ends at `last_seq`. Returns what could not be written.
    pub async fn apply(&mut self, work: Work, last_seq: i64) -> Result<Vec<String>, Error> {
        let (store, ledger_id) = (self.ledger.store(), self.ledger.id().await?);
        let (mut damage, mut in_flight, mut rows) = (Vec::new(), Vec::new(), 0);
        for (healer, totals) in work.totals {
            let step = self
                .next_step(&RESTORE)
                .arg("module", healer.lua.full_name())
                .arg("ledger", ledger_id);
            in_flight.push(store.ask(step.bytes("totals", &(totals.pack)()).rows(totals.rows)));
            rows += totals.rows;
            if rows >= ROWS_IN_FLIGHT {
                damage.extend(try_join_all(in_flight.drain(..)).await?);
                rows = 0;
            }
        }
        let times: Vec<_> = work.requests.iter().map(|request| request.expires_at_ms).collect();
        let keys: Vec<_> = work.requests.iter().map(|request| &request.key).collect();
        let outcomes: Vec<_> = work.requests.iter().map(|request| &request.outcome[..]).collect();
        let replay = self
            .next_step(&REPLAY)
            .byte_list("targets", &work.parts.iter().map(Vec::as_slice).collect::<Vec<_>>())
            .arg("request_keys", keys)
            .arg("request_times", times)
            .byte_list("outcomes", &outcomes)
            .arg("last_seq", last_seq)
            .arg("is_repeat", work.is_repeat);
        in_flight.push(store.ask(replay.rows(work.events as i64)));
        damage.extend(try_join_all(in_flight).await?);
        let describe =
            |cause: ByteBuf| format!("not healed: {:?}", String::from_utf8_lossy(&cause));
        Ok(damage.into_iter().flatten().map(describe).collect())
    }

    /// Lets the partition serve. `end` is the number and the id of the ledger's last event, which it now has.
    pub async fn release(mut self, end: Option<&(i64, String)>) -> Result<(), Error> {
        self.ledger.store().ask(self.next_step(&RELEASE).arg("last", end)).await?;
        Ok(())
    }

    pub fn next_step<T>(&mut self, operation: &'static Operation<T>) -> Step<T> {
        self.step += 1;
        operation.within(self.partition).arg("healer", &self.healer).arg("step", self.step)
    }
}
