//! Refuses a Redis whose settings would lose acknowledged writes.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::server_info::ServerInfo;
use crate::url::Address;
use crate::{Error, Store, StoreConfig};

/// How long a start waits for an append-only file that has just been turned on, and how often it looks.
const FIRST_FILE_WAIT: Duration = Duration::from_secs(30);
const FIRST_FILE_POLL: Duration = Duration::from_millis(50);

impl Store {
    /// Fails if any master that answers would lose writes, unless `config` accepts that. It stores nothing.
    pub async fn require_safe(config: StoreConfig) -> Result<(), Error> {
        if config.allows_unsafe_redis || config.is_private() {
            return Ok(());
        }
        let store = Self::first_partition(config).await?;
        let had_replica =
            store.find_record().await?.is_some_and(|record| record.replicas.is_some());
        let (topology, login) = (&store.shared.topology, &store.config().url.login);
        let give_up_at = Instant::now() + FIRST_FILE_WAIT;
        for master in topology.masters() {
            let answer = loop {
                match ServerInfo::ask_at(&topology.connector, &master, login).await {
                    Ok(Some(server))
                        if server.is_writing_first_file && Instant::now() < give_up_at =>
                    {
                        sleep(FIRST_FILE_POLL).await;
                    }
                    answer => break answer,
                }
            };
            if let Ok(server) = answer
                && let Some(refusal) = refusal(&master, server.as_ref(), had_replica)
            {
                store.withdraw_library().await;
                return Err(Error::Setup(refusal));
            }
        }
        Ok(())
    }
}

/// Why writes are refused on a Redis that has begun to evict under a running node.
pub(crate) fn eviction_refusal(policy: &str) -> String {
    format!(
        "Redis has maxmemory-policy {policy}, under which it drops data: run CONFIG SET maxmemory-policy \
         noeviction there"
    )
}

fn refusal(master: &Address, server: Option<&ServerInfo>, had_replica: bool) -> Option<String> {
    const ACCEPT: &str = "To accept the risk instead, add --allow-unsafe-redis";

    let Some(server) = server else {
        return Some(format!(
            "Redis at {master} does not say whether it keeps its data: let this user run INFO, as with ACL \
             SETUSER NAME +info. {ACCEPT}"
        ));
    };
    let (mut causes, mut settings) = (Vec::new(), Vec::new());
    let is_replicated = had_replica || server.is_replica || !server.replica_offsets.is_empty();
    if server.is_writing_first_file && !is_replicated {
        return Some(format!(
            "Redis at {master} has not finished its first append-only file, so a crash would lose writes: start \
             again once its log says that the rewrite has finished. {ACCEPT}"
        ));
    } else if !server.has_append_only_file && !is_replicated {
        causes.push(
            "has neither an append-only file nor a replica, so a crash would lose recent writes"
                .to_owned(),
        );
        settings.push("appendonly yes");
    }
    if let Some(policy) = &server.eviction_policy {
        causes.push(format!("drops data when its memory is full (maxmemory-policy {policy})"));
        settings.push("maxmemory-policy noeviction");
    }
    let cli = match master {
        Address::Tcp(host, port) => format!("redis-cli -h {host} -p {port}"),
        Address::Unix(path) => format!("redis-cli -s {}", path.display()),
    };
    (!causes.is_empty()).then(|| {
        format!(
            "Redis at {master} {}. This cures it, with no restart:\n\n  {cli} CONFIG SET {}\n  {cli} CONFIG REWRITE\n\n\
             If Redis has no config file, add that to its command line in place of the rewrite. {ACCEPT}",
            causes.join(", and "),
            settings.join(" ")
        )
    })
}
