//! Compares Redis and the ledger, to see whether either has gone back in time.
//!
//! Each partition keeps its position in the ledger, and the ledger keeps each partition's head: the last
//! entry that it recorded. A ledger that lacks a position has gone back. So has a Redis that lacks a head.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::FutureExt;
use ranknode_store::{Effect, Error, Head, Operation, Placing, Store, StoreRecord, lua};
use sqlx::{AnyConnection, query_as, query_scalar};
use tokio::time::timeout;

use super::binding::Identity;
use super::dialect::Dialect;
use super::recording::{event_id, find_seqs};
use super::rows::{insert, row};
use super::{Database, Ledger, schema};

/// How long the database has for one of these small queries.
pub(super) const QUERY_WAIT: Duration = Duration::from_secs(5);

/// How long the calls on a new connection to Redis wait for its head. After that they go on without it.
const CONNECTION_WAIT: Duration = Duration::from_secs(1);

pub(crate) const GONE_BACK: &str = "the ledger has gone back in time, and lacks events that were drained \
    into it: put a later copy back, or accept the loss with `ranknode replace-ledger`";

static LAST_WAITING: Operation<Option<(String, u32)>> =
    Operation::internal(lua!("last_waiting"), Effect::Read);

row! {
    HeadRow in "heads" {
        partition_number: i64,
        batch: String,
        stream_id: String,
        last_seq: i64,
        /// A copy of the store's `placed_by_tag`, which `recover` needs when Redis has lost the store's
        /// record.
        placed_by_tag: i64,
    }
}

impl Database {
    /// The heads of the ledger with this id, by partition.
    pub async fn heads(&self, id: &str) -> Result<BTreeMap<u16, Head>, Error> {
        const SELECT: &str =
            "SELECT partition_number, batch, stream_id, last_seq, placed_by_tag FROM heads";
        let rows: Vec<HeadRow> = self
            .within(QUERY_WAIT, |sql| async { Ok(query_as(SELECT).fetch_all(sql).await?) }.boxed())
            .await?;
        let head = |HeadRow { partition_number, batch, stream_id, last_seq, .. }| {
            (partition_number as u16, Head { ledger: id.to_owned(), batch, stream_id, last_seq })
        };
        Ok(rows.into_iter().map(head).collect())
    }

    /// How the store of the ledger with this identity places its ids.
    pub async fn placing(&self, identity: &Identity) -> Result<Placing, Error> {
        const SELECT: &str = "SELECT placed_by_tag FROM heads ORDER BY last_seq DESC LIMIT 1";
        let mut recorded = None::<i64>;
        if identity.schema_version >= schema::FIRST_WITH_HEADS {
            let select = query_scalar(SELECT);
            recorded = self
                .within(QUERY_WAIT, |sql| async { Ok(select.fetch_optional(sql).await?) }.boxed())
                .await?;
        }
        // Only a store that places whole ids can have recorded events without a head.
        Ok(Placing::of(recorded.map_or(identity.last_seq == 0, |flag| flag == 1)))
    }

    /// The number that the ledger gave to this event, if it has it.
    pub async fn seq_of(&self, event_id: String) -> Result<Option<i64>, Error> {
        let (dialect, ids) = (self.dialect, [event_id]);
        let found = self
            .within(QUERY_WAIT, |sql| async move { find_seqs(sql, dialect, &ids).await }.boxed());
        Ok(found.await?.into_values().next())
    }

    /// Whether the ledger lacks the position in any of `records`.
    pub async fn has_gone_back(&self, records: &[StoreRecord]) -> Result<bool, Error> {
        let (dialect, records) = (self.dialect, records.to_vec());
        let compare = async move |sql: &mut AnyConnection| {
            let last_seq = query_scalar("SELECT last_seq FROM ledger").fetch_one(&mut *sql).await?;
            let events = records.iter().filter_map(|record| record.last_event.clone());
            let seqs = find_seqs(sql, dialect, &events.collect::<Vec<_>>()).await?;
            Ok(!records.iter().all(|record| has_position(record, last_seq, &seqs)))
        };
        self.within(QUERY_WAIT, |sql| async move { compare(sql).await }.boxed()).await
    }
}

impl Ledger {
    /// The number of the last event in the journal of a snapshot, or `None` if none waited there.
    pub(crate) async fn seq_of_last_entry_in(
        &self,
        snapshot: &Store,
    ) -> Result<Option<i64>, Error> {
        let Some((batch, events)) = snapshot.ask(LAST_WAITING.within(0)).await? else {
            return Ok(None);
        };
        let found = self.database().seq_of(event_id(&batch, events));
        let lost = || {
            Error::Backup(
                "Redis has lost events since its snapshot: run the export again".to_owned(),
            )
        };
        found.await?.ok_or_else(lost).map(Some)
    }

    /// Has the store check each new connection to Redis against its partition's head.
    pub(super) fn check_new_connections(&self) {
        // The ledger owns the store, so a strong reference would keep both for ever.
        let shared = Arc::downgrade(&self.0);
        self.store().check_connections_against(move |partition| {
            let ledger = shared.upgrade().map(Self);
            async move {
                let ledger = ledger.filter(|ledger| ledger.database().outage().is_none())?;
                let heads = ledger.database().heads(ledger.0.id.get()?);
                let heads = timeout(CONNECTION_WAIT, heads).await;
                heads.ok()?.ok()?.remove(&partition)
            }
            .boxed()
        });
    }

    /// Fails if the ledger lacks the position in any of `records`, and then stops the drain until a later
    /// check passes.
    pub(super) async fn require_not_gone_back(&self, records: &[StoreRecord]) -> Result<(), Error> {
        self.0.has_gone_back.store(self.database().has_gone_back(records).await?, Relaxed);
        self.require_not_known_gone_back()
    }

    pub(crate) fn require_not_known_gone_back(&self) -> Result<(), Error> {
        if self.0.has_gone_back.load(Relaxed) {
            Err(Error::Setup(GONE_BACK.into()))
        } else {
            Ok(())
        }
    }
}

/// Whether a ledger that ends at `last_seq`, and has the events in `seqs`, has the record's position.
pub(super) fn has_position(
    record: &StoreRecord,
    last_seq: i64,
    seqs: &BTreeMap<String, i64>,
) -> bool {
    // The number alone would not show a ledger that went back and has since been given other events.
    record.last_seq <= Some(last_seq) && record.last_event.iter().all(|id| seqs.contains_key(id))
}

/// The number of the last event that was recorded from `partition`, or 0.
pub(super) async fn last_seq_of(
    sql: &mut AnyConnection,
    dialect: Dialect,
    partition: u16,
) -> Result<i64, Error> {
    let select = dialect.statement("SELECT last_seq FROM heads WHERE partition_number = ?");
    Ok(query_scalar(select).bind(i64::from(partition)).fetch_optional(sql).await?.unwrap_or(0))
}

pub(super) async fn set(
    sql: &mut AnyConnection,
    dialect: Dialect,
    head: HeadRow,
) -> Result<(), Error> {
    let on_conflict =
        dialect.or_update("partition_number", &["batch", "stream_id", "last_seq", "placed_by_tag"]);
    insert(sql, dialect, &[head], &on_conflict).await
}
