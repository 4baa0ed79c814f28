//! Starts one call: a method of one step goes straight to a store queue, and an async one gets a task.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_protocol::{CallError, ErrorCode, Request};
use ranknode_store::CallOutcome;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::admin_log;
use super::call::Terms;
use super::caller::Caller;
use super::handler;
use super::table::Entry;
use super::turn::{Turn, TurnWatch};

/// How long an async method may take. The built-in ones answer far sooner.
const TIME_LIMIT: Duration = Duration::from_secs(30);

pub(super) struct Started {
    /// The work goes on whether or not this is polled.
    pub outcome: BoxFuture<'static, CallOutcome>,
    /// `None` if the next call can start at once.
    pub turn: Option<TurnWatch>,
}

impl Started {
    pub fn refused(error: CallError) -> Self {
        Self { outcome: async { Err(error).into() }.boxed(), turn: None }
    }
}

/// Starts a call that the caller may make. A panic in the method fails only this call.
pub(super) fn start(
    caller: &Arc<Caller>,
    entry: &'static Entry,
    request: &Request,
    arrived: Instant,
) -> Result<Started, CallError> {
    let terms = Terms::of(request, arrived)?;
    let logged =
        entry.is_logged(request, &**caller).then(|| admin_log::begin(caller, &entry.info, request));
    let started = catch_unwind(AssertUnwindSafe(|| start_method(caller, entry, request, terms)));
    let started = started.unwrap_or_else(|panic| Err(panicked(entry, &*panic)));
    let Some(logged) = logged else { return started };
    let Started { outcome, turn } = started.unwrap_or_else(Started::refused);
    let outcome = async move {
        let outcome = outcome.await;
        logged.end(outcome.result.as_ref().map(Some), outcome.is_replayed).await;
        outcome
    };
    Ok(Started { outcome: outcome.boxed(), turn })
}

fn start_method(
    caller: &Arc<Caller>,
    entry: &'static Entry,
    request: &Request,
    terms: Terms,
) -> Result<Started, CallError> {
    let (store, has_string_ids) = (&caller.backend.store, terms.has_string_ids);
    let (mut started, player_ids);
    if !entry.method.is_async {
        let mut step = entry.plan(request, &**caller)?;
        store.prepare(&mut step)?;
        player_ids = entry.player_ids(Some(&step));
        if terms.requires_change {
            store.require_change(&mut step);
        }
        terms.stamp(entry, &mut step);
        started = match store.try_permit(&step) {
            Some(permit) => Started {
                outcome: store.enqueue(caller.id, step, permit, terms.arrived).boxed(),
                turn: None,
            },
            None => {
                let ((turn, watch), caller) = (Turn::new(), caller.clone());
                spawn(
                    entry,
                    async move { caller.queue(step, terms.arrived, turn).await }.boxed(),
                    watch,
                )
            }
        };
    } else {
        let (turn, watch) = Turn::new();
        player_ids = entry.player_ids(None);
        started = spawn(entry, handler::start(caller.clone(), entry, request, terms, turn)?, watch);
    }
    if let Some(player_ids) = player_ids.filter(|_| has_string_ids) {
        let quote = move |outcome: CallOutcome| CallOutcome {
            result: outcome.result.map(|value| player_ids.quote(value)),
            ..outcome
        };
        started.outcome = started.outcome.map(quote).boxed();
    }
    Ok(started)
}

/// A write gets to its end though its caller has left, and a read does not.
fn spawn(
    entry: &'static Entry,
    mut work: impl Future<Output = CallOutcome> + Send + Unpin + 'static,
    watch: TurnWatch,
) -> Started {
    // Most methods end or queue their step at once, and then the next call need not wait for a task.
    if let Poll::Ready(outcome) = work.poll_unpin(&mut Context::from_waker(Waker::noop())) {
        return Started { outcome: async { outcome }.boxed(), turn: None };
    }
    let task = tokio::spawn(async move {
        let error = match timeout(TIME_LIMIT, AssertUnwindSafe(work).catch_unwind()).await {
            Ok(Ok(outcome)) => return outcome,
            Ok(Err(panic)) => panicked(entry, &*panic),
            Err(_) => cut_short(
                entry,
                &format!("took over {} s, which is the limit", TIME_LIMIT.as_secs()),
            ),
        };
        Err(error).into()
    });
    let ended = move |joined: Result<_, _>| {
        joined.unwrap_or_else(|_| Err(cut_short(entry, "was stopped")).into())
    };
    let outcome = match entry.info.read_only {
        true => AbortOnDropHandle::new(task).map(ended).boxed(),
        false => task.map(ended).boxed(),
    };
    Started { outcome, turn: Some(watch) }
}

fn cut_short(entry: &Entry, cause: &str) -> CallError {
    let code =
        if entry.info.read_only { ErrorCode::Unavailable } else { ErrorCode::OutcomeUnknown };
    code.because(format!("{} {cause}", entry.info.name))
}

/// The panic's message may have what the caller must not see, so only the log gets it.
fn panicked(entry: &Entry, panic: &(dyn Any + Send)) -> CallError {
    let cause = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    tracing::error!(method = entry.method.name, cause, "a method panicked");
    ErrorCode::Internal
        .because(format!("{} panicked: the node's log has the cause", entry.info.name))
}
