//! Sends calls, and sends them again until each has an answer or the deadline has passed.
//!
//! Every attempt of a write carries the same request id, so the write takes effect at most once. A
//! write that fails is reported as `Error::Unknown` if any of its attempts may have taken effect.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use bytes::BytesMut;
use ranknode_protocol::params::Name;
use ranknode_protocol::{
    AtomicCalls, CallError, CallList, ErrorCode, Json, NumberedId, Request, TypedCall, limits,
};
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};

use crate::connection::{Batch, Delivery};
use crate::pool::Pool;
use crate::{Error, Stream};

/// How long past the deadline the nodes remember a request id that the client generated. It covers
/// an attempt that is delayed on its way.
const REMEMBERED_AFTER_DEADLINE: Duration = Duration::from_secs(40);

/// How long a node may keep a call before Redis runs it.
const LONGEST_DELAY: Duration = Duration::from_secs(8);

/// The pauses between the attempts of a call. Jitter lengthens each by up to its own length, so the
/// first is 2 to 4 ms and the longest is 250 to 500 ms.
const RETRY_BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(2))
    .with_max_delay(Duration::from_millis(250))
    .with_jitter()
    .without_max_times();

/// A connection to each known node. Clones share them, and concurrent calls are pipelined on them.
///
/// It works in the process that made it, for as long as the Tokio runtime on which it was made runs.
#[derive(Clone)]
pub struct Client {
    pool: Arc<Pool>,
    deadline: Duration,
    /// The caller's own request id, and how long it is to be remembered.
    request_id: Option<(Name, Duration)>,
}

/// The state of one request across all its attempts.
struct Call {
    request: Request,
    /// The request id, if the call is a write.
    request_id: Option<Name>,
    /// Whether the call is a write that has no request id yet. It takes one from the first connection
    /// that sends it.
    needs_id: bool,
    /// Whether an attempt may have taken effect without the client learning its result.
    may_have_applied: bool,
    /// The call's final outcome, or the outcome of its latest attempt if it has not ended.
    outcome: Result<Json, Error>,
    /// The last cause that a node gave for not serving it.
    node_failure: Option<String>,
    has_ended: bool,
    is_replayed: bool,
}

/// What came of a call.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Its value, or why there is none.
    pub result: Result<Json, Error>,
    /// Whether that is the reply to an earlier attempt or call with the same request id.
    pub replayed: bool,
}

impl Client {
    pub(crate) fn new(pool: Pool, deadline: Duration) -> Self {
        Self { pool: Arc::new(pool), deadline, request_id: None }
    }

    /// A client whose writes carry this id, which the nodes remember for `remembered_for`, a day at most.
    ///
    /// A write with the same id, method and ids then takes effect once, even from another process. So
    /// one match's id can reward each of its players once.
    #[must_use]
    pub fn with_request_id(&self, request_id: impl Into<Name>, remembered_for: Duration) -> Self {
        Self { request_id: Some((request_id.into(), remembered_for)), ..self.clone() }
    }

    /// The addresses of the nodes that are connected now.
    pub fn nodes(&self) -> Vec<String> {
        self.pool.connected_addresses()
    }

    /// Opens a separate connection to a node, with this client's TLS and token, for speaking the
    /// protocol by hand.
    pub async fn open_stream(&self, address: &str) -> Result<Box<dyn Stream>, Error> {
        self.pool.dialer().dial(address).await
    }

    /// Makes any call, and returns its value.
    pub async fn call(&self, request: Request) -> Result<Json, Error> {
        self.pipeline([request]).await.remove(0)
    }

    /// Makes a call from [`calls`](crate::calls), or from the file that your own node has generated.
    pub async fn run<T: DeserializeOwned>(&self, call: TypedCall<T>) -> Result<T, Error> {
        self.call_as(call.into()).await
    }

    /// Makes a tuple or a `Vec` of 1 to 100 such calls in order, all or none, and returns their values.
    ///
    /// ```no_run
    /// # async fn example(client: ranknode_client::Client) -> Result<(), ranknode_client::Error> {
    /// use ranknode_client::calls;
    ///
    /// let gift = calls::reserve("daily-gift", 1, Default::default());
    /// let (units, gain) = client.atomic((gift, calls::gain_exp(4, 50))).await?;
    /// # Ok(())
    /// # }
    /// ```
    pub async fn atomic<L>(&self, calls: L) -> Result<L::Values, Error>
    where
        L: CallList<Request, Values: DeserializeOwned>,
    {
        self.call_as(AtomicCalls::from_iter(calls.into_items()).into_request()).await
    }

    /// Makes a call whose value is a `T`.
    pub(crate) async fn call_as<T: DeserializeOwned>(&self, request: Request) -> Result<T, Error> {
        self.call(request).await?.parse().map_err(|error| Error::BadReply(error.to_string()))
    }

    /// Sends calls together to one node, and returns their outcomes. They share one deadline.
    ///
    /// They take effect in order, except that one which has to be retried may follow later ones.
    pub async fn pipeline(
        &self,
        requests: impl IntoIterator<Item = Request>,
    ) -> Vec<Result<Json, Error>> {
        self.pipeline_outcomes(requests).await.into_iter().map(|outcome| outcome.result).collect()
    }

    /// Like [`pipeline`](Self::pipeline), but also tells which replies were stored for their request ids.
    pub async fn pipeline_outcomes(
        &self,
        requests: impl IntoIterator<Item = Request>,
    ) -> Vec<Outcome> {
        let mut calls: Vec<_> = requests.into_iter().map(|request| self.prepare(request)).collect();
        let started = Instant::now();
        let attempts = async {
            let (mut turn, mut pauses) = (self.pool.next_turn(), RETRY_BACKOFF.build());
            while !self.attempt(&mut calls, turn).await
                && let Some(pause) = pauses.next()
            {
                sleep(pause).await;
                calls.iter_mut().for_each(|call| call.end_if_forgotten(started.elapsed()));
                turn = turn.wrapping_add(1);
            }
        };
        let _ = timeout(self.deadline, attempts).await;
        calls
            .into_iter()
            .map(|call| Outcome { replayed: call.is_replayed, result: call.into_result() })
            .collect()
    }

    fn prepare(&self, mut request: Request) -> Call {
        // A request whose id is invalid is sent unchanged, so that the node refuses it.
        let given = request.request_id();
        let mut request_id = given.clone().ok().flatten();
        let mut needs_id = false;
        if request.is_read_only() {
            request_id = None;
        } else if given == Ok(None) {
            let ttl = if let Some((id, ttl)) = &self.request_id {
                request = request.with_request_id(request_id.insert(id.clone()).clone());
                *ttl
            } else {
                needs_id = true;
                let longest = Duration::from_secs(limits::REQUEST_TTL_SECONDS as u64);
                self.deadline.saturating_add(REMEMBERED_AFTER_DEADLINE).min(longest)
            };
            let seconds = ttl.as_secs_f64().ceil() as i64;
            if request.given_request_ttl().is_ok_and(|given| given < Some(seconds)) {
                request = request.with_request_ttl(seconds);
            }
        }
        Call {
            request,
            request_id,
            needs_id,
            may_have_applied: false,
            outcome: Err(Error::Unavailable(String::new())),
            node_failure: None,
            has_ended: false,
            is_replayed: false,
        }
    }

    /// Sends the unfinished calls to one node. Returns whether there is nothing left to retry.
    async fn attempt(&self, calls: &mut [Call], turn: usize) -> bool {
        let mut open: Vec<_> = calls.iter_mut().filter(|call| !call.has_ended).collect();
        let connection = self.pool.connection(turn);
        let permit = match &connection {
            Ok(handle) => match handle.queue.reserve().await {
                Ok(permit) => Ok((permit, &handle.next_id)),
                Err(_) => Err(connection_lost()),
            },
            Err(error) => Err(error.clone()),
        };
        let (permit, next_id) = match permit {
            Ok(reserved) => reserved,
            Err(error) => {
                open.iter_mut().for_each(|call| call.outcome = Err(error.clone()));
                return open.is_empty() || !matches!(error, Error::Unavailable(_));
            }
        };

        let (waiters, deliveries): (Vec<_>, Vec<_>) =
            open.iter().map(|_| oneshot::channel()).unzip();
        // The deadline can cancel this attempt at any await, so each call is marked as possibly
        // applied before it is sent. Its reply then corrects the mark.
        let earlier_attempts: Vec<_> = open
            .iter_mut()
            .map(|call| std::mem::replace(&mut call.may_have_applied, true))
            .collect();
        {
            let (mut requests, mut next_id) = (BytesMut::new(), next_id.lock());
            open.iter_mut().for_each(|call| call.write_to(&mut requests, &mut next_id));
            permit.send(Batch { requests: requests.freeze(), waiters });
        }
        for ((call, delivery), earlier_may_have_applied) in
            open.iter_mut().zip(deliveries).zip(earlier_attempts)
        {
            match delivery.await {
                Ok(Delivery::Answered(reply)) => {
                    call.is_replayed = reply.replayed;
                    call.record_reply(reply.outcome, earlier_may_have_applied);
                }
                Ok(Delivery::NotSent) => {
                    (call.may_have_applied, call.outcome) =
                        (earlier_may_have_applied, Err(connection_lost()));
                }
                Err(_) => call.outcome = Err(connection_lost()),
            }
        }
        open.iter().all(|call| call.has_ended)
    }
}

impl Call {
    fn write_to(&mut self, out: &mut BytesMut, next_id: &mut NumberedId) {
        if std::mem::take(&mut self.needs_id) {
            let id = self.request_id.insert(next_id.to_string().into()).clone();
            self.request =
                std::mem::replace(&mut self.request, Request::new("")).with_request_id(id);
            next_id.number += 1;
        }
        self.request.write_to(out);
    }

    /// Ends a write whose request id could expire before a retry runs, since that retry would run as a
    /// new call.
    fn end_if_forgotten(&mut self, elapsed: Duration) {
        let ttl = Duration::from_secs(self.request.request_ttl().unwrap_or_default() as u64);
        self.has_ended |=
            self.may_have_applied && self.request_id.is_some() && elapsed + LONGEST_DELAY > ttl;
    }

    fn record_reply(&mut self, outcome: Result<Json, CallError>, earlier_may_have_applied: bool) {
        use ErrorCode::*;

        let code = outcome.as_ref().err().map(|error| error.code);
        self.has_ended = !matches!(code, Some(Unavailable | OutcomeUnknown));
        self.may_have_applied = match code {
            Some(OutcomeUnknown | Internal) => true,
            // A node gives these errors before it looks up the request id, so they do not tell
            // whether an earlier attempt took effect.
            Some(Unavailable | Unauthorized | MethodNotFound) => earlier_may_have_applied,
            _ => false,
        };
        self.outcome = outcome.map_err(|error| match self.has_ended {
            true => Error::Refused(error),
            false => Error::Unavailable(self.node_failure.insert(error.message).clone()),
        });
    }

    fn into_result(self) -> Result<Json, Error> {
        let error = match self.outcome {
            Ok(value) => return Ok(value),
            Err(Error::Unavailable(cause)) if cause.is_empty() => {
                Error::Unavailable("no reply came before the deadline".to_owned())
            }
            Err(Error::Unavailable(cause))
                if let Some(earlier) =
                    self.node_failure.as_ref().filter(|earlier| **earlier != cause) =>
            {
                Error::Unavailable(format!("{cause}; before that: {earlier}"))
            }
            Err(error) => error,
        };
        Err(match self.request_id {
            Some(request_id) if self.may_have_applied => {
                Error::Unknown { request_id, cause: error.to_string() }
            }
            _ => error,
        })
    }
}

fn connection_lost() -> Error {
    Error::Unavailable("the connection to the node was lost".to_owned())
}
