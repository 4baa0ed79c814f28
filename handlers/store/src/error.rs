//! Failures that concern the operator. A caller is told a `CallError` instead.

use std::io;

use ranknode_protocol::CallError;

/// Why a node could not start, or a job on its store could not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings are wrong, or do not fit what is stored.
    #[error("{0}")]
    Setup(String),
    /// Redis failed or refused.
    #[error("{}", .0.message)]
    Store(CallError),
    /// The SQL database failed in a way that may pass by itself.
    #[error("the ledger failed: {0}")]
    Ledger(String),
    /// The SQL database refused, and will until a person acts. The text has the cure.
    #[error("the ledger failed: {0}")]
    LedgerRefusal(String),
    /// A statement failed. The ledger turns this into one of the two above.
    #[cfg(feature = "sqlx")]
    #[error(transparent)]
    Sql(#[from] sqlx::Error),
    /// A backup is damaged, or could not be made whole.
    #[error("{0}")]
    Backup(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        Self::Store(error)
    }
}
