//! The ledger's newest entry for a partition, which a Redis that has gone back in time lacks.
//!
//! Redis can go back while a node is not connected to it. So a writer asks for the head each time that it
//! connects, and the runner checks it before the batch's calls. An ordinary call never waits for SQL.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::Serialize;

use crate::Store;

/// The last journal entry of a partition that the ledger has recorded.
#[derive(Clone, Debug, Serialize)]
pub struct Head {
    /// The ledger's id.
    pub ledger: String,
    /// The name of the batch that made the entry.
    pub batch: String,
    /// The id that the entry had in the journal.
    pub stream_id: String,
    /// The number of its last event.
    pub last_seq: i64,
}

/// Finds a partition's head within a second. It gives `None` if there is none, or the ledger is away.
pub(crate) type HeadSource = Arc<dyn Fn(u16) -> BoxFuture<'static, Option<Head>> + Send + Sync>;

impl Store {
    /// Has every new connection for calls checked against the head that `source` gives for its partition.
    pub fn check_connections_against(
        &self,
        source: impl Fn(u16) -> BoxFuture<'static, Option<Head>> + Send + Sync + 'static,
    ) {
        *self.shared.head_source.write() = Some(Arc::new(source));
    }
}
