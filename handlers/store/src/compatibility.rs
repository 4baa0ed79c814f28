//! Refuses the servers that answer as Redis does, but on which a store cannot work.
//!
//! The library uses keys that it does not declare. Behind a proxy that shards them, those would land on whichever
//! shard ran it, where no other command finds them, and the next resharding would lose them.

use redis::cmd;

use crate::connection::Connection;
use crate::url::Address;
use crate::{Error, Store, StoreConfig, keys};

impl Store {
    /// Fails if a master that answers is such a server. It stores nothing.
    pub(crate) async fn require_compatible(&self) -> Result<(), Error> {
        let (topology, config) = (&self.shared.topology, self.config());
        // All the masters of a Cluster are the same kind of server.
        let Some(master) = topology.masters().into_iter().next() else { return Ok(()) };
        let Ok(mut connection) = topology.connector.connect(&master, &config.url.login).await
        else {
            return Ok(());
        };
        let info: String = connection.query(&cmd("INFO")).await.unwrap_or_default();
        let has = |start| info.lines().any(|line| line.starts_with(start));
        let cause = if has("dragonfly_version:") {
            "is Dragonfly, whose scripts cannot use keys that they do not declare: use Redis or Valkey"
        } else if lacks_functions(&mut connection).await {
            "has no command FCALL: use Redis 7.0 or later, or Valkey"
        } else if !config.url.is_cluster()
            && !has("cluster_enabled:1")
            && is_sharded(&mut connection, config).await
        {
            "spreads its keys over shards: use a database with one shard, or turn on its Cluster API and use \
             redis+cluster://"
        } else {
            return Ok(());
        };
        Err(Error::Setup(format!("the server at {master} {cause}")))
    }
}

/// ElastiCache Serverless is known only by its name.
pub(crate) fn require_usable_hosts(hosts: &[Address]) -> Result<(), Error> {
    let is_serverless = |address: &Address| {
        let address = address.to_string().to_ascii_lowercase();
        address.contains(".serverless.") && address.contains(".cache.amazonaws.com")
    };
    let cause =
        "ElastiCache Serverless always evicts, and hides its replicas: use a cluster of nodes";
    if hosts.iter().any(is_serverless) { Err(Error::Setup(cause.to_owned())) } else { Ok(()) }
}

async fn lacks_functions(connection: &mut Connection) -> bool {
    let reply = connection.query::<()>(&cmd("FCALL")).await;
    reply.is_err_and(|error| {
        error.detail().is_some_and(|detail| detail.starts_with("unknown command"))
    })
}

/// Whether it refuses a read of two keys that a Cluster would put in different slots.
async fn is_sharded(connection: &mut Connection, config: &StoreConfig) -> bool {
    let key = |partition| {
        keys::prefix(config.namespace.as_deref(), Some(keys::slot_of(partition))) + keys::ABSENT
    };
    let reply = connection.query::<()>(cmd("SINTER").arg(key(0)).arg(key(1))).await;
    reply.is_err_and(|error| error.code() == Some("CROSSSLOT"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elasticache_is_refused_only_if_it_is_serverless() {
        let check = |host: &str| require_usable_hosts(&[Address::Tcp(host.to_owned(), 6379)]);
        assert!(check("game-a1b2c3.serverless.use1.cache.amazonaws.com").is_err());
        assert!(check("master.serverless-game.a1b2c3.use1.cache.amazonaws.com").is_ok());
    }
}
