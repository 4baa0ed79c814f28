//! The SQL ledger, to which every movement of money or stock is drained from Redis exactly once.

mod binding;
mod database;
mod dialect;
mod drain;
mod feed;
mod recording;
pub(crate) mod rows;
mod url;

use std::sync::Arc;

use tokio::sync::{Mutex, OnceCell};

pub(crate) use database::Database;
pub(crate) use dialect::Dialect;
pub use url::LedgerUrl;

use crate::{Error, Store};

/// A store's SQL ledger. Clones share it.
#[derive(Clone)]
pub struct Ledger(Arc<Shared>);

struct Shared {
    store: Store,
    database: Database,
    /// Known once the schema is current, and the ledger and the store have been found to belong together.
    id: OnceCell<String>,
    /// Drainers would only wait for each other in SQL, each holding a connection. The flag says that
    /// the last to drain failed.
    turn: Mutex<bool>,
}

impl Ledger {
    /// Opens the ledger at `url`, and makes it the store's if that has none.
    ///
    /// If the store has a ledger and the database is down, that is put off until it is back.
    pub async fn attach(store: &Store, url: &LedgerUrl) -> Result<Self, Error> {
        let ledger = Self::new(store, url)?;
        match ledger.id().await {
            Ok(_) => {}
            Err(Error::Ledger(cause)) if store.record().ledger.is_some() => {
                tracing::warn!(cause, "the ledger at {url} is away, so events wait in Redis");
                *ledger.0.turn.lock().await = true;
            }
            Err(Error::Ledger(cause)) => {
                return Err(Error::Setup(format!("cannot use {url}: {cause}; check --ledger")));
            }
            Err(error) => return Err(error),
        }
        Ok(ledger)
    }

    /// Makes the database at `url` the store's ledger in place of one that is lost.
    pub async fn replace(store: &Store, url: &LedgerUrl) -> Result<Self, Error> {
        let ledger = Self::new(store, url)?;
        ledger.0.id.get_or_try_init(|| binding::bind(store, ledger.database(), true)).await?;
        Ok(ledger)
    }

    /// Ends its connections to the database.
    pub async fn close(&self) {
        self.0.database.close().await;
    }

    fn new(store: &Store, url: &LedgerUrl) -> Result<Self, Error> {
        let (store, database) = (store.clone(), Database::new(url)?);
        Ok(Self(Arc::new(Shared { store, database, id: OnceCell::new(), turn: Mutex::default() })))
    }

    pub(crate) async fn id(&self) -> Result<&String, Error> {
        self.0.id.get_or_try_init(|| binding::bind(&self.0.store, self.database(), false)).await
    }

    pub(crate) fn database(&self) -> &Database {
        &self.0.database
    }
}
