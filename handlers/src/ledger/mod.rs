//! The SQL ledger, to which every movement of money or stock is drained from Redis exactly once, and from
//! which a Redis that has lost some of them is healed.

pub(crate) mod binding;
mod database;
mod dialect;
mod drain;
mod erasures;
mod event_times;
pub(crate) mod feed;
pub(crate) mod forks;
mod heads;
pub(crate) mod healing;
mod journal;
mod opening;
mod recording;
pub(crate) mod requests;
pub(crate) mod rows;
pub(crate) mod schema;
mod search;
pub(crate) mod snapshots;
mod sqlite_file;
mod url;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use futures_util::FutureExt;
use ranknode_store::{Error, Store, new_uuid};
use tokio::sync::{Mutex, Notify, OnceCell, watch};

use binding::Intent;
pub(crate) use database::Database;
pub(crate) use dialect::Dialect;
pub(crate) use heads::GONE_BACK;
pub use url::LedgerUrl;

/// How long a migration may take. It can index every event.
const MIGRATION_WAIT: Duration = Duration::from_secs(3_600);

/// A store's SQL ledger. Clones share it.
#[derive(Clone)]
pub struct Ledger(Arc<Shared>);

struct Shared {
    store: Store,
    database: Database,
    /// Known once the ledger and the store have been found to belong together.
    id: OnceCell<String>,
    /// The latest version of the tables that the database is known to have.
    schema_version: AtomicU32,
    /// Lets one of the node's drainers commit at a time. Otherwise they would wait for each other in SQL,
    /// each holding a connection.
    commit_lock: Mutex<()>,
    /// Changes when the ledger is seen to have new events, for the callers that wait for one.
    last_seq: watch::Sender<i64>,
    /// Whether the ledger was last found to lack events that were drained into it.
    has_gone_back: AtomicBool,
    /// Whether the ledger was last found to have forks that nobody has merged.
    has_unmerged_forks: AtomicBool,
    /// Tells the node's healer to look at the store now, and not at its next turn.
    wake_healer: Notify,
    /// Names this process in the record of a partition that it heals.
    healer_id: String,
}

impl Ledger {
    /// Whether the database answered when it was last used.
    pub(crate) fn is_reachable(&self) -> bool {
        self.0.database.outage().is_none()
    }

    /// Ends its connections to the database.
    pub async fn close(&self) {
        self.0.database.close().await;
    }

    fn new(store: &Store, url: &LedgerUrl) -> Result<Self, Error> {
        Ok(Self(Arc::new(Shared {
            store: store.clone(),
            database: Database::new(url)?,
            id: OnceCell::new(),
            schema_version: AtomicU32::new(0),
            commit_lock: Mutex::default(),
            last_seq: watch::Sender::new(0),
            has_gone_back: AtomicBool::new(false),
            has_unmerged_forks: AtomicBool::new(false),
            wake_healer: Notify::new(),
            healer_id: new_uuid(),
        })))
    }

    pub(crate) async fn id(&self) -> Result<&String, Error> {
        self.0.id.get_or_try_init(|| self.bind(Intent::Serve)).await
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(crate) fn database(&self) -> &Database {
        &self.0.database
    }

    /// Gives the database the tables of a store of this format, unless it has them.
    pub(crate) async fn migrate(&self, format: u32) -> Result<(), Error> {
        if self.0.schema_version.load(Relaxed) < format {
            let (database, _lock) = (self.database(), self.0.commit_lock.lock().await);
            let dialect = database.dialect;
            let migrated = database
                .within(MIGRATION_WAIT, |sql| schema::migrate(sql, dialect, format).boxed());
            self.note_schema(migrated.await?);
        }
        Ok(())
    }

    fn note_schema(&self, version: u32) {
        self.0.schema_version.fetch_max(version, Relaxed);
    }

    /// Whether the ledger has the tables of format 2, which another process may just have given it.
    pub(crate) async fn can_search(&self) -> Result<bool, Error> {
        if !self.can_heal() {
            let dialect = self.database().dialect;
            self.note_schema(
                self.read_for_caller(|sql| schema::version(sql, dialect).boxed()).await?,
            );
        }
        Ok(self.can_heal())
    }

    /// Whether the ledger records what healing needs.
    pub(crate) fn can_heal(&self) -> bool {
        self.0.schema_version.load(Relaxed) >= schema::FORMAT_2
    }
}
