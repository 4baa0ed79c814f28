//! The tables that subjects declare, in which a row has the latest state of a record in Redis.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::RangeInclusive;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_store::Error;
use serde::de::DeserializeOwned;

use super::dialect::Dialect;
use super::inserts::Inserts;
use super::rows::Row;

/// A row as the journal carries it, after each batch that changed its record.
pub(crate) trait Snapshot: Row + DeserializeOwned + Send + Sync + 'static {
    /// The columns of the primary key, of which the first is the record's id.
    const KEY: &[&str];
    /// The columns that a later snapshot sets. The others stay as the first had them.
    const CHANGING: &[&str];

    type Key: Ord + Send;

    fn key(&self) -> Self::Key;

    /// The numbers that its events lie between.
    fn seqs(&self) -> RangeInclusive<i64>;

    /// Notes the numbers of the first and the last event of the batch that led to this state.
    fn set_seqs(&mut self, first_seq: i64, last_seq: i64);

    /// Takes the columns that a later snapshot sets.
    fn update(&mut self, later: Self);
}

/// Makes a [`Snapshot`] of a row that has the columns `first_seq` and `last_seq`.
macro_rules! snapshot_table {
    ($row:ident by ($($key:ident: $key_type:ty),+), changing $($field:ident),+) => {
        impl $crate::ledger::snapshots::Snapshot for $row {
            const KEY: &[&str] = &[$(stringify!($key)),+];
            const CHANGING: &[&str] = &[$(stringify!($field)),+];

            type Key = ($($key_type,)+);

            fn key(&self) -> Self::Key {
                ($(self.$key.clone(),)+)
            }

            fn seqs(&self) -> std::ops::RangeInclusive<i64> {
                self.first_seq..=self.last_seq
            }

            fn set_seqs(&mut self, first_seq: i64, last_seq: i64) {
                (self.first_seq, self.last_seq) = (first_seq, last_seq);
            }

            fn update(&mut self, later: Self) {
                $(self.$field = later.$field;)+
            }
        }
    };
}
pub(crate) use snapshot_table;

/// A subject's table, so that the drainer need not know the type of its rows.
pub(crate) struct SnapshotTable {
    name: &'static str,
    new_rows: fn() -> Box<dyn PendingRows>,
}

inventory::collect!(SnapshotTable);

impl SnapshotTable {
    pub const fn of<T: Snapshot>() -> Self {
        Self { name: T::TABLE, new_rows: || Box::new(Latest::<T>(BTreeMap::new())) }
    }

    pub fn exists(name: &str) -> bool {
        inventory::iter::<Self>.into_iter().any(|table| table.name == name)
    }
}

/// The snapshots of one transaction, of which only the latest for each key is written.
pub(super) struct Snapshots(BTreeMap<&'static str, Box<dyn PendingRows>>);

impl Snapshots {
    pub fn new() -> Self {
        let tables = inventory::iter::<SnapshotTable>.into_iter();
        Self(tables.map(|table| (table.name, (table.new_rows)())).collect())
    }

    /// Adds a batch's packed rows for `table`. `None` if they are not its rows.
    pub fn add(&mut self, table: &str, packed: &[u8], first_seq: i64, last_seq: i64) -> Option<()> {
        self.0.get_mut(table)?.add(packed, first_seq, last_seq)
    }

    pub async fn write(self, inserts: &mut Inserts<'_>, dialect: Dialect) -> Result<(), Error> {
        for rows in self.0.into_values() {
            rows.write(inserts, dialect).await?;
        }
        Ok(())
    }
}

trait PendingRows: Send {
    fn add(&mut self, packed: &[u8], first_seq: i64, last_seq: i64) -> Option<()>;

    fn write<'a>(
        self: Box<Self>,
        inserts: &'a mut Inserts<'_>,
        dialect: Dialect,
    ) -> BoxFuture<'a, Result<(), Error>>;
}

struct Latest<T: Snapshot>(BTreeMap<T::Key, T>);

impl<T: Snapshot> PendingRows for Latest<T> {
    fn add(&mut self, packed: &[u8], first_seq: i64, last_seq: i64) -> Option<()> {
        for mut snapshot in rmp_serde::from_slice::<Vec<T>>(packed).ok()? {
            snapshot.set_seqs(first_seq, last_seq);
            match self.0.entry(snapshot.key()) {
                Entry::Occupied(earlier) => earlier.into_mut().update(snapshot),
                Entry::Vacant(vacant) => drop(vacant.insert(snapshot)),
            }
        }
        Some(())
    }

    fn write<'a>(
        self: Box<Self>,
        inserts: &'a mut Inserts<'_>,
        dialect: Dialect,
    ) -> BoxFuture<'a, Result<(), Error>> {
        let rows: Vec<T> = self.0.into_values().collect();
        let on_conflict = dialect.or_update(&T::KEY.join(", "), T::CHANGING);
        async move { inserts.add(&rows, &on_conflict).await }.boxed()
    }
}
