//! What a subject declares to be healed, and the reading and merging of its rows that uses it.
//!
//! A record is healed in two parts. Its totals are set from its row, which may be done any number of times.
//! What a row does not have, such as holds and grabs, is replayed from the events, once each.

use std::collections::BTreeMap;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_protocol::types::EventKind;
use ranknode_store::script::Module;
use ranknode_store::{Error, StoreConfig};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Connection, FromRow, Row as _, query};

use crate::ledger::forks::Fork;
use crate::ledger::rows::{statement_sized, tuple};
use crate::ledger::snapshots::{self, Snapshot};
use crate::ledger::{Database, Dialect, recording};

/// What decides how the ledger's rows and events are to be read.
#[derive(Clone, Copy)]
pub(crate) struct History {
    pub dialect: Dialect,
    /// How long finished records stay in Redis. Only after that can an id be used again.
    pub retention_ms: i64,
    /// Whether there is any fork, and so an event may repeat another.
    pub has_forks: bool,
    /// From this event on, a row may show only one side of a fork.
    pub unmerged_from: Option<i64>,
}

/// The row of a kind of record that healing brings back.
pub(crate) trait Healable:
    Snapshot + for<'r> FromRow<'r, AnyRow> + Clone + PartialEq
{
    /// Its key family, which is also what a report calls it.
    const NAME: &str;
    /// The kinds of the events whose target it is.
    const KINDS: &[EventKind];
    /// A table of the functions `restore` and `replay`, which `restore.lua` and `replay.lua` call.
    const LUA: Module;
    /// More columns to select with a row `r`, each after a comma.
    const MORE_COLUMNS: &str = "";

    /// What Redis is to have for one id. `rows` are that id's rows in the order of their key, and `last` is
    /// the last of them as it was selected, with `MORE_COLUMNS`.
    fn state(rows: Vec<Self>, last: &AnyRow, history: History) -> Result<State, Error>;

    /// Makes an id's rows show what both sides of every fork did. Merged rows stay as they are.
    fn merge(
        sql: &mut AnyConnection,
        history: History,
        rows: &mut [Self],
    ) -> impl Future<Output = Result<(), Error>> + Send;

    /// What was given twice since the event `first_seq`, as sentences. The rows are merged, if it has any.
    fn excess(
        sql: &mut AnyConnection,
        history: History,
        id: &str,
        rows: &[Self],
        first_seq: i64,
    ) -> impl Future<Output = Result<Vec<String>, Error>> + Send;

    /// What the events from `first_seq` on are not enough to bring back.
    fn losses(
        sql: &mut AnyConnection,
        history: History,
        first_seq: i64,
    ) -> impl Future<Output = Result<Vec<Loss>, Error>> + Send;
}

/// A record as Redis is to have it.
pub(crate) struct State {
    /// Events before this one are those of an earlier record with the same id.
    pub first_seq: i64,
    /// About how many rows it writes in Redis.
    pub rows: i64,
    /// Packs the argument of its `restore`. That can be large, so it is made only when it is sent.
    pub pack: Box<dyn FnOnce() -> Vec<u8> + Send + Sync>,
}

/// Something that a Redis which lacks the event `seq` cannot get back.
pub(crate) struct Loss {
    pub id: String,
    pub seq: i64,
    pub description: String,
    /// It is no loss in a store that has this other id in the same partition.
    pub unless_in_partition_of: Option<String>,
}

type Query<'a, T> = BoxFuture<'a, Result<T, Error>>;

type StatesById = BTreeMap<String, State>;

/// A subject's healing, which it submits to the inventory.
pub(crate) struct Healer {
    pub name: &'static str,
    pub kinds: &'static [EventKind],
    pub(super) lua: Module,
    /// The states of those of these ids that have a row.
    pub(super) states: fn(&mut AnyConnection, History, Vec<String>) -> Query<'_, StatesById>,
    pub(super) losses: fn(&mut AnyConnection, History, i64) -> Query<'_, Vec<Loss>>,
    /// What was given twice of an id since an event.
    pub excess: fn(&mut AnyConnection, History, String, i64) -> Query<'_, Vec<String>>,
    /// Stores the merged rows of some records. It takes the ledger's id, and then the records' ids.
    pub merge_rows: fn(&mut AnyConnection, History, String, Vec<String>) -> Query<'_, ()>,
}

inventory::collect!(Healer);

impl History {
    pub fn new(database: &Database, config: &StoreConfig, forks: &[Fork]) -> Self {
        let unmerged = forks.iter().filter(|fork| fork.is_merged == 0);
        Self {
            dialect: database.dialect,
            retention_ms: config.retention.as_millis() as i64,
            has_forks: !forks.is_empty(),
            unmerged_from: unmerged.map(|fork| fork.first_missing_seq).min(),
        }
    }
}

impl State {
    pub fn new<T: Serialize>(
        first_seq: i64,
        rows: i64,
        make: impl FnOnce() -> T + Send + Sync + 'static,
    ) -> Self {
        let pack = || rmp_serde::to_vec_named(&make()).expect("a state has a MessagePack form");
        Self { first_seq, rows, pack: Box::new(pack) }
    }
}

impl Healer {
    pub const fn of<T: Healable>() -> Self {
        Self {
            name: T::NAME,
            kinds: T::KINDS,
            lua: T::LUA,
            states: |sql, history, ids| states::<T>(sql, history, ids).boxed(),
            losses: |sql, history, first_seq| T::losses(sql, history, first_seq).boxed(),
            excess: |sql, history, id, first_seq| excess::<T>(sql, history, id, first_seq).boxed(),
            merge_rows: |sql, history, ledger, ids| {
                merge_rows::<T>(sql, history, ledger, ids).boxed()
            },
        }
    }

    /// Every subject's, in the order of their names.
    pub fn all() -> Vec<&'static Self> {
        let mut healers: Vec<_> = inventory::iter::<Self>.into_iter().collect();
        healers.sort_by_key(|healer| healer.name);
        healers
    }
}

/// Event kinds as a list in SQL.
pub(crate) fn kind_list(kinds: &[EventKind]) -> String {
    format!("({})", kinds.iter().map(|kind| format!("'{kind}'")).collect::<Vec<_>>().join(", "))
}

/// Whether the rows of `id` are what its events come to, when those that repeat others count once.
pub(crate) async fn is_merged<T: Healable>(
    sql: &mut AnyConnection,
    history: History,
    id: String,
) -> Result<bool, Error> {
    let stored = rows_of::<T>(sql, history, id).await?;
    let mut merged = stored.clone();
    T::merge(sql, history, &mut merged).await?;
    Ok(merged == stored)
}

async fn states<T: Healable>(
    sql: &mut AnyConnection,
    history: History,
    ids: Vec<String>,
) -> Result<StatesById, Error> {
    let mut states = BTreeMap::new();
    for (id, selected) in select::<T>(sql, history.dialect, T::MORE_COLUMNS, &ids).await? {
        let mut rows = selected.iter().map(T::from_row).collect::<Result<Vec<_>, _>>()?;
        let is_unmerged = |row: &T| history.unmerged_from.is_some_and(|seq| row.last_seq() >= seq);
        if rows.iter().any(is_unmerged) {
            T::merge(sql, history, &mut rows).await?;
        }
        states.insert(id, T::state(rows, &selected[selected.len() - 1], history)?);
    }
    Ok(states)
}

async fn excess<T: Healable>(
    sql: &mut AnyConnection,
    history: History,
    id: String,
    first_seq: i64,
) -> Result<Vec<String>, Error> {
    let mut rows = rows_of::<T>(sql, history, id.clone()).await?;
    T::merge(sql, history, &mut rows).await?;
    T::excess(sql, history, &id, &rows, first_seq).await
}

async fn merge_rows<T: Healable>(
    sql: &mut AnyConnection,
    history: History,
    ledger_id: String,
    ids: Vec<String>,
) -> Result<(), Error> {
    let mut sql = sql.begin().await?;
    recording::lock(&mut sql, &ledger_id).await?;
    history.dialect.make_durable(&mut sql).await?;
    for id in ids {
        let mut rows = rows_of::<T>(&mut sql, history, id).await?;
        T::merge(&mut sql, history, &mut rows).await?;
        snapshots::upsert(&mut sql, history.dialect, &rows).await?;
    }
    Ok(sql.commit().await?)
}

async fn rows_of<T: Healable>(
    sql: &mut AnyConnection,
    history: History,
    id: String,
) -> Result<Vec<T>, Error> {
    let selected = select::<T>(sql, history.dialect, "", &[id]).await?;
    Ok(selected.values().flatten().map(T::from_row).collect::<Result<_, _>>()?)
}

/// By id, its rows with `more` columns, in the order of their key.
async fn select<T: Healable>(
    sql: &mut AnyConnection,
    dialect: Dialect,
    more: &str,
    ids: &[String],
) -> Result<BTreeMap<String, Vec<AnyRow>>, Error> {
    let (columns, key) = (T::COLUMNS.join(", "), T::KEY.join(", "));
    let mut by_id = BTreeMap::<_, Vec<_>>::new();
    for ids in statement_sized(ids) {
        let (table, id_column, list) = (T::TABLE, T::KEY[0], tuple(ids.len()));
        let text = format!(
            "SELECT {columns}{more} FROM {table} r WHERE {id_column} IN {list} ORDER BY {key}"
        );
        let select = ids.iter().fold(query(dialect.statement(&text)), |select, id| select.bind(id));
        for row in select.fetch_all(&mut *sql).await? {
            by_id.entry(row.try_get(id_column)?).or_default().push(row);
        }
    }
    Ok(by_id)
}
