//! A subject for this crate's unit tests: counters, and jobs that use them.

use std::time::Instant;

use bytes::Bytes;
use ranknode_protocol::CallError;
use tokio::sync::oneshot;

use crate::job::{Job, Recipient};
use crate::modules::store_lua;
use crate::{Effect, Operation, Step, decode, key_families};

key_families! {
    counter: "counter:", String, ById;
}

pub static ADD: Operation<i64> = Operation::new(store_lua!("test_add"), Effect::Write);
pub static GET: Operation<i64> = Operation::new(store_lua!("test_get"), Effect::Read);

pub fn add(amount: i64) -> Step<i64> {
    ADD.on("counter", &"a".into()).arg("amount", amount)
}

pub fn get(counter: &str) -> Step<i64> {
    GET.on("counter", &counter.into())
}

/// Where a job's result arrives.
pub struct Receiver(oneshot::Receiver<Result<Bytes, CallError>>);

impl Receiver {
    /// The result, which must have been delivered.
    pub fn result(mut self) -> Result<i64, CallError> {
        decode(&self.0.try_recv().unwrap()?)
    }
}

pub fn job(step: Step<i64>) -> (Job, Receiver) {
    let (sender, receiver) = oneshot::channel();
    let (invocation, recipient) = (step.into_invocation(), Recipient::Node(sender));
    (Job { invocation, recipient, arrived: Instant::now() }, Receiver(receiver))
}
