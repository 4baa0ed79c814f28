//! Sends a partition's batches, one at a time and each under its own sequence number.
//!
//! The runner remembers a writer's last number and results, so a batch whose reply was lost can be sent
//! again without being applied again.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use redis::ErrorKind;
use tokio::time::{sleep, timeout_at};

use crate::attempt::{self, Failure, Run};
use crate::batch::{Batch, Outcome};
use crate::connection::Connection;
use crate::link::{Link, Noted};
use crate::partition::Lane;
use crate::payload::Payload;
use crate::shared::Shared;
use crate::wording::{USE_CLUSTER, Wording};
use crate::{Phase, keys};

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

/// How long callers wait for a new Redis to be compared with the ledger, and how often they look whether it is.
const COMPARISON_WAIT: Duration = Duration::from_secs(1);
const COMPARISON_POLL: Duration = Duration::from_millis(10);

/// For this long a batch is sure to be in Redis's key for its writer, which `writer.lua` keeps for an hour.
const REMEMBERED: Duration = Duration::from_secs(3_000);

pub(crate) struct Writer {
    shared: Arc<Shared>,
    partition: u16,
    lane: Lane,
    key_prefix: String,
    declared_key: String,
    /// How long after a call's arrival its batch may still be sent again.
    retry_time: Duration,
    id: String,
    sequence: u64,
    /// The number and the time of the last batch whose writes were acknowledged.
    acknowledged: Option<(u64, Instant)>,
    pub link: Link,
    /// Whether the last batch failed. Until one succeeds each gets a single attempt, so callers hear at once.
    is_down: bool,
    /// When the replicas last failed to confirm a batch in their full time, or `None` if they have confirmed
    /// one since.
    replicas_missed_at: Option<Instant>,
}

impl Writer {
    pub fn new(shared: Arc<Shared>, partition: u16, lane: Lane, retry_time: Duration) -> Self {
        let slot = keys::slot_of(partition);
        let tagged_slot = shared.config.url.is_cluster().then_some(slot);
        let key_prefix = keys::prefix(shared.config.namespace.as_deref(), tagged_slot);
        Self {
            link: Link::new(shared.clone(), slot, &key_prefix),
            shared,
            partition,
            lane,
            declared_key: format!("{key_prefix}{}", keys::ABSENT),
            key_prefix,
            retry_time,
            id: new_id(),
            sequence: 0,
            acknowledged: None,
            is_down: false,
            replicas_missed_at: None,
        }
    }

    /// Sends a batch whose oldest call arrived at `started`, until it succeeds or its time is up.
    pub async fn send(&mut self, batch: &Batch, started: Instant) -> Outcome {
        let (mut payload, retry_until) = (self.next_payload(batch), started + self.retry_time);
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
            let lasting = self.wording().explain_lasting(&failure);
            let is_unconfirmed = matches!(failure, Failure::Unconfirmed(..));
            let is_repeated = self.is_down || is_unconfirmed && self.replicas_missed_at.is_some();
            let pause = pauses.next().unwrap_or_default();
            let is_last = is_repeated || lasting.is_some() || Instant::now() + pause > retry_until;
            outcome.failure = Some(lasting.unwrap_or_else(|| self.wording().explain(&failure)));
            outcome.note(failure);
            if outcome.may_have_run {
                payload.first_server.get_or_insert_with(|| self.link.server.id.clone());
            }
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

    fn next_payload(&mut self, batch: &Batch) -> Payload {
        self.sequence += 1;
        self.payload_of(batch)
    }

    fn payload_of(&self, batch: &Batch) -> Payload {
        Payload {
            writer_id: self.id.clone(),
            sequence: self.sequence,
            contents: batch.pack(&self.key_prefix),
            needs_replicas: batch.needs_replicas(),
            placings: batch.placings(),
            first_server: None,
        }
    }

    async fn run(
        &mut self,
        connection: &mut Connection,
        payload: &Payload,
    ) -> Result<Run, Failure> {
        let header = payload.header(&self.shared, &self.link, self.partition, &self.key_prefix);
        attempt::run(&self.shared, connection, &self.declared_key, &header, &payload.contents).await
    }

    /// The connection is kept only if Redis answered, so any other failure leads to a new one.
    async fn attempt(&mut self, payload: &Payload) -> Result<Run, Failure> {
        let (mut connection, run) = loop {
            let mut connection = self.link.take_connection().await.map_err(Failure::NotRun)?;
            let is_new = connection.opened_at.elapsed() < NEW_CONNECTION;
            if self.lane != Lane::Health && (self.link.is_survey_due() || self.is_first_note_due())
            {
                Box::pin(self.survey(&mut connection)).await.map_err(Failure::before_the_batch)?;
            }
            let run = self.run(&mut connection, payload).await;
            // The newest batch can be taken for an old one only if this writer's key is damaged.
            if matches!(&run, Err(Failure::NotRun(error)) if error.code() == Some("STALE")) {
                self.renew_id();
            }
            let run = run?;
            if run.met_replica() && self.shared.topology.can_change() {
                let deposed = (ErrorKind::Client, "it is no longer the master");
                return Err(Failure::NotRun(deposed.into()));
            } else if !run.met_replica() || is_new {
                break (connection, run);
            }
            // A replica changed nothing. The host's name may lead to the new master by now, as a
            // managed Redis's endpoint does after a failover.
        };
        if run.report.trouble.is_writer_damaged {
            self.renew_id();
        }
        if run.report.trouble.was_emptied {
            self.link.forget_note();
        }
        if !payload.needs_replicas {
            self.link.keep(connection);
            return Ok(run);
        }
        let wait = if self.waits_briefly() { BRIEF_REPLICA_WAIT } else { REPLICA_WAIT };
        let confirmed = run.confirm(&mut connection, self.link.needed_replicas(), wait).await;
        match &confirmed {
            Err(Failure::Unanswered(_)) => return confirmed,
            Ok(run) if run.report.has_written => {
                self.replicas_missed_at = None;
                // While writes are refused, a run writes only so that it can wait, and does not store its number.
                if self.lane == Lane::Calls && run.report.trouble.write_refusal.is_empty() {
                    self.acknowledged = Some((payload.sequence, Instant::now()));
                }
            }
            _ => {}
        }
        self.link.keep(connection);
        confirmed
    }

    fn is_first_note_due(&self) -> bool {
        !self.link.is_noted() && self.link.has_news()
    }

    /// Looks at the server, and stores what is new. Callers then wait a moment for any comparison with the ledger.
    async fn survey(&mut self, connection: &mut Connection) -> Result<(), Failure> {
        self.link.survey(connection).await.map_err(Failure::NotRun)?;
        if self.link.server.is_cluster && !self.shared.config.url.is_cluster() {
            return Err(Failure::NotRun((ErrorKind::InvalidClientConfig, USE_CLUSTER).into()));
        }
        let give_up_at = Instant::now() + COMPARISON_WAIT;
        let mut is_waiting = self.link.has_news();
        while is_waiting {
            let recent = self.acknowledged.filter(|(_, at)| at.elapsed() < REMEMBERED);
            let (batch, answer) =
                Batch::of_one(self.link.news(recent.map_or(0, |(sequence, _)| sequence)));
            let payload = self.payload_of(&batch);
            let run = self.run(connection, &payload).await?;
            batch.deliver(Outcome { run: Some(run), ..Outcome::default() });
            // If Redis takes no writes, the next survey tries again.
            let Ok::<Noted, _>(noted) = answer.await else { break };
            self.link.take_note(&noted);
            self.acknowledged = recent.filter(|_| !noted.has_gone_back);
            let recorder =
                self.shared.recorder.read().clone().filter(|_| noted.phase != Phase::Serving);
            recorder.iter().for_each(|recorder| recorder.compare());
            is_waiting = self.lane == Lane::Calls
                && Instant::now() < give_up_at
                && recorder.is_some_and(|recorder| recorder.why_away(self.partition).is_none());
            if is_waiting {
                sleep(COMPARISON_POLL).await;
            }
        }
        Ok(())
    }

    fn waits_briefly(&self) -> bool {
        self.replicas_missed_at.is_some_and(|at| at.elapsed() < BRIEF_WAITS_LAST)
    }

    fn renew_id(&mut self) {
        (self.id, self.acknowledged) = (new_id(), None);
    }

    fn wording(&self) -> Wording<'_> {
        Wording { shared: &self.shared, link: &self.link, is_opening: self.is_opening() }
    }
}

fn new_id() -> String {
    hex::encode(rand::random::<[u8; 8]>())
}

#[cfg(test)]
mod tests {
    use ranknode_protocol::ErrorCode;
    use ranknode_testbed::{Proxy, Redis};

    use super::*;
    use crate::test_operations::{add, job};
    use crate::{Step, StoreConfig};

    async fn writer_behind_proxy(retry_time: Duration) -> (Redis, Proxy, Writer) {
        let redis = Redis::start();
        let proxy = Proxy::to(&redis.address());
        let shared = Shared::new(StoreConfig::new(proxy.address.parse().unwrap())).await.unwrap();
        let mut writer = Writer::new(Arc::new(shared), 0, Lane::Calls, retry_time);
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
    async fn an_error_that_is_not_one_of_redis_refusals_leaves_the_outcome_unknown() {
        let (redis, proxy, mut writer) = writer_behind_proxy(Duration::ZERO).await;
        proxy.answer_in_place("test_add", "-upstream failure\r\n");
        assert_eq!(send(&mut writer, add(1)).await, Err(ErrorCode::OutcomeUnknown));
        assert_eq!(redis.run::<i64>("GET counter:a"), 1);
    }

    #[tokio::test]
    async fn a_write_that_never_reached_redis_is_unavailable_and_not_unknown() {
        let (mut redis, _proxy, mut writer) = writer_behind_proxy(Duration::ZERO).await;
        redis.run::<()>("CONFIG SET maxmemory 1");
        assert_eq!(send(&mut writer, add(1)).await, Err(ErrorCode::Unavailable));
        redis.restart();
        drop(writer.link.take_connection().await);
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
