//! What `INFO` says of a Redis process. It is sent as a plain command, since some hosts refuse it in a script.

use std::collections::HashMap;

use redis::{RedisConnectionInfo, RedisResult, cmd};

use crate::connection::{Connection, Connector};
use crate::url::Address;

/// A replica acknowledges once a second, so one that has been silent for longer than this has stopped.
const MOST_LAG_SECONDS: u64 = 2;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct ServerInfo {
    /// Changes when the data may have been replaced: at a restart, and at a promotion.
    ///
    /// `master_replid` would too, but it also changes when a first replica or an export attaches.
    pub id: String,
    /// Whether it is still reading its files. Until it has, it says that it has no append-only file.
    pub is_loading: bool,
    pub is_cluster: bool,
    pub is_replica: bool,
    /// Whether it is handing over to a replica, by `FAILOVER`.
    pub is_handing_over: bool,
    /// Whether it is set to take no writes without replicas, by `min-replicas-to-write`.
    pub demands_replicas: bool,
    /// Whether it was a replica before it became a master.
    pub is_promoted: bool,
    /// The `maxmemory-policy`, unless that is `noeviction`.
    pub eviction_policy: Option<String>,
    pub has_append_only_file: bool,
    /// Whether it still appends to the file that it loaded at its start.
    pub has_unrewritten_file: bool,
    /// Whether it is replacing that file, or is about to.
    pub is_rewriting_file: bool,
    /// Whether it may be writing its first such file. Until that is done, a crash loses everything.
    pub is_writing_first_file: bool,
    pub has_failed_to_rewrite: bool,
    /// How much it has sent to its replicas.
    pub offset: u64,
    /// How much each replica that is online and answers has acknowledged.
    pub replica_offsets: Vec<u64>,
}

impl ServerInfo {
    /// `None` if Redis will not say.
    pub async fn ask(connection: &mut Connection) -> RedisResult<Option<Self>> {
        match connection.query::<String>(&cmd("INFO")).await {
            Ok(text) => Ok(Self::parse(&text)),
            Err(error) if matches!(error.code(), Some("NOPERM" | "ERR")) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The same, on a connection of its own.
    pub async fn ask_at(
        connector: &Connector,
        address: &Address,
        login: &RedisConnectionInfo,
    ) -> RedisResult<Option<Self>> {
        Self::ask(&mut connector.connect(address, login).await?).await
    }

    fn parse(text: &str) -> Option<Self> {
        let fields: HashMap<_, _> = text.lines().filter_map(|line| line.split_once(':')).collect();
        let field = |name| fields.get(name).copied().unwrap_or_default();
        let (earlier_master, policy) = (field("master_replid2"), *fields.get("maxmemory_policy")?);
        let has_append_only_file = field("aof_enabled") == "1";
        let rewrites = ["aof_rewrites", "aof_rewrite_in_progress", "aof_rewrite_scheduled"];
        let is_rewriting_file = rewrites[1..].iter().any(|name| field(name) == "1");
        let replicas = fields.iter().filter(|(name, _)| name.starts_with("slave"));
        Some(Self {
            id: format!("{:.16}-{earlier_master:.16}", fields.get("run_id")?),
            is_loading: field("loading") == "1",
            is_cluster: field("cluster_enabled") == "1",
            is_replica: field("role") == "slave",
            is_handing_over: !matches!(field("master_failover_state"), "" | "no-failover"),
            demands_replicas: fields.contains_key("min_slaves_good_slaves"),
            is_promoted: earlier_master.contains(|digit| digit != '0'),
            eviction_policy: (policy != "noeviction").then(|| policy.to_owned()),
            has_append_only_file,
            has_unrewritten_file: has_append_only_file && rewrites.map(field) == ["0"; 3],
            is_rewriting_file,
            is_writing_first_file: is_rewriting_file && field("aof_base_size") == "0",
            has_failed_to_rewrite: field("aof_last_bgrewrite_status") == "err",
            offset: field("master_repl_offset").parse().unwrap_or(0),
            replica_offsets: replicas.filter_map(|(_, replica)| offset_of(replica)).collect(),
        })
    }
}

fn offset_of(replica: &str) -> Option<u64> {
    let fields: HashMap<_, _> =
        replica.split(',').filter_map(|pair| pair.split_once('=')).collect();
    let number = |name| fields.get(name)?.parse::<u64>().ok();
    // A program that only fetches a snapshot, as an export does, gives no port.
    let answers = fields.get("state") == Some(&"online")
        && number("port") != Some(0)
        && number("lag")? <= MOST_LAG_SECONDS;
    number("offset").filter(|_| answers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_replicas_that_are_online_and_answer_count() {
        let text = "run_id:abc\r\nmaxmemory_policy:noeviction\r\nrole:master\r\n\
            slave0:ip=a,port=1,state=online,offset=70,lag=1\r\n\
            slave1:ip=a,port=2,state=online,offset=60,lag=9\r\n\
            slave2:ip=a,port=3,state=wait_bgsave,offset=0,lag=0\r\n\
            slave3:ip=a,port=0,state=online,offset=0,lag=0\r\n\
            slave_expires_tracked_keys:0\r\nmaster_replid2:0000\r\nmaster_repl_offset:71\r\n";
        let expected = ServerInfo {
            id: "abc-0000".into(),
            offset: 71,
            replica_offsets: vec![70],
            ..ServerInfo::default()
        };
        assert_eq!(ServerInfo::parse(text), Some(expected));
        assert_eq!(ServerInfo::parse("role:master\r\n"), None);
    }
}
