//! The SQL ledger, which has every movement of money, stock or a prize exactly once, in one history.
//!
//! A movement is journaled in Redis, a drainer commits it here, and only then does its caller get a reply.

pub(crate) mod binding;
mod database;
mod details;
mod dialect;
mod drain;
mod event_times;
pub(crate) mod events;
mod failure;
pub(crate) mod feed;
mod group_commit;
pub(crate) mod heads;
pub(crate) mod inserts;
pub(crate) mod journal;
mod opening;
mod receipts;
mod recording;
pub(crate) mod requests;
pub(crate) mod rows;
pub(crate) mod schema;
mod search;
pub(crate) mod snapshots;
mod sqlite_file;
mod tunnel;
mod url;
mod url_options;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ranknode_store::{Error, Store};
use tokio::sync::{Notify, OnceCell, Semaphore, watch};

use binding::Intent;
pub(crate) use database::{Database, LONG_QUERY_WAIT, QUERY_WAIT};
pub(crate) use dialect::Dialect;
pub(crate) use drain::is_redis_outage;
use group_commit::Commits;
pub(crate) use heads::GONE_BACK;
use receipts::Receipts;
pub use url::LedgerUrl;

/// A store's SQL ledger. Clones share it.
#[derive(Clone)]
pub struct Ledger(Arc<Shared>);

struct Shared {
    store: Store,
    database: Database,
    /// Known once the ledger and the store have been found to belong together.
    id: OnceCell<String>,
    commits: Commits,
    /// By partition, the replies that wait for a commit.
    receipts: Vec<Receipts>,
    /// Keeps callers' reads from taking the connections that commits need.
    readers: Semaphore,
    /// Changes when the ledger is seen to have new events, for the callers that wait for one.
    last_seq: watch::Sender<i64>,
    /// Whether the ledger was last found to lack events that were drained into it.
    has_gone_back: AtomicBool,
    /// Has the node compare the store with the ledger now, and not at its next turn.
    comparison_wanted: Notify,
}

impl Ledger {
    /// Ends its connections to the database.
    pub async fn close(&self) {
        self.0.database.close().await;
    }

    pub(crate) fn new(store: &Store, url: &LedgerUrl) -> Result<Self, Error> {
        Ok(Self(Arc::new(Shared {
            store: store.for_ledger(),
            database: Database::new(url)?,
            id: OnceCell::new(),
            commits: Commits::default(),
            receipts: store.partitions().map(|_| Receipts::default()).collect(),
            readers: Semaphore::new(database::READERS),
            last_seq: watch::Sender::new(0),
            has_gone_back: AtomicBool::new(false),
            comparison_wanted: Notify::new(),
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

    pub(crate) fn comparison_wanted(&self) -> &Notify {
        &self.0.comparison_wanted
    }
}
