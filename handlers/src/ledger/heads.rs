//! Where the ledger ends for each partition, and whether the ledger itself has gone back in time.
//!
//! Each partition keeps its position in the ledger, and the ledger keeps each partition's head: the last entry
//! that it took. A ledger that lacks a position has gone back. So has a Redis that lacks a head.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::FutureExt;
use ranknode_store::{Effect, Error, Operation, Placing, Store, StoreRecord, lua};
use sqlx::{Any, AnyConnection, Connection, Transaction, query_as, query_scalar};

use super::binding::Identity;
use super::events::{event_id, find_seqs};
use super::inserts::Inserts;
use super::rows::row;
use super::{Database, Ledger, QUERY_WAIT, schema};

pub(crate) const GONE_BACK: &str = "the ledger has gone back in time, and lacks events that were drained \
    into it: put a later copy back, or accept the loss with `ranknode replace-ledger`";

static LAST_WAITING: Operation<Option<(String, u32)>> =
    Operation::internal(lua!("last_waiting"), Effect::Read);

row! {
    /// The last entry that the ledger took from a partition.
    #[derive(Clone, Default)]
    Head in "heads" {
        partition_number: i64,
        batch: String,
        stream_id: String,
        /// The number of its last event.
        last_seq: i64,
        /// A copy of the store's, which `recover` needs when Redis has lost the store's record.
        placed_by_tag: i64,
    }
}

row! {
    /// The Redis that a partition was last compared on. The ledger takes new entries from no other.
    Epoch in "epochs" {
        partition_number: i64,
        server_id: String,
    }
}

/// Where the ledger's history of one partition ends, and who may add to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tail {
    /// The name of its head, and the number of that entry's last event. Empty and 0 if it has none.
    pub head: String,
    pub last_seq: i64,
    /// The `server_id` of its epoch.
    pub server_id: Option<String>,
}

#[derive(Default)]
pub(crate) struct Heads {
    ledger_id: Option<String>,
    /// The number of the ledger's last event.
    pub last_seq: i64,
    tails: BTreeMap<i64, Tail>,
}

impl Heads {
    async fn read(sql: &mut AnyConnection) -> Result<Self, Error> {
        const SELECT: &str = "SELECT l.id, l.last_seq, h.partition_number, h.batch, h.last_seq, e.server_id \
            FROM ledger l LEFT JOIN heads h ON 1 = 1 LEFT JOIN epochs e ON e.partition_number = h.partition_number";
        let mut heads = Self::default();
        for (id, end, number, head, last_seq, server_id) in query_as(SELECT).fetch_all(sql).await? {
            (heads.ledger_id, heads.last_seq) = (id, end);
            if let (Some(number), Some(head), Some(last_seq)) = (number, head, last_seq) {
                heads.tails.insert(number, Tail { head, last_seq, server_id });
            }
        }
        Ok(heads)
    }

    pub fn of(&self, partition: u16) -> Tail {
        self.tails.get(&partition.into()).cloned().unwrap_or_default()
    }

    pub(super) fn have_events(&self) -> bool {
        self.tails.values().any(|tail| tail.last_seq > 0)
    }
}

impl Database {
    pub async fn heads(&self) -> Result<Heads, Error> {
        self.within(QUERY_WAIT, |sql| Heads::read(sql).boxed()).await
    }

    /// The number and the id of the ledger's last event, once a crash can no longer undo that.
    pub async fn end(&self) -> Result<Option<(i64, String)>, Error> {
        const LAST: &str =
            "SELECT seq, event_id FROM events WHERE seq = (SELECT MAX(seq) FROM events)";
        let dialect = self.dialect;
        let read = async move |sql: &mut AnyConnection| {
            let end = query_as(LAST).fetch_optional(&mut *sql).await?;
            dialect.flush_events_read(sql).await.map(|()| end)
        };
        self.within(QUERY_WAIT, |sql| async move { read(sql).await }.boxed()).await
    }

    /// How the store of the ledger with this identity places its ids.
    pub async fn placing(&self, identity: &Identity) -> Result<Placing, Error> {
        const SELECT: &str = "SELECT placed_by_tag FROM heads ORDER BY last_seq DESC LIMIT 1";
        let mut recorded = None::<(i64,)>;
        if identity.schema_version >= schema::FIRST_WITH_HEADS {
            recorded = self.fetch(QUERY_WAIT, query_as(SELECT)).await?.pop();
        }
        // Only a store that places whole ids can have recorded events without a head.
        Ok(Placing::of(recorded.map_or(identity.last_seq == 0, |(flag,)| flag == 1)))
    }

    /// The numbers of those of these events that the ledger has on disk.
    pub async fn seqs_of(&self, event_ids: Vec<String>) -> Result<BTreeMap<String, i64>, Error> {
        let dialect = self.dialect;
        let find = async move |sql: &mut AnyConnection| {
            let seqs = find_seqs(sql, dialect, &event_ids).await?;
            dialect.flush_events_read(sql).await.map(|()| seqs)
        };
        self.within(QUERY_WAIT, |sql| async move { find(sql).await }.boxed()).await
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
    /// Begins a new epoch in these partitions, each with the id of the Redis that alone may add to it.
    pub(crate) async fn begin_epochs(&self, servers: Vec<(u16, String)>) -> Result<(), Error> {
        let (id, dialect) = (self.id().await?.clone(), self.database().dialect);
        let placed_by_tag = self.store().record().placed_by_tag;
        let rows = servers.into_iter().map(|(partition, server_id)| {
            let partition_number = partition.into();
            (
                Head { partition_number, placed_by_tag, ..Head::default() },
                Epoch { partition_number, server_id },
            )
        });
        let (heads, epochs): (Vec<_>, Vec<_>) = rows.unzip();
        let write = async move |sql: &mut AnyConnection| {
            let (mut sql, Heads { last_seq, .. }) = lock(sql, &id).await?;
            let mut inserts = Inserts::new(&mut sql, dialect);
            inserts.add(&heads, &dialect.or_update("partition_number", &["placed_by_tag"])).await?;
            inserts.add(&epochs, &dialect.or_update("partition_number", &["server_id"])).await?;
            inserts.finish(last_seq).await?;
            Ok(sql.commit().await?)
        };
        self.database().within(QUERY_WAIT, |sql| async move { write(sql).await }.boxed()).await
    }

    /// The number of the last event in the journal of a snapshot, or `None` if none waited there.
    pub(crate) async fn seq_of_last_entry_in(
        &self,
        snapshot: &Store,
    ) -> Result<Option<i64>, Error> {
        let Some((batch, events)) = snapshot.ask(LAST_WAITING.within(0)).await? else {
            return Ok(None);
        };
        let found = self.database().seqs_of(vec![event_id(&batch, events)]).await?;
        let lost = || {
            Error::Backup(
                "Redis has lost events since its snapshot: run the export again".to_owned(),
            )
        };
        found.into_values().next().ok_or_else(lost).map(Some)
    }

    /// Fails if the ledger lacks the position in any of `records`, and then stops the drain until a later
    /// check passes.
    pub(crate) async fn require_not_gone_back(&self, records: &[StoreRecord]) -> Result<(), Error> {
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

/// Begins a transaction that keeps every other writer out. Also returns where the ledger ends.
///
/// Events therefore become visible in the order of their numbers, and a follower that has seen one can never
/// find an earlier one later.
pub(crate) async fn lock<'a>(
    sql: &'a mut AnyConnection,
    ledger_id: &str,
) -> Result<(Transaction<'a, Any>, Heads), Error> {
    let mut sql = sql.begin_with("BEGIN; UPDATE ledger SET last_seq = last_seq").await?;
    let heads = Heads::read(&mut sql).await?;
    if heads.ledger_id.as_deref() != Some(ledger_id) {
        return Err(Error::LedgerRefusal(
            "the database now holds another ledger: put this store's back, or run `ranknode \
             replace-ledger`"
                .to_owned(),
        ));
    }
    Ok((sql, heads))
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
