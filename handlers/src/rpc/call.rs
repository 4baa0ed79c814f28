//! What an async method is given.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use ranknode_protocol::params::Name;
use ranknode_protocol::{CallError, Request};
use ranknode_store::{Identity, Step, Store};

use super::backend::Backend;
use super::caller::Caller;
use super::declaration::HasToken;
use super::table::Entry;
use super::turn::Turn;

/// One call of an async method, with which the method [runs](Self::run) built-in methods and Lua.
///
/// It is also the call's place in line. The next call on the same connection starts once this value and all its
/// clones are gone. `run` and `atomic` take it, and let it go as soon as their work is queued for Redis. So a
/// method that runs several things uses `call.clone().run(…)` for all but the last, and one that waits for
/// something else for long can `drop(call)` first.
#[derive(Clone)]
pub struct Call {
    pub(super) context: Arc<CallContext>,
    pub(super) turn: Turn,
}

/// The part of a call that lasts until its reply.
pub(super) struct CallContext {
    pub caller: Arc<Caller>,
    pub entry: &'static Entry,
    pub terms: Terms,
    /// The method's parameters, by which its request id goes. It is empty if there is no such id.
    pub identity: Identity,
    pub writes: Mutex<Writes>,
}

/// What a request says beside its method and its parameters.
pub(super) struct Terms {
    /// The request id, with the seconds that it is to be remembered.
    pub request_id: Option<(Name, i64)>,
    pub has_string_ids: bool,
    pub requires_change: bool,
    pub arrived: Instant,
}

/// What has come of the steps that a call has run.
#[derive(Default)]
pub(super) struct Writes {
    pub started: u32,
    pub has_succeeded: bool,
    /// Whether the outcome of the last was stored for the request id.
    pub is_replay: bool,
    /// The failure of the last step, a read or a write.
    pub failure: Option<CallError>,
}

impl Terms {
    pub fn of(request: &Request, arrived: Instant) -> Result<Self, CallError> {
        let ttl = request.request_ttl()?;
        let request_id = request.request_id()?.map(|id| (id, ttl));
        let (has_string_ids, requires_change) =
            (request.has_string_ids(), request.requires_change());
        Ok(Self { request_id, has_string_ids, requires_change, arrived })
    }

    /// Makes a prepared step take effect once for the request id.
    pub fn stamp(&self, entry: &Entry, step: &mut Step<()>) {
        if let Some((request_id, ttl)) = &self.request_id {
            step.set_request_id(entry.method.name, request_id, *ttl);
        }
    }
}

impl Call {
    /// The name of the caller's token, if it gave one that has a name.
    pub fn token_name(&self) -> Option<String> {
        self.caller().token_name()
    }

    /// The request id, if the caller gave one. A retry has the same.
    pub fn request_id(&self) -> Option<&Name> {
        self.context.terms.request_id.as_ref().map(|(request_id, _)| request_id)
    }

    pub(crate) fn caller(&self) -> &Arc<Caller> {
        &self.context.caller
    }

    pub(crate) fn backend(&self) -> &Arc<Backend> {
        &self.caller().backend
    }

    pub(crate) fn store(&self) -> &Store {
        &self.backend().store
    }

    /// Whether the reply is to have the ids of players as text.
    pub(crate) fn has_string_ids(&self) -> bool {
        self.context.terms.has_string_ids
    }

    /// Whether a write that would change nothing is to be refused.
    pub(crate) fn requires_change(&self) -> bool {
        self.context.terms.requires_change
    }

    /// When its request was read.
    pub(crate) fn arrived(&self) -> Instant {
        self.context.terms.arrived
    }

    /// Whether the outcome of its last write was one that was stored for the request id.
    pub(crate) fn is_replay(&self) -> bool {
        self.context.writes.lock().is_replay
    }

    /// A function that tells the same, and does not hold the call's turn.
    pub(crate) fn watch_replay(&self) -> impl Fn() -> bool + use<> {
        let context = self.context.clone();
        move || context.writes.lock().is_replay
    }

    /// Resolves once the caller's earlier calls have been answered, for a method that does not queue behind
    /// them. It outlives the call.
    pub(crate) fn earlier_calls(&self) -> impl Future<Output = ()> + use<> {
        self.turn.earlier_calls()
    }
}
