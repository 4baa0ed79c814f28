//! The ways to open a ledger: for a node, for a job, and in place of another.

use ranknode_store::{Error, Store};

use super::binding::{self, Identity, Intent, require_pair};
use super::{Database, Ledger, LedgerUrl};

impl Ledger {
    /// Opens the ledger at `url` for a node, and makes it the store's if that has none.
    ///
    /// If the store has a ledger and the database is down, that is put off until it is back.
    pub async fn attach(store: &Store, url: &LedgerUrl) -> Result<Self, Error> {
        let ledger = Self::new(store, url)?;
        match ledger.id().await {
            Ok(_) => {}
            Err(Error::Ledger(cause)) if store.record().ledger.is_some() => {
                tracing::warn!(cause, "the ledger at {url} is away");
            }
            Err(error) => return Err(unusable(url, error)),
        }
        Ok(ledger)
    }

    /// Refuses the database at `url` as the ledger of a store that is yet to be made. It changes nothing.
    ///
    /// A ledger that has a store shows that Redis has lost it, or is the wrong one.
    pub async fn require_unused(url: &LedgerUrl) -> Result<(), Error> {
        let database = Database::new(url)?;
        let check = async {
            let identity = database.identify().await?;
            if identity.id.is_some() {
                return Err(Error::Setup(format!(
                    "Redis has no store, but the ledger at {url} has {} events of one: check --redis, \
                     --namespace and --data-dir, or if its data is lost, run `ranknode recover`",
                    identity.last_seq
                )));
            } else if identity.schema_version > 0 || database.is_blank_file() {
                return Ok(());
            }
            database.require_migratable(&identity).await
        };
        let outcome = check.await;
        database.close().await;
        outcome.map_err(|error| unusable(url, error))
    }

    /// Opens the store's ledger for an audit or an export. `None` if the store has none.
    pub async fn visit(store: &Store, url: &LedgerUrl) -> Result<Option<Self>, Error> {
        if store.record().ledger.is_none() {
            return Ok(None);
        }
        Self::bound(store, url, Intent::Visit).await.map(Some)
    }

    /// Gives an imported store the ledger at `url`. Returns whether that replaces the backup's.
    pub async fn adopt(store: &Store, url: &LedgerUrl) -> Result<bool, Error> {
        let before = store.record().ledger;
        Self::bound(store, url, Intent::Adopt).await?.close().await;
        Ok(before.is_some() && before != store.record().ledger)
    }

    /// Makes the database at `url` the store's ledger, whatever either of them lacks.
    pub async fn replace(store: &Store, url: &LedgerUrl) -> Result<(), Error> {
        Self::bound(store, url, Intent::Replace).await?.close().await;
        Ok(())
    }

    /// Leaves the store with no ledger. Returns how many events were waiting for one, and are dropped.
    pub async fn remove(store: &Store) -> Result<u64, Error> {
        binding::unbind(store).await
    }

    pub(crate) async fn bound(
        store: &Store,
        url: &LedgerUrl,
        intent: Intent,
    ) -> Result<Self, Error> {
        let ledger = Self::new(store, url)?;
        ledger.0.id.get_or_try_init(|| ledger.bind(intent)).await?;
        Ok(ledger)
    }

    /// Opens the store's ledger, whatever version its tables have. It changes neither of them.
    pub(crate) async fn recognize(
        store: &Store,
        url: &LedgerUrl,
    ) -> Result<(Self, Identity), Error> {
        let ledger = Self::new(store, url)?;
        let identity = ledger.database().identify().await.map_err(|error| unusable(url, error))?;
        let (id, _) = require_pair(&store.record(), &identity, Intent::Visit)?;
        ledger.0.id.get_or_init(async || id).await;
        Ok((ledger, identity))
    }
}

fn unusable(url: &LedgerUrl, error: Error) -> Error {
    match error {
        Error::Ledger(cause) => Error::Setup(format!("cannot use {url}: {cause}; check --ledger")),
        Error::LedgerRefusal(cause) => Error::Setup(format!("cannot use {url}: {cause}")),
        other => other,
    }
}
