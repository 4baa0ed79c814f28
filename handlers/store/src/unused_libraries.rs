//! Deletes the libraries that no node uses.
//!
//! Every node runs a few batches a second, even with no callers, and a library counts its runs. So one whose
//! count stands still has no node. That needs no key, and holds across namespaces and databases, which share
//! their libraries. A node that was only cut off loads its library again.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use redis::{RedisResult, Value, cmd, from_redis_value_ref};
use tokio::time::sleep;

use crate::Store;
use crate::linker::NAME_START;
use crate::modules::LIBRARY;
use crate::url::Address;

/// A library is deleted if it has had no run for this long.
const INTERVAL: Duration = Duration::from_secs(15);

/// By the name of a library, how many runs it has had.
type RunCounts = HashMap<String, u64>;

impl Store {
    /// Looks at every master's libraries from time to time, for as long as the node lives.
    pub async fn keep_deleting_unused_libraries(self) {
        let mut earlier = HashMap::new();
        loop {
            let mut latest = HashMap::new();
            for master in self.shared.topology.masters() {
                let counts = earlier.remove(&master).unwrap_or_default();
                // A library that stays does no harm, and an outage is logged where calls fail.
                let counts = self.delete_unused(&master, &counts).await.unwrap_or_default();
                latest.insert(master, counts);
            }
            earlier = latest;
            sleep(INTERVAL).await;
        }
    }

    /// Takes the library back out of a Redis that this process has found it cannot use.
    pub(crate) async fn withdraw_library(&self) {
        let (connector, login) = (&self.shared.topology.connector, &self.config().url.login);
        let delete = async |master| {
            let mut connection = connector.connect(&master, login).await?;
            connection.query::<()>(cmd("FUNCTION").arg("DELETE").arg(&LIBRARY.name)).await
        };
        // Where the library was there before, it belongs to other nodes of this build.
        let masters = std::mem::take(&mut *self.shared.library_loaded_into.lock());
        join_all(masters.into_iter().map(delete)).await;
    }

    /// Deletes those that still have their `earlier` counts, and returns the counts of the others.
    async fn delete_unused(&self, master: &Address, earlier: &RunCounts) -> RedisResult<RunCounts> {
        let login = &self.config().url.login;
        let mut connection = self.shared.topology.connector.connect(master, login).await?;
        let pattern = format!("{NAME_START}{}", "[0-9a-f]".repeat(16));
        let listed: Vec<HashMap<String, Value>> =
            connection.query(cmd("FUNCTION").arg(&["LIST", "LIBRARYNAME", &pattern])).await?;
        let names = listed
            .iter()
            .filter_map(|fields| from_redis_value_ref::<String>(fields.get("library_name")?).ok());
        let mut counts = RunCounts::new();
        for name in names.filter(|name| *name != LIBRARY.name) {
            let count = connection.query(cmd("FCALL").arg(format!("{name}_runs")).arg(0)).await?;
            if earlier.get(&name) == Some(&count) {
                connection.query::<()>(cmd("FUNCTION").arg("DELETE").arg(&name)).await?;
                tracing::info!(
                    name,
                    "deleted the Lua library of another build, which no node uses"
                );
            } else {
                counts.insert(name, count);
            }
        }
        Ok(counts)
    }
}
