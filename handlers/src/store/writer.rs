//! Sends a partition's batches, one at a time and each under its own sequence number.
//!
//! The runner remembers a writer's last number and results, so a batch whose reply was lost can be sent
//! again without being applied again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use ranknode_protocol::{CallError, ErrorCode};
use redis::{ErrorKind, RedisError, RedisResult, Value, cmd};
use serde::Serialize;
use tokio::time::sleep;

use super::batch::{Batch, Outcome, pack};
use super::link::Link;
use super::script::SCRIPT;
use super::{Shared, StoreRecord, keys};

/// How long after a call's arrival its batch may still be sent, or sent again.
pub(super) const DEADLINE: Duration = Duration::from_secs(5);

/// The pause before the second attempt. It doubles up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// How long `WAIT` gives the replicas, in milliseconds.
const REPLICA_WAIT_MILLIS: u64 = 1_000;

const USE_CLUSTER: &str = "is a Cluster: use redis+cluster://";

pub(super) struct Writer {
    shared: Arc<Shared>,
    slot: u16,
    key_prefix: String,
    declared_key: String,
    id: String,
    sequence: u64,
    link: Option<Link>,
    /// The last batch failed. Until one succeeds each gets one attempt, so callers hear at once.
    is_down: bool,
}

/// What `batch.lua` knows as `batch.node`.
#[derive(Serialize)]
struct Header<'a> {
    prefix: &'a str,
    writer: &'a str,
    sequence: u64,
    retention_ms: u64,
    backlog_limit: u64,
    follows_failovers: bool,
    store: &'a StoreRecord,
}

/// Why an attempt did not settle a batch.
enum Setback {
    /// Redis did not run it.
    NotRun(RedisError),
    /// It may have run, or may still.
    InDoubt(RedisError),
    /// It ran, with this reply, but only this many replicas have it.
    Unreplicated(Bytes, u16),
    /// Trying again cannot help.
    Final(CallError),
}

impl Writer {
    pub fn new(shared: Arc<Shared>, slot: u16, key_prefix: String) -> Self {
        Self {
            shared,
            slot,
            declared_key: format!("{key_prefix}{}", keys::ABSENT),
            key_prefix,
            id: hex::encode(rand::random::<[u8; 8]>()),
            sequence: 0,
            link: None,
            is_down: false,
        }
    }

    pub async fn send(&mut self, batch: &Batch, started: Instant) -> Outcome {
        let payload = self.next_payload(batch);
        let mut outcome = Outcome { reply: None, failure: None, may_have_run: false };
        let mut pause = FIRST_PAUSE;
        loop {
            let setback = match self.attempt(&payload).await {
                Ok(reply) => {
                    if std::mem::take(&mut self.is_down) {
                        tracing::info!(slot = self.slot, "Redis serves again");
                    }
                    return Outcome { reply: Some(reply), failure: None, ..outcome };
                }
                Err(setback) => setback,
            };
            let failure = self.explain(&setback);
            let is_last = self.is_down
                || matches!(setback, Setback::Final(_))
                || started.elapsed() + pause > DEADLINE;
            outcome.may_have_run |=
                matches!(setback, Setback::InDoubt(_) | Setback::Unreplicated(..));
            if let Setback::Unreplicated(reply, _) = setback {
                outcome.reply = Some(reply);
            }
            self.shared.topology.doubt();
            if is_last {
                if !std::mem::replace(&mut self.is_down, true) && !self.is_opening() {
                    tracing::warn!(slot = self.slot, cause = failure.message, "calls are failing");
                }
                return Outcome { failure: Some(failure), ..outcome };
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// The first batch opens the store, and whoever does that tells the operator of its failure.
    fn is_opening(&self) -> bool {
        self.sequence == 1
    }

    fn next_payload(&mut self, batch: &Batch) -> Vec<u8> {
        self.sequence += 1;
        let header = Header {
            prefix: &self.key_prefix,
            writer: &self.id,
            sequence: self.sequence,
            retention_ms: self.shared.config.retention.as_millis() as u64,
            backlog_limit: self.shared.config.backlog_limit,
            follows_failovers: self.shared.topology.can_change(),
            store: &self.shared.record.read(),
        };
        let mut payload = Vec::with_capacity(512);
        pack(&mut payload, &header);
        batch.pack(&mut payload);
        payload
    }

    async fn attempt(&mut self, payload: &[u8]) -> Result<Bytes, Setback> {
        let mut link = self.link_to_master().await.map_err(|error| self.classify(error, false))?;
        let run = |command, script: &str| {
            let mut run = cmd(command);
            run.arg(script).arg(1).arg(&self.declared_key).arg(payload);
            run
        };
        let mut reply = link.query(&run("EVALSHA", &SCRIPT.hash)).await;
        if reply.as_ref().is_err_and(|error| error.code() == Some("NOSCRIPT")) {
            reply = link.query(&run("EVAL", &SCRIPT.source)).await;
        }
        let (has_written, reply) = match reply.map_err(|error| self.classify(error, true))? {
            Value::Array(parts) => match <[Value; 2]>::try_from(parts) {
                Ok([Value::Int(wrote), Value::BulkString(reply)]) => (wrote == 1, reply.into()),
                other => return Err(broken(&other)),
            },
            Value::BulkString(cause) => {
                let cause = String::from_utf8_lossy(&cause);
                let met_cluster =
                    cause.contains("non local key") && !self.shared.config.url.is_cluster();
                return Err(if met_cluster { self.refused(USE_CLUSTER) } else { broken(&cause) });
            }
            other => return Err(broken(&other)),
        };
        let needed = if has_written { self.shared.config.min_replicas } else { 0 };
        let mut replicas = 0;
        if needed > 0 {
            let wait = link.query(cmd("WAIT").arg(needed).arg(REPLICA_WAIT_MILLIS)).await;
            replicas = wait.map_err(Setback::InDoubt)?;
        }
        self.link = Some(link);
        if replicas < needed { Err(Setback::Unreplicated(reply, replicas)) } else { Ok(reply) }
    }

    async fn link_to_master(&mut self) -> RedisResult<Link> {
        let topology = &self.shared.topology;
        if let Some(mut link) = self.link.take()
            && !link.is_closed()
            && topology.is_master(&link.address, self.slot)
        {
            return Ok(link);
        }
        let unserved = || RedisError::from((ErrorKind::Client, "no master serves the partition"));
        let master = topology.master_of(self.slot).ok_or_else(unserved)?;
        // Boxed, since a TLS handshake would make every attempt's future large.
        Box::pin(topology.dialer.dial(&master, &self.shared.config.url.login)).await
    }

    /// The runner catches its own errors, so an error reply from Redis means that nothing ran.
    fn classify(&self, error: RedisError, was_sent: bool) -> Setback {
        let url = &self.shared.config.url;
        let refused = |advice| self.refused(advice);
        match error.code() {
            Some("NOAUTH") => refused("needs a password: use --redis redis://:PASSWORD@HOST"),
            _ if error.kind() == ErrorKind::AuthenticationFailed => {
                refused("refused the user or password: check them in --redis")
            }
            Some("NOPERM") => refused(&format!("denies this user what it needs: {error}")),
            Some("MOVED") if !url.is_cluster() => refused(USE_CLUSTER),
            None if was_sent => Setback::InDoubt(error),
            _ => Setback::NotRun(error),
        }
    }

    fn refused(&self, advice: &str) -> Setback {
        Setback::Final(
            ErrorCode::Unavailable.because(format!("Redis at {} {advice}", self.shared.config.url)),
        )
    }

    fn explain(&self, setback: &Setback) -> CallError {
        let config = &self.shared.config;
        ErrorCode::Unavailable.because(match setback {
            Setback::Final(error) => return error.clone(),
            Setback::NotRun(error) if matches!(error.code(), Some("ASK" | "MOVED")) => {
                "the partition is moving between Redis masters".to_owned()
            }
            Setback::NotRun(error) | Setback::InDoubt(error) => {
                let advice = if self.is_opening() { "; start it, or check --redis" } else { "" };
                format!("Redis at {} is unavailable: {error}{advice}", config.url)
            }
            Setback::Unreplicated(_, replicas) => {
                format!("{replicas} of {} Redis replicas confirmed the write", config.min_replicas)
            }
        })
    }
}

fn broken(cause: &dyn std::fmt::Debug) -> Setback {
    Setback::Final(ErrorCode::Internal.because(format!("the batch failed in Redis: {cause:.300?}")))
}
