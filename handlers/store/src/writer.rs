//! Sends a partition's batches, one at a time and each under its own sequence number.
//!
//! The runner remembers a writer's last number and results, so a batch whose reply was lost can be sent
//! again without being applied again.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use ranknode_protocol::{CallError, ErrorCode};
use redis::{ErrorKind, RedisError, RedisResult};
use tokio::time::{sleep, timeout_at};

use crate::attempt::{self, Failure, Run};
use crate::batch::{Batch, Outcome};
use crate::connection::Connection;
use crate::keys;
use crate::packing::{pack, pack_bytes};
use crate::shared::Shared;
use crate::url::Address;

/// The pauses between attempts.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(5))
    .with_max_delay(Duration::from_millis(100))
    .without_max_times();

/// How long after the time for retries the last attempt may end, however slow each of its steps is.
const LAST_ATTEMPT: Duration = Duration::from_millis(2_500);

/// How long the replicas have to confirm a batch.
const REPLICA_WAIT: Duration = Duration::from_secs(1);

/// After the replicas have failed to confirm a batch, they get only a brief wait for a while. Otherwise
/// each batch of a long pipeline would add a second.
const BRIEF_REPLICA_WAIT: Duration = Duration::from_millis(10);
const BRIEF_WAITS_LAST: Duration = Duration::from_secs(3);

/// A writer that reaches a replica connects again, in case the host's name now leads to the master. It does
/// not if the connection is younger than this, since a new one would reach the same server.
const NEW_CONNECTION: Duration = Duration::from_millis(100);

const USE_CLUSTER: &str = "is a Cluster: use redis+cluster://";

pub(crate) struct Writer {
    shared: Arc<Shared>,
    partition: u16,
    slot: u16,
    key_prefix: String,
    declared_key: String,
    /// How long after a call's arrival its batch may still be sent again.
    retry_time: Duration,
    id: String,
    sequence: u64,
    connection: Option<Connection>,
    /// Whether each new connection is checked against the ledger. A writer of health checks moves no money,
    /// and so skips that.
    checks_head: bool,
    /// The ledger's head, packed, until a run on the present connection has checked it.
    unchecked_head: Option<Vec<u8>>,
    /// The server of the latest attempt, which a failure names.
    master: Option<Address>,
    /// Whether the last batch failed. Until one succeeds each gets a single attempt, so callers hear at once.
    is_down: bool,
    /// When the replicas last failed to confirm a batch in their full time, or `None` if they have confirmed
    /// one since.
    replicas_missed_at: Option<Instant>,
}

impl Writer {
    pub fn new(shared: Arc<Shared>, partition: u16, retry_time: Duration) -> Self {
        let slot = keys::slot_of(partition);
        let tagged_slot = shared.config.url.is_cluster().then_some(slot);
        let key_prefix = keys::prefix(shared.config.namespace.as_deref(), tagged_slot);
        Self {
            shared,
            partition,
            slot,
            declared_key: format!("{key_prefix}{}", keys::ABSENT),
            key_prefix,
            retry_time,
            id: new_id(),
            sequence: 0,
            connection: None,
            checks_head: false,
            unchecked_head: None,
            master: None,
            is_down: false,
            replicas_missed_at: None,
        }
    }

    pub fn checking_head(self) -> Self {
        Self { checks_head: true, ..self }
    }

    /// Sends a batch whose oldest call arrived at `started`, until it succeeds or its time is up.
    pub async fn send(&mut self, batch: &Batch, started: Instant) -> Outcome {
        let (payload, retry_until) = (self.next_payload(batch), started + self.retry_time);
        let (mut outcome, mut pauses) = (Outcome::default(), BACKOFF.build());
        loop {
            let end = retry_until.max(Instant::now()) + LAST_ATTEMPT;
            let failure = match timeout_at(end.into(), self.attempt(&payload)).await {
                Ok(Ok(run)) => {
                    self.is_down = false;
                    return Outcome { run: Some(run), failure: None, is_silent: false, ..outcome };
                }
                Ok(Err(failure)) => failure,
                Err(_) => Failure::Unanswered(io::Error::from(io::ErrorKind::TimedOut).into()),
            };
            self.shared.topology.request_refresh();
            let lasting = self.explain_lasting(&failure);
            let is_unconfirmed = matches!(failure, Failure::Unconfirmed(..));
            let is_repeated = self.is_down || is_unconfirmed && self.replicas_missed_at.is_some();
            let pause = pauses.next().unwrap_or_default();
            let is_last = is_repeated || lasting.is_some() || Instant::now() + pause > retry_until;
            outcome.failure = Some(lasting.unwrap_or_else(|| self.explain(&failure)));
            outcome.note(failure);
            if is_last {
                self.is_down = true;
                if is_unconfirmed && !self.waits_briefly() {
                    self.replicas_missed_at = Some(Instant::now());
                }
                return outcome;
            }
            sleep(pause).await;
        }
    }

    /// Whether this is the first batch. That one opens the store, and its failure is reported as a failed start.
    pub fn is_opening(&self) -> bool {
        self.sequence == 1
    }

    /// The header and the contents that `batch.lua` unpacks.
    fn next_payload(&mut self, batch: &Batch) -> [Vec<u8>; 2] {
        self.sequence += 1;
        let (config, mut header, mut record) =
            (&self.shared.config, Vec::with_capacity(256), Vec::new());
        pack(&mut header, &self.key_prefix);
        pack(&mut header, &self.id);
        pack(&mut header, &self.sequence);
        pack(&mut header, &(config.retention.as_millis() as u64));
        pack(&mut header, &config.backlog_limit);
        pack(&mut header, &(config.min_replicas > 0));
        pack(&mut header, &self.shared.is_open.load(Relaxed));
        let known = self.shared.record.read();
        pack(&mut record, &*known);
        pack_bytes(&mut header, &record);
        pack(&mut header, &known.placed_by_tag);
        pack(&mut header, &self.shared.is_upgrade.load(Relaxed));
        [header, batch.pack(&self.key_prefix)]
    }

    /// The connection is kept only if Redis answered, so any other failure leads to a new one.
    async fn attempt(&mut self, payload: &[Vec<u8>; 2]) -> Result<Run, Failure> {
        let (mut connection, run) = loop {
            let mut connection = self.connection_to_master().await.map_err(Failure::NotRun)?;
            let is_new = connection.opened_at.elapsed() < NEW_CONNECTION;
            let head = self.unchecked_head.as_deref();
            let run = attempt::run(&mut connection, &self.declared_key, payload, head).await;
            let run = run.inspect_err(|failure| self.renew_id_if_stale(failure))?;
            if run.met_replica() && self.shared.topology.can_change() {
                let deposed = (ErrorKind::Client, "it is no longer the master");
                return Err(Failure::NotRun(deposed.into()));
            } else if !run.met_replica() || is_new {
                break (connection, run);
            }
            // A replica changed nothing. The host's name may lead to the new master by now, as a
            // managed Redis's endpoint does after a failover.
        };
        if run.report.has_checked_head {
            self.unchecked_head = None;
        }
        if run.report.is_writer_damaged {
            self.id = new_id();
        }
        let wait = if self.waits_briefly() { BRIEF_REPLICA_WAIT } else { REPLICA_WAIT };
        let confirmed = run.confirm(&mut connection, self.shared.config.min_replicas, wait).await;
        match &confirmed {
            Err(Failure::Unanswered(_)) => return confirmed,
            Ok(run) if run.report.has_written => self.replicas_missed_at = None,
            _ => {}
        }
        self.connection = Some(connection);
        confirmed
    }

    fn waits_briefly(&self) -> bool {
        self.replicas_missed_at.is_some_and(|at| at.elapsed() < BRIEF_WAITS_LAST)
    }

    /// The newest batch can be taken for an old one only if this writer's key is damaged.
    fn renew_id_if_stale(&mut self, failure: &Failure) {
        if matches!(failure, Failure::NotRun(error) if error.code() == Some("STALE")) {
            self.id = new_id();
        }
    }

    async fn connection_to_master(&mut self) -> RedisResult<Connection> {
        let topology = &self.shared.topology;
        if let Some(mut connection) = self.connection.take()
            && !connection.is_closed()
            && topology.is_master(&connection.address, self.slot)
        {
            return Ok(connection);
        }
        self.master = topology.master_of(self.slot);
        let unserved = || RedisError::from((ErrorKind::Client, "no master serves the partition"));
        let master = self.master.as_ref().ok_or_else(unserved)?;
        // Boxed, since a TLS handshake would make every attempt's future large.
        let mut connection =
            Box::pin(topology.connector.connect(master, &self.shared.config.url.login)).await?;
        let source = self.shared.head_source.read().clone().filter(|_| self.checks_head);
        if let Some(source) = source
            && let Some(head) = source(self.partition).await
        {
            pack(self.unchecked_head.insert(Vec::new()), &head);
        }
        // The wait for the ledger must not make the connection seem too old to be trusted as new.
        connection.opened_at = Instant::now();
        Ok(connection)
    }

    /// The error for a failure that trying again cannot mend.
    fn explain_lasting(&self, failure: &Failure) -> Option<CallError> {
        let is_cluster = self.shared.config.url.is_cluster();
        let advice = match failure {
            Failure::Crashed(cause) if cause.contains("non local key") && !is_cluster => {
                USE_CLUSTER
            }
            Failure::Crashed(cause) => {
                let message = format!("the batch failed in Redis: {cause:.300}");
                return Some(ErrorCode::Internal.because(message));
            }
            Failure::NotRun(error) if error.kind() == ErrorKind::AuthenticationFailed => {
                "refused the user or password: check them in --redis"
            }
            Failure::NotRun(error) => match error.code()? {
                "NOAUTH" => "needs a password: use --redis redis://:PASSWORD@HOST",
                "NOPERM" => &format!("denies this user what it needs: {error}"),
                "STALE" => "had a damaged key for this node's writer: try again",
                "MOVED" if !is_cluster => USE_CLUSTER,
                _ => return None,
            },
            _ => return None,
        };
        Some(ErrorCode::Unavailable.because(format!("{} {advice}", self.server())))
    }

    fn explain(&self, failure: &Failure) -> CallError {
        let needed = self.shared.config.min_replicas;
        ErrorCode::Unavailable.because(match failure {
            Failure::NotRun(error) if matches!(error.code(), Some("ASK" | "MOVED")) => {
                "the partition is moving between Redis masters".to_owned()
            }
            Failure::NotRun(error) | Failure::Unanswered(error) => {
                let advice = match error.code() {
                    Some("CLUSTERDOWN") => {
                        "; if another master is down, set cluster-require-full-coverage no"
                    }
                    _ if self.is_opening() => "; start it, or check --redis",
                    _ => "",
                };
                format!("{} is unavailable: {error}{advice}", self.server())
            }
            Failure::Unconfirmed(_, replicas) => {
                format!("{replicas} of {needed} Redis replicas confirmed the write")
            }
            Failure::Crashed(cause) => cause.clone(),
        })
    }

    /// A URL of sentinels or Cluster seeds would not tell the operator which server failed.
    fn server(&self) -> String {
        match self.master.as_ref().filter(|_| self.shared.topology.can_change()) {
            Some(master) => format!("the Redis master at {master}"),
            None => format!("Redis at {}", self.shared.config.url),
        }
    }
}

fn new_id() -> String {
    hex::encode(rand::random::<[u8; 8]>())
}

#[cfg(test)]
mod tests {
    use ranknode_testbed::{Proxy, Redis};

    use super::*;
    use crate::test_operations::{add, job};
    use crate::{Step, StoreConfig};

    async fn writer_behind_proxy(retry_time: Duration) -> (Redis, Proxy, Writer) {
        let redis = Redis::start();
        let proxy = Proxy::to(&redis.address());
        let shared = Shared::new(StoreConfig::new(proxy.address.parse().unwrap())).await.unwrap();
        let mut writer = Writer::new(Arc::new(shared), 0, retry_time);
        assert_eq!(send(&mut writer, add(0)).await, Ok(0));
        (redis, proxy, writer)
    }

    async fn send(writer: &mut Writer, step: Step<i64>) -> Result<i64, ErrorCode> {
        let (job, receiver) = job(step);
        let batch = Batch::new(vec![job]);
        let outcome = writer.send(&batch, Instant::now()).await;
        batch.deliver(outcome);
        receiver.result().map_err(|error| error.code)
    }

    #[tokio::test]
    async fn a_batch_that_is_sent_again_is_applied_once_and_gets_its_first_results() {
        let (_redis, proxy, mut writer) = writer_behind_proxy(Duration::from_secs(30)).await;
        for (amount, result) in [(5, Ok(5)), (-1, Err(ErrorCode::Conflict)), (1, Ok(6))] {
            proxy.lose_replies_to("test_add", 3);
            assert_eq!(send(&mut writer, add(amount)).await, result);
            assert_eq!(proxy.losses_left(), 0);
        }
    }

    #[tokio::test]
    async fn after_a_batch_has_failed_the_next_gets_one_attempt() {
        let (redis, proxy, mut writer) = writer_behind_proxy(Duration::from_millis(200)).await;
        proxy.lose_replies_to("test_add", usize::MAX);
        assert_eq!(send(&mut writer, add(1)).await, Err(ErrorCode::OutcomeUnknown));
        proxy.lose_replies_to("test_add", 2);
        assert_eq!(send(&mut writer, add(1)).await, Err(ErrorCode::OutcomeUnknown));
        assert_eq!((proxy.losses_left(), redis.run::<i64>("GET counter:a")), (1, 2));
    }

    #[tokio::test]
    async fn a_write_that_never_reached_redis_is_unavailable_and_not_unknown() {
        let (mut redis, _proxy, mut writer) = writer_behind_proxy(Duration::ZERO).await;
        redis.run::<()>("CONFIG SET maxmemory 1");
        assert_eq!(send(&mut writer, add(1)).await, Err(ErrorCode::Unavailable));
        redis.restart();
        writer.connection = None;
        assert_eq!(send(&mut writer, add(1)).await, Ok(1));
    }

    #[tokio::test]
    async fn an_attempt_that_arrives_after_a_later_batch_is_not_run() {
        let (redis, _proxy, mut writer) = writer_behind_proxy(Duration::ZERO).await;
        let late = writer.next_payload(&Batch::new(vec![job(add(100)).0]));
        assert_eq!(send(&mut writer, add(1)).await, Ok(1));
        assert!(matches!(writer.attempt(&late).await, Err(Failure::NotRun(_))));
        assert_eq!(redis.run::<i64>("GET counter:a"), 1);
    }
}
