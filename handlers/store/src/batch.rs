//! Packs jobs into one run of the library, and hands each its result.
//!
//! A write is told errorcode 8, "nothing changed", only if no attempt to send its batch can have run.

use std::collections::HashMap;
use std::ptr;
use std::sync::LazyLock;
use std::time::Instant;

use ranknode_protocol::{CallError, ErrorCode, Json};
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::attempt::{Failure, Run};
use crate::commands::Commands;
use crate::invocation::Invocation;
use crate::job::{CallOutcome, Job, Recipient, Reply};
use crate::modules::LIBRARY;
use crate::operation::{Definition, Effect, Render, decode};
use crate::packing::{pack, pack_bytes, pack_list_length, take_value};
use crate::request_key::{Span, fingerprint_of};
use crate::{Placing, Step};

/// The commands that keep request ids. Redis's check of a command takes time, so only a batch with ids has these.
static ID_COMMANDS: LazyLock<Commands> =
    LazyLock::new(|| LIBRARY.commands_reachable_from("store.request_log"));

pub(crate) struct Batch {
    jobs: Vec<Job>,
    /// For each job, which of the run's calls answers it. Equal reads share one.
    calls: Vec<usize>,
    call_count: usize,
}

/// What came of sending a batch.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The runner's reply, if any attempt got one.
    pub run: Option<Run>,
    /// Why there is no reply, or why its writes cannot be acknowledged.
    pub failure: Option<CallError>,
    /// An attempt that gave no usable reply may have run, or may still.
    pub may_have_run: bool,
    /// The last attempt failed because Redis did not answer in time.
    pub is_silent: bool,
}

/// What is left to do once a batch's results are known.
#[derive(Default)]
pub(crate) struct Delivered {
    /// The cause of the last internal error among the jobs, for the log.
    pub internal_failure: Option<String>,
    /// The replies that must wait until the ledger has the journal entry with this name.
    pub withheld: Option<(String, Vec<Reply>)>,
}

impl Outcome {
    /// Records a failed attempt.
    pub fn note(&mut self, failure: Failure) {
        self.may_have_run |= !matches!(failure, Failure::NotRun(_) | Failure::NotLoaded(_));
        self.is_silent = false;
        match failure {
            Failure::NotRun(error) | Failure::Unanswered(error) => {
                self.is_silent = error.is_timeout();
            }
            Failure::Unconfirmed(run, _) => self.run = Some(run),
            Failure::NotLoaded(_) | Failure::Crashed(_) => {}
        }
    }
}

impl Batch {
    pub fn new(jobs: Vec<Job>) -> Self {
        let mut reads = HashMap::new();
        let mut call_count = 0;
        let call_of = |Job { invocation, .. }: &Job| {
            let mut call = call_count;
            if invocation.definition.effect != Effect::Read {
                reads.clear();
            } else if jobs.len() > 1 {
                let read = (ptr::from_ref(invocation.definition), invocation.arguments.clone());
                call = *reads.entry(read).or_insert(call);
            }
            call_count += usize::from(call == call_count);
            call
        };
        let calls = jobs.iter().map(call_of).collect();
        Self { jobs, calls, call_count }
    }

    /// A batch of one of the node's own steps, and that step's result once the batch is delivered.
    pub fn of_one<T: DeserializeOwned>(
        step: Step<T>,
    ) -> (Self, impl Future<Output = Result<T, CallError>> + use<T>) {
        let (recipient, result) = Recipient::node();
        let job = Job { invocation: step.into_invocation(), recipient, arrived: Instant::now() };
        (Self::new(vec![job]), result)
    }

    /// Whether any job's result must wait for the replicas.
    pub fn needs_replicas(&self) -> bool {
        self.jobs.iter().any(|job| job.invocation.needs_replicas)
    }

    /// Each rule by which any job was placed.
    pub fn placings(&self) -> Vec<Placing> {
        let was_used =
            |rule: &Placing| self.jobs.iter().any(|job| job.invocation.placed_by == Some(*rule));
        [Placing::ByTag, Placing::WholeId].into_iter().filter(was_used).collect()
    }

    /// When the oldest job arrived. `None` if there is none.
    pub fn started(&self) -> Option<Instant> {
        self.jobs.iter().map(|job| job.arrived).min()
    }

    /// The number of jobs that callers are waiting for.
    pub fn callers(&self) -> usize {
        self.jobs.iter().filter(|job| matches!(job.recipient, Recipient::Caller { .. })).count()
    }

    /// Makes the contents that `batch.lua` unpacks, for a partition whose keys start with `prefix`.
    pub fn pack(&self, prefix: &str) -> Vec<u8> {
        const OPERATION_VALUES: usize = 3;

        let mut operations: Vec<(&Definition, u8)> = Vec::new();
        let mut calls = Vec::with_capacity(self.call_count * 24);
        let (mut requests, mut spans, mut commands) = (Vec::new(), Vec::new(), Commands::default());
        for (number, invocation) in (1_u32..).zip(self.distinct_invocations()) {
            let known =
                operations.iter().position(|(known, _)| ptr::eq(*known, invocation.definition));
            let position = known.unwrap_or_else(|| {
                operations.push((invocation.definition, invocation.arity));
                commands = commands.union(invocation.definition.linkage().1);
                operations.len() - 1
            });
            if let Some(parts) = &invocation.parts {
                commands = commands.union(parts.commands());
            }
            pack(&mut calls, &(OPERATION_VALUES * position + 1));
            calls.extend_from_slice(&invocation.arguments);
            let Some(request) = &invocation.request_key else { continue };
            if let Some(numbered) = request.numbered {
                Span::extend(
                    &mut spans,
                    number,
                    request,
                    numbered,
                    invocation.definition.effect.may_move(),
                );
            } else {
                pack(&mut requests, &number);
                pack(&mut requests, &request.ordinary_key(prefix));
                pack(&mut requests, &fingerprint_of(&request.id));
                pack(&mut requests, &itoa::Buffer::new().format(request.ttl_seconds));
            }
        }
        let mut out = Vec::with_capacity(calls.len() + requests.len() + 512);
        pack(&mut out, &self.call_count);
        let mut described = Vec::with_capacity(operations.len() * 48);
        for &(definition, arity) in &operations {
            pack(&mut described, &definition.linkage().0);
            pack(&mut described, &definition.effect);
            pack(&mut described, &arity);
        }
        if !(requests.is_empty() && spans.is_empty()) {
            commands = commands.union(*ID_COMMANDS);
        }
        pack_bytes(&mut out, &commands.positions().collect::<Vec<_>>());
        pack_bytes(&mut out, &described);
        pack_bytes(&mut out, &calls);
        // A batch without request ids spares Lua their lists.
        if requests.is_empty() {
            pack(&mut out, &false);
        } else {
            pack_bytes(&mut out, &requests);
        }
        if spans.is_empty() {
            pack(&mut out, &false);
        } else {
            pack_list_length(&mut out, spans.len());
            spans.iter().for_each(|span| span.pack(prefix, &mut out));
        }
        out
    }

    fn distinct_invocations(&self) -> impl Iterator<Item = &Invocation> {
        let mut next = 0;
        self.jobs.iter().zip(&self.calls).filter_map(move |(job, &call)| {
            let is_first = call == next;
            next += usize::from(is_first);
            is_first.then_some(&job.invocation)
        })
    }

    /// Answers every job that need not wait for the ledger.
    pub fn deliver(self, outcome: Outcome) -> Delivered {
        let Outcome { run, mut failure, may_have_run, .. } = outcome;
        let (packed_reply, awaited_entry) =
            run.map(|run| (run.results, run.report.awaited_entry)).unzip();
        let awaited_entry = awaited_entry.filter(|name| !name.is_empty());
        let split = packed_reply.as_ref().map(|reply| split(reply, self.call_count)).transpose();
        let results = split.unwrap_or_else(|error| failure.replace(error).and(None));
        let (mut renderer, mut internal_failure, mut withheld) =
            (Renderer::default(), None, Vec::new());

        for (Job { invocation, recipient, .. }, call) in self.jobs.into_iter().zip(self.calls) {
            let effect = invocation.definition.effect;
            let (result, is_replayed) = match (&failure, &results) {
                (Some(failure), None) => (Err(failure.clone()), false),
                (Some(failure), _) if invocation.needs_replicas => (Err(failure.clone()), false),
                (_, Some(results)) => results[call].clone(),
                (None, None) => unreachable!("a batch ends with a reply or a failure"),
            };
            let result = result.map_err(|error| {
                if error.code == ErrorCode::Internal {
                    internal_failure = Some(error.message.clone());
                }
                if effect != Effect::Read && may_have_run { as_unknown(error) } else { error }
            });
            // A refusal waits too, since it may rest on a movement that the ledger does not have yet.
            let is_final = !result
                .as_ref()
                .is_err_and(|error| error.code.number() >= ErrorCode::Unavailable.number());
            let reply = match recipient {
                Recipient::Caller { sender, .. } => {
                    let result = result.and_then(|packed| match &invocation.parts {
                        Some(parts) => parts.render(packed),
                        None => renderer.render(call, invocation.definition.render, packed),
                    });
                    Reply::Caller(sender, CallOutcome { result, is_replayed })
                }
                Recipient::Node(sender) => {
                    let slice = |packed| packed_reply.clone().unwrap_or_default().slice_ref(packed);
                    Reply::Node(sender, result.map(slice))
                }
            };
            if awaited_entry.is_some() && effect.may_move() && is_final {
                withheld.push(reply);
            } else {
                reply.send();
            }
        }
        let withheld =
            awaited_entry.filter(|_| !withheld.is_empty()).map(|entry| (entry, withheld));
        Delivered { internal_failure, withheld }
    }
}

/// Once an attempt may have run, "nothing changed" is no longer known.
pub(crate) fn as_unknown(error: CallError) -> CallError {
    match error.code {
        ErrorCode::Unavailable => ErrorCode::OutcomeUnknown.because(format!(
            "the call may have taken effect, so retry it with the same request_id: {}",
            error.message
        )),
        _ => error,
    }
}

/// A call's packed value or its failure, and whether that is replayed.
type Answer<'a> = (Result<&'a [u8], CallError>, bool);

/// Splits the runner's reply, which is the notes and then one value for each call.
fn split(mut reply: &[u8], count: usize) -> Result<Vec<Answer<'_>>, CallError> {
    const REPLAYED: u8 = 0;

    let cut_short = || ErrorCode::Internal.because("the run's reply is cut short");
    let notes: Vec<(usize, u8, ByteBuf)> = decode(take_value(&mut reply).ok_or_else(cut_short)?)?;
    let mut answers = Vec::with_capacity(count);
    for _ in 0..count {
        answers.push((Ok(take_value(&mut reply).ok_or_else(cut_short)?), false));
    }
    for (number, code, message) in notes {
        let (result, is_replayed) =
            answers.get_mut(number.wrapping_sub(1)).ok_or_else(cut_short)?;
        if code == REPLAYED {
            *is_replayed = true;
        } else {
            let code = ErrorCode::from_number(code).unwrap_or(ErrorCode::Internal);
            let message = String::from_utf8_lossy(&message);
            *result = Err(match code {
                ErrorCode::Internal => code.because(LIBRARY.with_module_lines(&message)),
                _ => code.because(message),
            });
        }
    }
    Ok(answers)
}

/// Renders results as JSON. Jobs that share a call share its JSON, and so do neighbours with the same small
/// result, such as `true`.
#[derive(Default)]
struct Renderer<'a> {
    previous: Option<(Render, &'a [u8], Json)>,
    large: HashMap<usize, Json>,
}

impl<'a> Renderer<'a> {
    const SMALL_BYTES: usize = 16;

    fn render(&mut self, call: usize, render: Render, packed: &'a [u8]) -> Result<Json, CallError> {
        if packed.len() > Self::SMALL_BYTES {
            if let Some(json) = self.large.get(&call) {
                return Ok(json.clone());
            }
            return render(packed).inspect(|json| drop(self.large.insert(call, json.clone())));
        }
        match &self.previous {
            Some((same, result, json)) if ptr::fn_addr_eq(*same, render) && *result == packed => {
                Ok(json.clone())
            }
            _ => {
                render(packed).inspect(|json| self.previous = Some((render, packed, json.clone())))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::attempt::Report;
    use crate::test_operations::{Receiver, add, get, job};

    fn deliver<const N: usize>(
        steps: [Step<i64>; N],
        outcome: Outcome,
    ) -> Vec<Result<i64, ErrorCode>> {
        let (jobs, receivers): (Vec<_>, Vec<Receiver>) = steps.into_iter().map(job).unzip();
        Batch::new(jobs).deliver(outcome);
        receivers
            .into_iter()
            .map(|receiver| receiver.result().map_err(|error| error.code))
            .collect()
    }

    fn answered(refusals: &[(usize, u8, &str)], values: &[Option<i64>]) -> Outcome {
        let mut results = Vec::new();
        pack(&mut results, &refusals);
        values.iter().for_each(|value| pack(&mut results, value));
        let run = Run { results: results.into(), report: Report::default() };
        Outcome { run: Some(run), ..Outcome::default() }
    }

    #[test]
    fn equal_reads_share_a_call_unless_a_write_is_between_them() {
        let steps = [get("a"), get("b"), get("a"), add(1), add(1), get("a")];
        let outcome = answered(&[], &[0, 500, 1, 2, 2].map(Some));
        assert_eq!(deliver(steps, outcome), [0, 500, 0, 1, 2, 2].map(Ok));
    }

    #[test]
    fn a_refusal_reaches_only_its_own_job() {
        let outcome = answered(&[(2, 5, "no")], &[Some(1), None, Some(2)]);
        assert_eq!(
            deliver([add(1), add(-1), add(1)], outcome),
            [Ok(1), Err(ErrorCode::Conflict), Ok(2)]
        );
    }

    #[test]
    fn a_write_is_unknown_if_any_attempt_may_have_run() {
        let broken = || io::Error::from(io::ErrorKind::BrokenPipe).into();
        for (first_attempt, write) in [
            (Failure::NotRun(broken()), ErrorCode::Unavailable),
            (Failure::Unanswered(broken()), ErrorCode::OutcomeUnknown),
        ] {
            let failure = Some(ErrorCode::Unavailable.because("away"));
            let mut outcome = Outcome { failure, ..Outcome::default() };
            outcome.note(first_attempt);
            outcome.note(Failure::NotRun(broken()));
            assert_eq!(
                deliver([add(1), get("a")], outcome),
                [Err(write), Err(ErrorCode::Unavailable)]
            );
        }
    }

    #[test]
    fn a_reply_that_is_cut_short_fails_every_job() {
        let results = deliver([add(1), add(1)], answered(&[], &[Some(1)]));
        assert_eq!(results, [Err(ErrorCode::Internal); 2]);
    }
}
