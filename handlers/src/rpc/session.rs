//! One caller's calls, which start and are answered in the order that they came.
//!
//! A call starts only when the one before it has let go of its turn, as `turn.rs` describes. A store queue then
//! keeps their order in Redis, while many of them are in flight.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_protocol::types::Role;
use ranknode_protocol::{CallError, ErrorCode, Reply, Request};
use ranknode_store::CallOutcome;

use super::caller::Caller;
use super::dispatch::{self, Started};
use super::service::Service;
use super::table::{Entry, TABLE};
use super::turn::TurnWatch;

/// The calls that one caller may have unanswered. Further requests wait in its socket.
const CALLS_IN_FLIGHT: usize = 128;

/// How much of an unknown method's name a reply repeats. The Go original read no more than this.
const REPEATED_NAME_BYTES: usize = 1_024;

/// A pipeline of calls from one caller.
pub struct Session {
    service: Arc<Service>,
    caller: Arc<Caller>,
    calls: VecDeque<Unanswered>,
    /// It is there while the newest call holds its turn, and resolves when that lets go.
    held_turn: Option<BoxFuture<'static, ()>>,
    is_past_rate: bool,
}

struct Unanswered {
    func_name: String,
    entry: Option<&'static Entry>,
    arrived: Instant,
    outcome: BoxFuture<'static, CallOutcome>,
    /// It is dropped once the call is first in line.
    turn: Option<TurnWatch>,
}

impl Session {
    /// A session for a caller who has `role` before any `Auth`.
    pub fn new(service: Arc<Service>, role: Option<Role>) -> Self {
        Self::open(service, None, role)
    }

    /// The same for a caller at `address`, which the admin log then gives.
    pub fn with_address(service: Arc<Service>, address: IpAddr, role: Option<Role>) -> Self {
        Self::open(service, Some(address.to_canonical()), role)
    }

    fn open(service: Arc<Service>, address: Option<IpAddr>, role: Option<Role>) -> Self {
        let caller = Arc::new(Caller::new(service.backend.clone(), address, role));
        Self { service, caller, calls: VecDeque::new(), held_turn: None, is_past_rate: false }
    }

    /// Whether the last call that counted against the rate of the caller's token was refused for it.
    pub fn is_past_rate(&self) -> bool {
        self.is_past_rate
    }

    /// Whether the caller has any role.
    pub fn is_authorized(&self) -> bool {
        self.caller.role().is_some()
    }

    /// Takes on the role of `token`, as `Auth` does.
    pub fn authenticate(&self, token: &str) -> Result<Role, CallError> {
        self.caller.authenticate(token)
    }

    /// Whether another request may be submitted now.
    pub fn has_room(&self) -> bool {
        self.held_turn.is_none() && self.calls.len() < CALLS_IN_FLIGHT
    }

    /// Whether every call has been answered.
    pub fn is_idle(&self) -> bool {
        self.calls.is_empty()
    }

    /// Starts a call. Order is kept only if the session [has room](Self::has_room).
    pub fn submit(&mut self, request: Request, arrived: Instant) {
        let found = TABLE.find(request.func_name());
        let entry = found.as_ref().ok().copied();
        if request.has_object_as_params()
            && entry.is_none_or(|entry| entry.info.positional_params().count() > 0)
        {
            let cause = "bad request: expected a list as params, got {}";
            return self.refuse(ErrorCode::JsonError.because(cause), arrived);
        }
        let started = found.and_then(|entry| self.start(entry, &request, arrived));
        let mut func_name = request.into_func_name();
        if func_name.len() > REPEATED_NAME_BYTES {
            func_name = func_name[..func_name.floor_char_boundary(REPEATED_NAME_BYTES)].to_owned();
        }
        self.push(func_name, entry, arrived, started.unwrap_or_else(Started::refused));
    }

    /// Answers something that was not a request, in its turn.
    pub fn refuse(&mut self, error: CallError, arrived: Instant) {
        self.push(String::new(), None, arrived, Started::refused(error));
    }

    /// The next reply, once it is ready. `None` when the session is idle.
    pub fn poll_reply(&mut self, context: &mut Context<'_>, now: Instant) -> Poll<Option<Reply>> {
        self.held_turn.take_if(|released| released.poll_unpin(context).is_ready());
        let Some(first) = self.calls.front_mut() else { return Poll::Ready(None) };
        first.turn = None;
        let outcome = ready!(first.outcome.poll_unpin(context));
        let Unanswered { func_name, entry, arrived, .. } =
            self.calls.pop_front().expect("it is first");
        // A method may have stored its `Call` somewhere, which must not hold up the caller for ever.
        self.held_turn.take_if(|_| self.calls.is_empty());
        let code = outcome.result.as_ref().err().map(|error| error.code);
        self.service.backend.metrics.observe(entry, code, now.saturating_duration_since(arrived));
        let mut reply = Reply::new(func_name, outcome.result);
        reply.replayed = outcome.is_replayed;
        Poll::Ready(Some(reply))
    }

    fn start(
        &mut self,
        entry: &'static Entry,
        request: &Request,
        arrived: Instant,
    ) -> Result<Started, CallError> {
        if let Some(needed) = entry.method.role {
            self.caller.require(needed, entry.method.name)?;
            let counted = self.caller.count_call();
            self.is_past_rate = counted.is_err();
            counted?;
        }
        dispatch::start(&self.caller, entry, request, arrived)
    }

    fn push(
        &mut self,
        func_name: String,
        entry: Option<&'static Entry>,
        arrived: Instant,
        started: Started,
    ) {
        let Started { outcome, turn } = started;
        if let Some(release) = turn.as_ref().and_then(TurnWatch::release) {
            self.held_turn = Some(release.boxed());
        }
        self.calls.push_back(Unanswered { func_name, entry, arrived, outcome, turn });
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use prometheus_client::registry::Registry;
    use ranknode_store::{Store, StoreConfig};
    use ranknode_testbed::Redis;

    use super::*;
    use crate::rpc::tokens::Tokens;

    async fn session_as(role: Option<Role>) -> (Redis, Session) {
        let redis = Redis::start();
        let store = Store::open(StoreConfig::new(redis.url().parse().unwrap())).await.unwrap();
        let service =
            Service::start(store, None, Tokens::default(), &mut Registry::default()).await;
        (redis, Session::new(service.unwrap(), role))
    }

    fn submit(session: &mut Session, request: Request) {
        assert!(session.has_room());
        session.submit(request, Instant::now());
    }

    /// Waits for every reply, and returns each as its JSON or its code.
    async fn replies(session: &mut Session) -> Vec<String> {
        let mut texts = Vec::new();
        while let Some(reply) = poll_fn(|context| session.poll_reply(context, Instant::now())).await
        {
            texts.push(match reply.outcome {
                Ok(json) => String::from_utf8_lossy(json.as_bytes()).into_owned(),
                Err(error) => format!("{:?}", error.code),
            });
        }
        texts
    }

    #[tokio::test]
    async fn replies_keep_their_order_though_some_calls_never_reach_redis() {
        let (_redis, mut session) = session_as(Some(Role::Read)).await;
        submit(&mut session, Request::new("GetPlayer").param(1));
        submit(&mut session, Request::new("Ping"));
        session.refuse(ErrorCode::JsonError.because("junk"), Instant::now());
        submit(&mut session, Request::new("Nope"));
        assert_eq!(
            replies(&mut session).await,
            ["null", r#""pong""#, "JsonError", "MethodNotFound"]
        );
        assert!(session.is_idle());
    }

    #[tokio::test]
    async fn a_session_has_room_for_only_so_many_calls() {
        let (_redis, mut session) = session_as(Some(Role::Read)).await;
        (0..CALLS_IN_FLIGHT).for_each(|_| submit(&mut session, Request::new("GetPlayer").param(1)));
        assert!(!session.has_room());
        assert_eq!(replies(&mut session).await.len(), CALLS_IN_FLIGHT);
        assert!(session.has_room());
    }

    #[tokio::test]
    async fn a_call_that_is_in_no_queue_holds_up_the_next_until_it_ends() {
        let (_redis, mut session) = session_as(Some(Role::Read)).await;
        submit(&mut session, Request::new("GetPlayer").param(1));
        submit(&mut session, Request::new("Status"));
        assert!(!session.has_room());
        assert_eq!(replies(&mut session).await.len(), 2);
        assert!(session.has_room());
    }

    #[tokio::test]
    async fn a_read_that_waits_holds_up_no_later_call() {
        let (_redis, mut session) = session_as(Some(Role::Admin)).await;
        let options = serde_json::json!({ "wait_ms": 5_000 });
        for _ in 0..2 {
            submit(&mut session, Request::new("GetPlayer").param(1));
            submit(&mut session, Request::new("ReadEvents").param(()).param(1).param(&options));
        }
        assert!(session.has_room());
        assert_eq!(replies(&mut session).await, ["null", "Conflict", "null", "Conflict"]);
    }

    #[tokio::test]
    async fn a_token_gives_its_role_from_the_next_call_until_it_is_withdrawn() {
        let (_redis, mut session) = session_as(None).await;
        session.service.tokens().load("read 0123456789abcdef").unwrap();
        submit(&mut session, Request::new("Ping"));
        submit(&mut session, Request::new("Auth").param("0123456789abcdef"));
        submit(&mut session, Request::new("Ping"));
        submit(&mut session, Request::new("DeletePlayer").param(1));
        assert_eq!(
            replies(&mut session).await,
            ["Unauthorized", r#""read""#, r#""pong""#, "Unauthorized"]
        );
        session.service.tokens().load("").unwrap();
        assert!(!session.is_authorized());
    }
}
