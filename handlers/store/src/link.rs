//! A writer's connection to its partition's master, and what it knows of that Redis process.
//!
//! A new connection need not mean a new Redis, and settings and replicas change under an open one. So a link asks
//! for `INFO` before its first batch, and again whenever its last answer has grown old.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use redis::{ErrorKind, RedisError, RedisResult, cmd, from_redis_value};
use serde::Deserialize;

use crate::connection::Connection;
use crate::modules::store_lua;
use crate::replicas::Replicas;
use crate::server_info::ServerInfo;
use crate::shared::Shared;
use crate::url::Address;
use crate::{Effect, Operation, Phase, Step, keys, safety};

/// This is less than the time between two sweeps, so a sweep usually does the asking and no caller waits for it.
const SURVEY_INTERVAL: Duration = Duration::from_millis(200);

/// For this long after a replica has gone missing, writes are tried, so that callers see nothing of a quick
/// failover. From then on they are refused unsent.
const PATIENCE_WITH_REPLICAS: Duration = Duration::from_secs(3);

/// A connection that is in doubt is replaced at this age, in case its host's name now leads to another master.
const DOUBTED_CONNECTION_LIFE: Duration = Duration::from_secs(1);

// It must run ahead of a batch that may be sent again, so it is declared a read and takes no sequence number.
static NOTE: Operation<Noted> = Operation::internal(store_lua!("note_server"), Effect::Read);

/// What a partition's record says once it names this Redis.
#[derive(Deserialize)]
pub(crate) struct Noted {
    replicas: u16,
    pub phase: Phase,
    /// Whether Redis lacks a batch whose writes were acknowledged.
    #[serde(default)]
    pub has_gone_back: bool,
}

/// What a node's calls have found out about a partition's master.
#[derive(Clone, Default)]
pub(crate) struct Condition {
    /// Why its writes cannot be acknowledged.
    pub write_refusal: Option<String>,
    pub has_no_replica: bool,
}

pub(crate) struct Link {
    shared: Arc<Shared>,
    slot: u16,
    record_key: String,
    connection: Option<Connection>,
    /// The server of the latest attempt, which a failure names.
    pub master: Option<Address>,
    pub server: ServerInfo,
    /// Where that server is, and whether another was there before it.
    surveyed: Option<Address>,
    has_restarted: bool,
    /// When the present connection was last surveyed.
    surveyed_at: Option<Instant>,
    replicas: Replicas,
    has_given_up_replica: bool,
    /// The number of replicas that the record had when this link last made it name this server, or has gained since.
    noted_replicas: Option<u16>,
}

impl Link {
    pub fn new(shared: Arc<Shared>, slot: u16, key_prefix: &str) -> Self {
        let server = ServerInfo::default();
        Self {
            shared,
            slot,
            record_key: format!("{key_prefix}{}", keys::RECORD),
            connection: None,
            master: None,
            replicas: Replicas::new(&server, Instant::now()),
            server,
            surveyed: None,
            has_restarted: false,
            surveyed_at: None,
            has_given_up_replica: false,
            noted_replicas: None,
        }
    }

    /// The connection is used again only if it is given back with [`keep`](Self::keep).
    pub async fn take_connection(&mut self) -> RedisResult<Connection> {
        let topology = &self.shared.topology;
        if let Some(mut connection) = self.connection.take()
            && !connection.is_closed()
            && topology.is_master(&connection.address, self.slot)
            && !topology.is_doubted(connection.opened_at + DOUBTED_CONNECTION_LIFE)
        {
            return Ok(connection);
        }
        (self.master, self.surveyed_at) = (topology.master_of(self.slot), None);
        let unserved = || RedisError::from((ErrorKind::Client, "no master serves the partition"));
        let master = self.master.as_ref().ok_or_else(unserved)?;
        // Boxed, since a TLS handshake would make every attempt's future large.
        Box::pin(topology.connector.connect(master, &self.shared.config.url.login)).await
    }

    pub fn keep(&mut self, connection: Connection) {
        self.connection = Some(connection);
    }

    /// Whether the next batch must be preceded by a [`survey`](Self::survey).
    pub fn is_survey_due(&self) -> bool {
        self.surveyed_at.is_none_or(|at| at.elapsed() > SURVEY_INTERVAL)
    }

    /// Asks Redis how it is.
    pub async fn survey(&mut self, connection: &mut Connection) -> RedisResult<()> {
        let (now, topology) = (Instant::now(), &self.shared.topology);
        let opinion = topology.opinion();
        let earlier_id = self.server.id.clone();
        match ServerInfo::ask(connection).await? {
            // The loading may end before the next command, which would then run on a file that is never rewritten.
            Some(server) if server.is_loading => {
                return Err((ErrorKind::Client, "it is loading its data").into());
            }
            Some(server) => self.server = server,
            // For all that is known, each new connection reaches a new Redis.
            None if self.surveyed_at.is_none() => {
                self.server = ServerInfo { id: crate::new_uuid(), ..ServerInfo::default() };
            }
            None => {}
        }
        if self.server.id != earlier_id {
            // A master that has only restarted may be about to be replaced by its replica, so that still counts.
            self.has_restarted =
                topology.can_change() && self.surveyed == Some(connection.address.clone());
            let expected = if self.has_restarted { self.replicas.expected } else { 0 };
            (self.replicas, self.noted_replicas) = (Replicas::new(&self.server, now), None);
            self.replicas.expected = expected;
            self.has_given_up_replica = false;
        }
        self.has_given_up_replica |= self.replicas.observe(&self.server, &opinion, now);
        if self.replicas.short_since.is_some() {
            topology.doubt();
        }
        if let Some(noted) = self.noted_replicas {
            self.noted_replicas = Some(noted.max(self.recorded_replicas(connection).await?));
        }
        if self.surveyed_at.is_none()
            && self.server.has_unrewritten_file
            && !self.shared.config.is_private()
        {
            self.rewrite_file(connection).await?;
        }
        (self.surveyed, self.surveyed_at) = (Some(connection.address.clone()), Some(now));
        Ok(())
    }

    /// While this link was idle or its node frozen, another may have seen a replica that has since been promoted.
    /// An error of Redis's own counts as 0, since the batch that follows meets it too, and explains it.
    async fn recorded_replicas(&mut self, connection: &mut Connection) -> RedisResult<u16> {
        match connection.query(cmd("HGET").arg(&self.record_key).arg("replicas")).await {
            Ok(value) => Ok(from_redis_value(value).unwrap_or(0)),
            Err(error) if error.code().is_some() => Ok(0),
            Err(error) => Err(error),
        }
    }

    /// If a crash has cut a write short, Redis leaves half of it in the append-only file, and applies that half
    /// at the start after this one. Nothing tells whether it has, so the file is replaced before we add to it.
    async fn rewrite_file(&mut self, connection: &mut Connection) -> RedisResult<()> {
        match connection.query::<()>(&cmd("BGREWRITEAOF")).await {
            Err(error) if error.code() == Some("NOPERM") => self.shared.log.rewrite_denied(),
            // Another node was first, or a host has removed the command and looks after the files itself.
            Err(error) if error.code() == Some("ERR") => {}
            outcome => outcome?,
        }
        Ok(())
    }

    /// Whether the partition's record names this Redis. Until it does, nobody knows that it needs comparing.
    pub fn is_noted(&self) -> bool {
        self.noted_replicas.is_some()
    }

    /// Whether the record and this link disagree. A job leaves the record as it is.
    pub fn has_news(&self) -> bool {
        self.shared.is_node.load(Relaxed)
            && !self.server.is_replica
            && self.noted_replicas != Some(self.replicas.expected)
    }

    /// The step that stores the news. `acknowledged` is as `note_server.lua` describes it.
    pub fn news(&self, acknowledged: u64) -> Step<Noted> {
        NOTE.within(0)
            .arg("replicas", self.replicas.expected)
            .arg("is_promoted", self.server.is_promoted && !self.has_restarted)
            .arg("has_given_up", self.has_given_up_replica)
            .arg("acknowledged", acknowledged)
    }

    pub fn take_note(&mut self, noted: &Noted) {
        (self.replicas.expected, self.noted_replicas) = (noted.replicas, Some(noted.replicas));
        self.has_given_up_replica = false;
    }

    /// Has the next batch survey and note the server again, since the record has been made afresh.
    pub fn forget_note(&mut self) {
        (self.noted_replicas, self.surveyed_at) =
            (None, self.surveyed_at.map(|at| at - SURVEY_INTERVAL));
    }

    /// The replicas that must confirm a write.
    pub fn needed_replicas(&self) -> u16 {
        self.shared.config.min_replicas.unwrap_or(self.replicas.expected)
    }

    /// Why callers' writes are not to be sent at all, if so.
    pub fn write_refusal(&self) -> Option<String> {
        let (config, Replicas { expected, present, short_since, .. }) =
            (&self.shared.config, &self.replicas);
        if let Some(policy) =
            self.server.eviction_policy.as_ref().filter(|_| !config.allows_unsafe_redis)
        {
            return Some(safety::eviction_refusal(policy));
        } else if let Some(folder) =
            config.private_folder.as_ref().filter(|_| self.server.demands_replicas)
        {
            // That setting is how a node keeps its Redis from writing, and so from ending, on a full disk.
            return Some(format!("the disk of {} is full: make room on it", folder.display()));
        }
        let has_waited = short_since.is_some_and(|since| since.elapsed() > PATIENCE_WITH_REPLICAS);
        (has_waited && config.min_replicas.is_none()).then(|| {
            format!(
                "{present} of {expected} Redis replicas answer, so a failover may be under way: writes go on \
                 within 20 s"
            )
        })
    }

    pub fn condition(&self) -> Condition {
        let (present, fixed) = (self.replicas.present, self.shared.config.min_replicas);
        let too_few = fixed.filter(|&needed| present < needed).map(|needed| {
            format!("{present} Redis replicas answer, and --min-replicas asks for {needed}")
        });
        Condition {
            write_refusal: self.write_refusal().or(too_few),
            has_no_replica: present == 0 && fixed != Some(0),
        }
    }
}
