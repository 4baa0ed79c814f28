//! One caller's calls, which start and are answered in the order that they came.
//!
//! A call starts only when the one before it has ended, or has its step in a store queue. The queue then
//! keeps their order in Redis, while many of them are in flight.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use ranknode_protocol::types::Role;
use ranknode_protocol::{CallError, ErrorCode, Reply, Request};
use ranknode_store::CallOutcome;

use super::admin_log;
use super::call::Call;
use super::caller::Caller;
use super::service::Service;
use super::table::{Entry, Running, TABLE};

/// The calls that one caller may have unanswered. Further requests wait in its socket.
const CALLS_IN_FLIGHT: usize = 128;

/// How much of an unknown method's name a reply repeats. The Go original read no more than this.
const REPEATED_NAME_BYTES: usize = 1_024;

/// A pipeline of calls from one caller.
pub struct Session {
    service: Arc<Service>,
    caller: Arc<Caller>,
    calls: VecDeque<Pending>,
    /// Whether the next call must wait, because the newest has neither ended nor queued its step.
    is_held_up: bool,
    is_past_rate: bool,
}

struct Pending {
    func_name: String,
    entry: Option<&'static Entry>,
    arrived: Instant,
    progress: Progress,
}

enum Progress {
    Running(Running),
    Ended(CallOutcome),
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
        Self { service, caller, calls: VecDeque::new(), is_held_up: false, is_past_rate: false }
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
        !self.is_held_up && self.calls.len() < CALLS_IN_FLIGHT
    }

    /// Whether every call has been answered.
    pub fn is_idle(&self) -> bool {
        self.calls.is_empty()
    }

    /// Starts a call. Order is kept only if the session [has room](Self::has_room).
    pub fn submit(&mut self, request: Request, arrived: Instant) {
        let found = TABLE.find(request.func_name());
        let entry = found.as_ref().ok().copied();
        if request.has_object_as_params() && entry.is_none_or(Entry::needs_params) {
            let cause = "bad request: expected a list as params, got {}";
            return self.refuse(ErrorCode::JsonError.because(cause), arrived);
        }
        let progress = match found.and_then(|entry| self.start(entry, &request, arrived)) {
            Ok(running) => Progress::Running(running),
            Err(error) => Progress::Ended(Err(error).into()),
        };
        let mut func_name = request.into_func_name();
        if func_name.len() > REPEATED_NAME_BYTES {
            func_name = func_name[..func_name.floor_char_boundary(REPEATED_NAME_BYTES)].to_owned();
        }
        self.calls.push_back(Pending { func_name, entry, arrived, progress });
        self.caller.newest_is_queued.store(false, Relaxed);
        // `poll_reply` polls it again when it is first in line, so no wake-up is missed.
        self.advance_newest(&mut Context::from_waker(Waker::noop()));
    }

    /// Answers something that was not a request, in its turn.
    pub fn refuse(&mut self, error: CallError, arrived: Instant) {
        let progress = Progress::Ended(Err(error).into());
        self.calls.push_back(Pending { func_name: String::new(), entry: None, arrived, progress });
    }

    /// The next reply, once it is ready. `None` when the session is idle.
    pub fn poll_reply(&mut self, context: &mut Context<'_>, now: Instant) -> Poll<Option<Reply>> {
        if self.is_held_up {
            self.advance_newest(context);
        }
        let Some(first) = self.calls.front_mut() else { return Poll::Ready(None) };
        if !first.progress.advance(context) {
            return Poll::Pending;
        }
        let Some(Pending { func_name, entry, arrived, progress: Progress::Ended(outcome) }) =
            self.calls.pop_front()
        else {
            unreachable!("the first call has just ended");
        };
        self.is_held_up &= !self.calls.is_empty() && !self.caller.newest_is_queued.load(Relaxed);
        let code = outcome.result.as_ref().err().map(|error| error.code);
        self.service.backend.metrics.observe(entry, code, now.saturating_duration_since(arrived));
        let mut reply = Reply::new(func_name, outcome.result);
        reply.replayed = outcome.is_replayed;
        Poll::Ready(Some(reply))
    }

    fn start(
        &mut self,
        entry: &Entry,
        request: &Request,
        arrived: Instant,
    ) -> Result<Running, CallError> {
        let name = entry.method.name;
        if let Some(needed) = entry.method.role {
            self.caller.require(needed, name)?;
            let counted = self.caller.count_call();
            self.is_past_rate = counted.is_err();
            counted?;
        }
        let call = Call::new(self.caller.clone(), name, entry.info.read_only, request, arrived)?;
        let started = entry.invoke(call, request);
        if entry.method.role == Some(Role::Admin) && !entry.info.read_only {
            return Ok(admin_log::record(self.caller.clone(), &entry.info, request, started));
        }
        started
    }

    fn advance_newest(&mut self, context: &mut Context<'_>) {
        self.caller.newest_is_first.store(self.calls.len() == 1, Relaxed);
        let has_ended = self.calls.back_mut().is_none_or(|call| call.progress.advance(context));
        self.is_held_up = !has_ended && !self.caller.newest_is_queued.load(Relaxed);
    }
}

impl Progress {
    /// Returns whether the call has ended.
    fn advance(&mut self, context: &mut Context<'_>) -> bool {
        if let Self::Running(running) = self {
            let Poll::Ready(outcome) = running.as_mut().poll(context) else { return false };
            *self = Self::Ended(outcome);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use prometheus_client::registry::Registry;
    use ranknode_store::{Store, StoreConfig};
    use ranknode_testbed::Redis;

    use super::*;
    use crate::rpc::Tokens;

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
        assert_eq!(
            session
                .calls
                .iter()
                .filter(|call| matches!(call.progress, Progress::Running(_)))
                .count(),
            4
        );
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
