//! Who is calling: the role, and the state that the calls of one session share.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use ranknode_protocol::types::{Access, Role};
use ranknode_protocol::{CallError, ErrorCode};
use ranknode_store::{CallOutcome, CallerId, Step};

use super::backend::Backend;
use super::declaration::HasToken;
use super::table::TABLE;
use super::tokens::Grant;
use super::turn::Turn;

pub(crate) struct Caller {
    pub backend: Arc<Backend>,
    pub id: CallerId,
    /// `None` for a caller in the node's own process.
    pub(super) address: Option<IpAddr>,
    /// The role that comes with the caller's address.
    address_role: Option<Role>,
    /// The token that the caller gave to `Auth`.
    grant: Mutex<Option<Arc<Grant>>>,
}

impl Caller {
    pub(super) fn new(
        backend: Arc<Backend>,
        address: Option<IpAddr>,
        address_role: Option<Role>,
    ) -> Self {
        Self { backend, id: CallerId::unique(), address, address_role, grant: None.into() }
    }

    /// Queues a prepared step once its rows have a permit, and then lets go of the turn.
    pub(super) async fn queue(&self, step: Step<()>, arrived: Instant, turn: Turn) -> CallOutcome {
        let store = &self.backend.store;
        let permit = match store.try_permit(&step) {
            Some(permit) => permit,
            None => match store.permit(&step).await {
                Ok(permit) => permit,
                Err(error) => return Err(error).into(),
            },
        };
        let outcome = store.enqueue(self.id, step, permit, arrived);
        drop(turn);
        outcome.await
    }

    /// Takes on the role of `token`, for as long as the token has it.
    pub fn authenticate(&self, token: &str) -> Result<Role, CallError> {
        let refused = || ErrorCode::Unauthorized.because("this node does not know that token");
        *self.grant.lock() = Some(self.backend.tokens.find(token).ok_or_else(refused)?);
        self.role().ok_or_else(refused)
    }

    /// Fails if the caller has no role.
    pub fn access(&self) -> Result<Access, CallError> {
        let withdrawn =
            || ErrorCode::Unauthorized.because("this caller's token has been withdrawn");
        let methods = TABLE.entries().iter().map(|entry| &entry.info);
        let allowed = methods
            .filter(|info| info.role.is_none_or(|role| self.require(role, &info.name).is_ok()));
        let (names, has_tokens) =
            (allowed.map(|info| info.name.clone()), !self.backend.tokens.is_empty());
        Ok(Access::new(
            self.role().ok_or_else(withdrawn)?,
            self.token_name(),
            names.collect(),
            has_tokens,
        ))
    }

    pub(super) fn role(&self) -> Option<Role> {
        self.grant.lock().as_ref().and_then(|grant| grant.role()).max(self.address_role)
    }

    /// Counts a call against the rate of the caller's token, or refuses the call.
    pub(super) fn count_call(&self) -> Result<(), CallError> {
        self.grant.lock().as_deref().map_or(Ok(()), Grant::count_call)
    }

    /// Counts further calls, which are made even if they pass that rate. Later calls then wait for longer.
    pub fn count_more_calls(&self, count: u32) {
        self.grant.lock().iter().for_each(|grant| grant.count_more_calls(count));
    }

    /// A token adds to the role of the address, so its `methods` narrow only what it adds.
    pub fn require(&self, needed: Role, method: &str) -> Result<(), CallError> {
        if self.address_role >= Some(needed) {
            return Ok(());
        }
        let grant = self.grant.lock();
        let cause = match grant.as_ref().and_then(|grant| grant.role()).max(self.address_role) {
            Some(role) if role < needed => {
                format!("needs the {needed} role: this caller has {role}")
            }
            Some(_) if grant.as_ref().is_some_and(|grant| grant.covers(method)) => return Ok(()),
            Some(_) => "is not among this token's methods".to_owned(),
            None => format!(
                "needs the {needed} role: give a token, with Auth(token) or over HTTP as Authorization: Bearer"
            ),
        };
        Err(ErrorCode::Unauthorized.because(format!("{method} {cause}")))
    }
}

impl HasToken for Caller {
    fn token_name(&self) -> Option<String> {
        self.grant.lock().as_ref()?.name()
    }
}
