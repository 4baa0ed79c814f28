//! How an async method runs steps and other methods.

use futures_util::future::try_join_all;
use ranknode_protocol::params::Name;
use ranknode_protocol::{
    AtomicCalls, CallError, CallList, ErrorCode, Json, Request, Typed, TypedCall,
};
use ranknode_store::{AtomicSteps, CallOutcome, Effect, Step};
use serde::de::DeserializeOwned;

use super::call::{Call, CallContext, Terms};
use super::declaration::Answer;
use super::handler;
use super::table::{Entry, TABLE};

/// What a method can run: a call of a built-in method, or a step of its own Lua.
#[doc(hidden)]
pub enum Work {
    Request(Request),
    Step(Step<()>),
}

impl<T> From<TypedCall<T>> for Work {
    fn from(call: TypedCall<T>) -> Self {
        Self::Request(call.into())
    }
}

impl<T> From<Step<T>> for Work {
    fn from(step: Step<T>) -> Self {
        Self::Step(step.untyped())
    }
}

impl Call {
    /// Runs a built-in method from `ranknode::calls`, or a [`Step`] of your own Lua, and returns its value.
    ///
    /// The caller needs no role for it. If the call has a request id, a retry gets the value of the first try
    /// and writes nothing, even if the method now gives other arguments.
    pub async fn run<W>(self, work: W) -> Answer<W::Value>
    where
        W: Typed<Value: DeserializeOwned> + Into<Work>,
    {
        parse(self.run_work(work.into()).await?)
    }

    /// Runs a tuple or a `Vec` of such things in order, all or none, as the method `Atomic` does.
    ///
    /// A write that comes to nothing, such as a sale of a good that is sold out, fails with errorcode 5.
    pub async fn atomic<L>(self, list: L) -> Answer<L::Values>
    where
        L: CallList<Work, Values: DeserializeOwned>,
    {
        let step = self.join(list.into_items());
        parse(self.run_by_params(step).await?)
    }

    /// Runs a step whose own ids and arguments say what a retry is, as that of a method of one step does.
    pub(crate) async fn run_by_ids<T: DeserializeOwned>(self, step: Step<T>) -> Answer<T> {
        let mut step = self.prepared(step.untyped());
        if let (Ok(step), true) = (&mut step, self.requires_change()) {
            self.store().require_change(step);
        }
        parse(self.queue(step).await?)
    }

    /// Runs several reads at once, for a method that joins their results.
    pub(crate) async fn read_all<T: DeserializeOwned>(
        &self,
        steps: impl Iterator<Item = Step<T>>,
    ) -> Answer<Vec<T>> {
        try_join_all(steps.map(|step| self.store().ask_for(self.caller().id, step))).await
    }

    async fn run_work(self, work: Work) -> Answer<Json> {
        let step = match work {
            Work::Step(step) => Ok(step),
            Work::Request(request) => match TABLE.find(request.func_name())? {
                entry if !entry.method.is_async => entry.plan(&request, &**self.caller()),
                entry => return self.run_async_method(entry, request).await,
            },
        };
        self.run_by_params(step).await
    }

    fn prepared(&self, mut step: Step<()>) -> Answer<Step<()>> {
        self.store().prepare(&mut step).map(|()| step)
    }

    fn join(&self, list: Vec<Work>) -> Answer<Step<()>> {
        AtomicCalls::require_count(list.len())?;
        let mut steps = AtomicSteps::new(self.store().layout());
        for (place, work) in (1..).zip(list) {
            let added = match work {
                Work::Step(step) => steps.add(step.name(), step),
                Work::Request(request) => TABLE.find(request.func_name()).and_then(|entry| {
                    steps.add(entry.method.name, entry.plan(&request, &**self.caller())?)
                }),
            };
            added.map_err(|error| error.within_call(place))?;
        }
        Ok(steps.into_step())
    }

    /// A method may work its arguments out from the time, from chance or from what it has read, and so give
    /// others in a retry. The request id therefore goes by the method's parameters, and the number of the write.
    async fn run_by_params(self, step: Answer<Step<()>>) -> Answer<Json> {
        let step = step.and_then(|step| self.prepared(step)).map(|step| {
            if step.effect() == Effect::Read || self.request_id().is_none() {
                return step;
            }
            let mut identity = self.context.identity.clone();
            identity.add(&self.context.next_write(), true);
            self.store().identify(step, identity)
        });
        self.queue(step).await
    }

    async fn queue(self, step: Answer<Step<()>>) -> Answer<Json> {
        let Self { context, turn } = self;
        let step = step.and_then(|step| context.entry.require_allowed(&step).map(|()| step));
        let is_write = step.as_ref().is_ok_and(|step| step.effect() != Effect::Read);
        let outcome = match step {
            Ok(mut step) => {
                context.terms.stamp(context.entry, &mut step);
                context.caller.queue(step, context.terms.arrived, turn).await
            }
            Err(error) => Err(error).into(),
        };
        context.note(is_write, outcome)
    }

    async fn run_async_method(self, entry: &'static Entry, request: Request) -> Answer<Json> {
        let Self { context, turn } = self;
        let is_write = !entry.info.read_only;
        context.entry.require_may_write(is_write)?;
        let outer = context.terms.request_id.as_ref().filter(|_| is_write);
        let request_id = outer.map(|(request_id, ttl)| {
            let (method, digest) = (context.entry.method.name, context.identity.digest_of_ids());
            (Name::from(format!("{method} {digest} {} {request_id}", context.next_write())), *ttl)
        });
        let terms =
            Terms { request_id, has_string_ids: false, requires_change: false, ..context.terms };
        let outcome = match handler::start(context.caller.clone(), entry, &request, terms, turn) {
            Ok(running) => running.await,
            Err(error) => Err(error).into(),
        };
        context.note(is_write, outcome)
    }
}

impl CallContext {
    fn next_write(&self) -> u32 {
        let mut writes = self.writes.lock();
        writes.started += 1;
        writes.started
    }

    fn note(
        &self,
        is_write: bool,
        CallOutcome { result, is_replayed }: CallOutcome,
    ) -> Answer<Json> {
        let mut writes = self.writes.lock();
        writes.failure = result.as_ref().err().cloned();
        if is_write {
            writes.has_succeeded |= result.is_ok();
            writes.is_replay = is_replayed;
        }
        result
    }
}

fn parse<T: DeserializeOwned>(value: Json) -> Result<T, CallError> {
    value.parse().map_err(|error| {
        ErrorCode::Internal.because(format!("a step gave a value of another type: {error}"))
    })
}
