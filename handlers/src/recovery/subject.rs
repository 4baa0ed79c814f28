//! What a subject of money declares to be healed.
//!
//! A record has *totals*, which its row in the ledger has, and *parts*, such as holds and grabs, which only its
//! events have. One pure function says what an event does to each. Healing stores the row and the parts that
//! this function gives, and the audit compares the row with the sums that it gives.

use std::collections::BTreeMap;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_protocol::types::EventKind;
use ranknode_store::modules::Module;
use ranknode_store::{Error, Layout};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, FromRow, Row as _, query};

use crate::erasure::Eraser;
use crate::ledger::Dialect;
use crate::ledger::events::{Event, RecordId};
use crate::ledger::rows::{statement_sized, tuple};
use crate::ledger::snapshots::Snapshot;

/// The row of a kind of record whose events are in the ledger.
pub(crate) trait Subject: Snapshot + for<'r> FromRow<'r, AnyRow> {
    /// Its key family, which is also what a report calls it.
    const NAME: &str;
    /// The kinds of the events whose target it is.
    const KINDS: &[EventKind];
    /// Whether each user has a record of their own under a target. The row then has the column `user_id`.
    const IS_PER_USER: bool = false;
    /// A table of these functions, whose `id` is the target's:
    ///
    /// - `restore(totals, ledger's id)` may run any number of times.
    /// - `replay(id, parts, has_row, is_repeat)` runs once for each event, and again with `is_repeat` in an undo.
    /// - `forget(id, parts, has_row)` is given the events of entries that the ledger has refused, any number of
    ///   times. It must leave the record so that a repeated replay from its first event makes it right.
    /// - `subtract`, if there is one, is given the same exactly once. It is for counts that a repeat leaves alone.
    const HEALER: Module;
    const ERASER: Eraser;
    /// More columns to select with a row `r`, each after a comma.
    const MORE_COLUMNS: &str = "";

    /// What a run of events adds to the totals.
    type Sums: Default + Send;
    /// What a run of events leaves of the parts that it touches.
    type Parts: Default + Serialize;

    fn apply(event: &Event, sums: &mut Self::Sums, parts: &mut Self::Parts);

    /// What `restore` is given. `selected` has the `MORE_COLUMNS`.
    fn totals(self, selected: &AnyRow) -> Result<Totals, Error>;

    /// By the name of a part, why it cannot come back whole in a store with this layout. `None` says that an
    /// earlier such loss no longer matters.
    fn losses(
        _id: &str,
        _parts: &Self::Parts,
        _has_row: bool,
        _: Layout,
    ) -> Vec<(String, Option<String>)> {
        Vec::new()
    }
}

/// One of the [`Subject::losses`] if the record `id` is not in the partition of the id that it `needs`.
pub(crate) fn parted_from(
    needs: &str,
    id: &str,
    layout: Layout,
) -> Option<(String, Option<String>)> {
    (layout.partition_of(needs) != layout.partition_of(id)).then(|| {
        let loss = format!(
            "this store has its {needs:?} in another partition, so it can neither pay nor be paid: recover into a \
             store with --partitions 1"
        );
        // No other part has this name, since no id has a NUL.
        (format!("\0{needs}"), Some(loss))
    })
}

/// The sums and the parts that a record's events come to.
pub(crate) fn fold<T: Subject>(events: &[Event]) -> (T::Sums, T::Parts) {
    let (mut sums, mut parts) = Default::default();
    events.iter().for_each(|event| T::apply(event, &mut sums, &mut parts));
    (sums, parts)
}

/// A record's totals, as Redis is to have them.
pub(crate) struct Totals {
    /// Events before this one are those of an earlier record with the same id.
    pub first_seq: i64,
    /// About how many rows it writes in Redis.
    pub rows: i64,
    /// What an empty Redis cannot get back, since it happened before the store had its ledger.
    pub older_than_ledger: Option<String>,
    /// An id that must be in the record's partition, such as its currency.
    pub needs: Option<String>,
    /// Packs the argument of `restore`. That can be large, so it is made only when it is sent.
    pub pack: Box<dyn FnOnce() -> Vec<u8> + Send + Sync>,
}

impl Totals {
    pub fn new<T: Serialize>(
        first_seq: i64,
        make: impl FnOnce() -> T + Send + Sync + 'static,
    ) -> Self {
        Self {
            first_seq,
            rows: 1,
            older_than_ledger: None,
            needs: None,
            pack: Box::new(|| packed(&make())),
        }
    }
}

/// A record's parts as `replay.lua` unpacks them, and its [`Subject::losses`].
pub(super) type Folded = (Vec<u8>, Vec<(String, Option<String>)>);

type TotalsById = BTreeMap<RecordId, Totals>;
type FutureTotals<'a> = BoxFuture<'a, Result<TotalsById, Error>>;

/// A [`Subject`] without its types.
pub(crate) struct Healer {
    pub name: &'static str,
    pub(super) kinds: &'static [EventKind],
    pub(super) is_per_user: bool,
    pub(super) lua: Module,
    /// The totals of those of these ids that have a row.
    pub(super) totals: fn(&mut AnyConnection, Dialect, Vec<RecordId>) -> FutureTotals<'_>,
    /// Takes a record's id, its events, and whether it has a row.
    pub(super) fold: fn(&str, &[Event], bool, Layout) -> Folded,
}

inventory::collect!(Healer);

impl Healer {
    pub const fn of<T: Subject>() -> Self {
        Self {
            name: T::NAME,
            kinds: T::KINDS,
            is_per_user: T::IS_PER_USER,
            lua: T::HEALER,
            totals: |sql, dialect, ids| totals::<T>(sql, dialect, ids).boxed(),
            fold: |id, events, has_row, layout| {
                let (_, parts) = fold::<T>(events);
                (
                    packed(&(T::HEALER.full_name(), id, &parts, has_row)),
                    T::losses(id, &parts, has_row, layout),
                )
            },
        }
    }

    pub fn all() -> Vec<&'static Self> {
        inventory::iter::<Self>.into_iter().collect()
    }
}

fn packed(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("it has a MessagePack form")
}

/// An id that has been used again has several rows, and the last of them counts.
async fn totals<T: Subject>(
    sql: &mut AnyConnection,
    dialect: Dialect,
    ids: Vec<RecordId>,
) -> Result<TotalsById, Error> {
    let (columns, more, key) = (T::COLUMNS.join(", "), T::MORE_COLUMNS, T::KEY.join(", "));
    let (table, mut by_id) = (T::TABLE, BTreeMap::new());
    let indexed_column = if T::IS_PER_USER { "user_id" } else { T::KEY[0] };
    for ids in statement_sized(&ids) {
        let list = tuple(ids.len());
        let text = format!(
            "SELECT {columns}{more} FROM {table} r WHERE {indexed_column} IN {list} ORDER BY {key}"
        );
        let select = ids.iter().fold(query(dialect.statement(&text)), |select, id| {
            select.bind(id.user_id.as_ref().unwrap_or(&id.target_id))
        });
        for row in select.fetch_all(&mut *sql).await? {
            let user_id = T::IS_PER_USER.then(|| row.try_get("user_id")).transpose()?;
            let id = RecordId { target_id: row.try_get(T::KEY[0])?, user_id };
            by_id.insert(id, T::from_row(&row)?.totals(&row)?);
        }
    }
    Ok(by_id)
}
