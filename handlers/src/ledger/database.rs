//! Connections to the SQL database, with a time limit on all that is done with one.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Executor};
use tokio::time::timeout;

use super::LedgerUrl;
use super::dialect::Dialect;
use crate::Error;

/// One for the drainers, which take turns, and the rest for readers.
const CONNECTIONS: u32 = 4;

/// How long the database has to accept a connection, or the pool to free one.
const CONNECT_WAIT: Duration = Duration::from_secs(3);

/// Below the time after which MySQL is told to drop a silent connection.
const IDLE_LIFE: Duration = Duration::from_secs(30);

pub(crate) struct Database {
    pub dialect: Dialect,
    pool: AnyPool,
}

impl Database {
    /// Connects only when first used.
    pub(super) fn new(&LedgerUrl { dialect, ref url }: &LedgerUrl) -> Result<Self, Error> {
        sqlx::any::install_default_drivers();
        let pool = AnyPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(CONNECT_WAIT)
            .idle_timeout(IDLE_LIFE)
            .after_connect(move |connection, _| {
                connection.execute(dialect.session_settings()).map(|done| done.map(drop)).boxed()
            })
            .connect_lazy_with(AnyConnectOptions::from_url(url)?.disable_statement_logging());
        Ok(Self { dialect, pool })
    }

    /// Does `work` within `limit`. After a failure the connection is closed, which frees its locks.
    pub async fn within<T>(
        &self,
        limit: Duration,
        work: impl FnOnce(&mut AnyConnection) -> BoxFuture<'_, Result<T, Error>>,
    ) -> Result<T, Error> {
        let silent =
            |what, wait: Duration| Error::Ledger(format!("no {what} in {} s", wait.as_secs()));
        let mut connection = self.pool.acquire().await.map_err(|error| match error {
            sqlx::Error::PoolTimedOut => silent("connection to the database", CONNECT_WAIT),
            other => other.into(),
        })?;
        let outcome = timeout(limit, work(&mut connection)).await;
        let outcome = outcome.unwrap_or_else(|_| Err(silent("answer from the database", limit)));
        if outcome.is_err() {
            connection.close_on_drop();
        }
        outcome
    }

    /// Ends the connections, which lets SQLite fold its log into the file.
    pub(super) async fn close(&self) {
        let _ = timeout(CONNECT_WAIT, self.pool.close()).await;
    }
}
