//! Starts an async method, and makes a reply of what it returns.

use std::sync::{Arc, LazyLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_protocol::{CallError, ErrorCode, Json, Request};
use ranknode_store::{CallOutcome, Identity};
use serde::Serialize;

use super::call::{Call, CallContext, Terms, Writes};
use super::caller::Caller;
use super::declaration::{Answer, Params};
use super::table::{Entry, TABLE};
use super::turn::Turn;

/// An async method with its parameters, which lacks only its call.
type Body = Box<dyn FnOnce(Call) -> BoxFuture<'static, Answer<Json>>>;

/// What `#[method]` records of an async function, beside its `Method`.
#[allow(missing_docs, reason = "only the macro names these")]
pub struct Handler {
    pub name: &'static str,
    pub start: fn(&mut Params) -> Answer<Body>,
}

inventory::collect!(Handler);

/// By the method's position in the table.
static HANDLERS: LazyLock<Vec<Option<&Handler>>> = LazyLock::new(|| {
    let handler_of = |entry: &Entry| {
        inventory::iter::<Handler>.into_iter().find(|handler| handler.name == entry.method.name)
    };
    TABLE.entries().iter().map(handler_of).collect()
});

/// Makes the body of a method.
pub fn body<T: Serialize, F: Future<Output = Answer<T>> + Send + 'static>(
    method: impl FnOnce(Call) -> F + 'static,
) -> Body {
    Box::new(|call| method(call).map(|answer| Json::of(&answer?)).boxed())
}

/// Reads the parameters, and returns the method's future, which has not been polled.
pub(super) fn start(
    caller: Arc<Caller>,
    entry: &'static Entry,
    request: &Request,
    terms: Terms,
    turn: Turn,
) -> Answer<impl Future<Output = CallOutcome> + Send + Unpin + use<>> {
    let mut params = entry.params_of(request, &*caller)?;
    params.identity = terms.request_id.as_ref().map(|_| Identity::default());
    let body = (HANDLERS[entry.index].expect("the method is async").start)(&mut params)?;
    let identity = params.identity.unwrap_or_default();
    let context =
        Arc::new(CallContext { caller, entry, terms, identity, writes: Default::default() });
    let answer = body(Call { context: context.clone(), turn });
    Ok(answer.map(move |answer| outcome_of(answer, &context.writes.lock())))
}

fn outcome_of(answer: Answer<Json>, writes: &Writes) -> CallOutcome {
    let is_of_a_step = answer.as_ref().is_err_and(|error| Some(error) == writes.failure.as_ref());
    let is_replayed = writes.is_replay && (answer.is_ok() || is_of_a_step);
    let result = answer.map_err(|error| {
        if writes.has_succeeded { after_a_write(error, is_of_a_step) } else { error }
    });
    CallOutcome { result, is_replayed }
}

/// The errorcodes up to 8 tell a caller that nothing has changed, which is not so once a write has succeeded.
///
/// A method's own refusal keeps its code, since that write may have come to nothing, as a sale of 0 units does.
fn after_a_write(error: CallError, is_of_a_step: bool) -> CallError {
    let code = match error.code {
        ErrorCode::Unavailable => ErrorCode::OutcomeUnknown,
        code if code.changed_nothing() && is_of_a_step => ErrorCode::Internal,
        _ => return error,
    };
    code.because(format!(
        "an earlier write of this method has taken effect, and then it failed: {error}"
    ))
}
