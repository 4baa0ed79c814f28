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
use std::sync::atomic::AtomicBool;

use ranknode_store::{Error, Store, new_uuid};
use tokio::sync::{Mutex, Notify, OnceCell, watch};

use binding::Intent;
pub(crate) use database::Database;
pub(crate) use dialect::Dialect;
pub(crate) use heads::GONE_BACK;
pub(crate) use recording::event_id;
pub use url::LedgerUrl;

/// A store's SQL ledger. Clones share it.
#[derive(Clone)]
pub struct Ledger(Arc<Shared>);

struct Shared {
    store: Store,
    database: Database,
    /// Known once the ledger and the store have been found to belong together.
    id: OnceCell<String>,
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
}
