//! A step is an operation with its arguments, ready to be queued.
//!
//! Arguments reach Lua by position. Rust gives each with its name, and panics unless the names and their order
//! are those of the Lua function's parameters. A release build checks only a team's own operations.

use std::marker::PhantomData;
use std::ops::Range;

use ranknode_protocol::params::{Name, PlayerId};
use ranknode_protocol::{CallError, Typed, limits};
use serde::Serialize;
use smallvec::SmallVec;

use crate::invocation::Invocation;
use crate::keys::partition_hash;
use crate::packing::{pack, pack_bytes};
use crate::placing::tag_of;
use crate::queue::{BATCH_WORK, VALUES_PER_WORK};
use crate::request_key::{Identity, RequestKey};
use crate::{Effect, Layout, Operation};

/// The partition of every player, since they share one ranking.
pub const PLAYERS_PARTITION: u16 = 0;

/// An operation with its arguments, whose result is a `T`.
///
/// The arguments come in this order: ids, then other parameters, then what is derived from them.
#[must_use]
pub struct Step<T> {
    pub(crate) invocation: Invocation,
    /// The partition hash of its id's tag, until the store has chosen between that and the whole id's.
    pub(crate) tag_hash: Option<u16>,
    ids_end: usize,
    params_end: usize,
    /// Where an argument is, and the packed value that the fingerprint has in its place.
    stand_in: Option<Box<(Range<usize>, Vec<u8>)>>,
    /// What a request id goes by in place of the arguments.
    identity: Option<Box<Identity>>,
    pub(crate) requirement: Option<Requirement>,
    has_players: bool,
    result: PhantomData<fn() -> T>,
}

type Requirement = Box<dyn FnOnce(Layout) -> Result<(), CallError> + Send + Sync>;

impl<T> Typed for Step<T> {
    type Value = T;
}

impl<T> Operation<T> {
    /// A step in the partition of `id`, which is its first argument.
    pub fn on(&'static self, name: &str, id: &Name) -> Step<T> {
        self.beside(id).id(name, id)
    }

    /// A step in the partition of `id`, with no argument yet.
    #[doc(hidden)]
    pub fn beside(&'static self, id: &Name) -> Step<T> {
        let bytes = id.as_str().as_bytes();
        let tag_hash = tag_of(bytes).map(partition_hash);
        Step { tag_hash, ..self.within(partition_hash(bytes)) }
    }

    /// A step in the partition of the players. Its first argument is `player_id`, which Lua gets as text.
    pub fn on_player(&'static self, name: &str, player_id: PlayerId) -> Step<T> {
        self.on_first().id(name, player_id)
    }

    /// A step in the first partition, which is that of the players, with no argument yet.
    pub fn on_first(&'static self) -> Step<T> {
        self.within(PLAYERS_PARTITION)
    }

    /// A step in the partition whose number is `partition_hash`, modulo the number of partitions.
    #[doc(hidden)]
    pub fn within(&'static self, partition_hash: u16) -> Step<T> {
        let invocation = Invocation {
            definition: &self.definition,
            partition_hash,
            placed_by: None,
            arguments: SmallVec::new(),
            arity: 0,
            rows: 1,
            work: 1,
            needs_replicas: self.definition.effect.is_acknowledged(),
            request_key: None,
            parts: None,
        };
        Step {
            invocation,
            tag_hash: None,
            ids_end: 0,
            params_end: 0,
            stand_in: None,
            identity: None,
            requirement: None,
            has_players: false,
            result: PhantomData,
        }
    }
}

impl<T> Step<T> {
    /// Adds an id. Two calls share a request id only if they also have the same ids.
    pub fn id(self, name: &str, id: impl Serialize) -> Self {
        assert_eq!(self.ids_end, self.invocation.arguments.len(), "ids come first");
        let mut step = self.arg(name, id);
        step.ids_end = step.params_end;
        step
    }

    /// Adds a parameter, which a retry must repeat.
    pub fn arg(self, name: &str, param: impl Serialize) -> Self {
        assert_eq!(self.params_end, self.invocation.arguments.len(), "derived values come last");
        let mut step = self.derived(name, param);
        step.params_end = step.invocation.arguments.len();
        step
    }

    /// Adds a last parameter that a method has gained. A call without it still matches stored request ids.
    #[doc(hidden)]
    pub fn new_arg(self, name: &str, param: Option<impl Serialize>) -> Self {
        if param.is_some() { self.arg(name, param) } else { self.derived(name, ()) }
    }

    /// Adds a parameter that has several spellings. A retry must repeat only `compared`, which they all share.
    #[doc(hidden)]
    pub fn arg_compared_as(
        self,
        name: &str,
        param: impl Serialize,
        compared: impl Serialize,
    ) -> Self {
        debug_assert!(self.stand_in.is_none(), "a step has one such parameter at most");
        let (start, mut step, mut packed) = (self.params_end, self.arg(name, param), Vec::new());
        pack(&mut packed, &compared);
        step.stand_in = Some(Box::new((start..step.params_end, packed)));
        step
    }

    /// Adds a value that may differ between two tries of one call, as random shares do.
    pub fn derived(mut self, name: &str, value: impl Serialize) -> Self {
        self.begin_argument(name);
        rmp_serde::encode::write_named(&mut self.invocation.arguments, &value)
            .expect("an argument has a MessagePack form");
        self
    }

    /// Adds a string that need not be UTF-8.
    #[doc(hidden)]
    pub fn bytes(mut self, name: &str, bytes: &[u8]) -> Self {
        self.begin_argument(name);
        pack_bytes(&mut self.invocation.arguments, bytes);
        self.params_end = self.invocation.arguments.len();
        self
    }

    /// Adds a list of such strings.
    #[doc(hidden)]
    pub fn byte_list(mut self, name: &str, list: &[&[u8]]) -> Self {
        self.begin_argument(name);
        rmp::encode::write_array_len(&mut self.invocation.arguments, list.len() as u32)
            .expect("a vector takes any bytes");
        list.iter().for_each(|bytes| pack_bytes(&mut self.invocation.arguments, bytes));
        self.params_end = self.invocation.arguments.len();
        self
    }

    fn begin_argument(&mut self, name: &str) {
        let Invocation { definition, arity, .. } = &mut self.invocation;
        if let Some(names) = definition.parameters_to_check() {
            let (expected, file) = (names.get(usize::from(*arity)), definition.module.name);
            assert_eq!(expected, Some(&name), "Rust and {file}.lua disagree on an argument");
        }
        *arity += 1;
    }

    /// Says how many rows the step may read or write, which bounds what is in flight and sets its work.
    pub fn rows(mut self, rows: i64) -> Self {
        self.invocation.rows = rows.clamp(1, limits::ROWS) as u32;
        self.work(rows)
    }

    /// Says how long the step may occupy Redis, by which batches are bounded and shared among callers.
    ///
    /// The unit is the time of one row or of one plain write, about 3 µs. A step has 1 unless it says more.
    #[doc(hidden)]
    pub fn work(mut self, units: i64) -> Self {
        self.invocation.work = units.clamp(1, limits::ROWS) as u32;
        self
    }

    /// Gives the step a batch of its own, so that it cannot miss a record that another step has changed in
    /// memory and the run has not stored yet.
    #[doc(hidden)]
    pub fn alone(self) -> Self {
        self.work(i64::from(BATCH_WORK) + 1)
    }

    /// Has the result of a read or of maintenance wait for the replicas, as that of any other write does.
    #[doc(hidden)]
    pub fn replicated(mut self) -> Self {
        self.invocation.needs_replicas = true;
        self
    }

    /// Has the step refused if `check` fails for the store, as it does for ids that are in several partitions.
    #[doc(hidden)]
    pub fn requiring(
        mut self,
        check: impl FnOnce(Layout) -> Result<(), CallError> + Send + Sync + 'static,
    ) -> Self {
        self.requirement = Some(Box::new(check));
        self
    }

    /// Says that every `player_id` in its value is a player's, so that those can be made text without a schema.
    #[doc(hidden)]
    pub fn with_players(mut self) -> Self {
        self.has_players = true;
        self
    }

    #[doc(hidden)]
    pub fn has_players(&self) -> bool {
        self.has_players
    }

    /// The name of its Lua file.
    #[doc(hidden)]
    pub fn name(&self) -> &'static str {
        self.invocation.definition.module.name
    }

    #[doc(hidden)]
    pub fn effect(&self) -> Effect {
        self.invocation.definition.effect
    }

    /// The same step, for a list that has steps of several kinds.
    #[doc(hidden)]
    pub fn untyped(self) -> Step<()> {
        self.retyped()
    }

    pub(crate) fn retyped<U>(self) -> Step<U> {
        let Self {
            invocation,
            tag_hash,
            ids_end,
            params_end,
            stand_in,
            identity,
            requirement,
            has_players,
            ..
        } = self;
        Step {
            invocation,
            tag_hash,
            ids_end,
            params_end,
            stand_in,
            identity,
            requirement,
            has_players,
            result: PhantomData,
        }
    }

    pub(crate) fn identified_by(mut self, identity: Identity) -> Self {
        self.identity = Some(Box::new(identity));
        self
    }

    /// Calls `take` with the packed ids, and with the packed parameters that a retry must repeat.
    pub(crate) fn with_identity<R>(&self, take: impl FnOnce((&[u8], &[u8])) -> R) -> R {
        if let Some(identity) = &self.identity {
            return take((&identity.ids, &identity.params));
        }
        let given = &self.invocation.arguments[..self.params_end];
        let compared = self
            .stand_in
            .as_deref()
            .map(|(place, packed)| [&given[..place.start], packed, &given[place.end..]].concat());
        take(compared.as_deref().unwrap_or(given).split_at(self.ids_end))
    }

    /// Makes a write take effect once for `request_id`, which is remembered for `ttl_seconds`.
    #[doc(hidden)]
    pub fn set_request_id(&mut self, method: &str, request_id: &Name, ttl_seconds: i64) {
        debug_assert!(
            self.tag_hash.is_none(),
            "a request's key has its partition, so place it first"
        );
        if self.effect() != Effect::Read {
            let (hash, id) = (self.invocation.partition_hash, request_id.as_str());
            let key = self.with_identity(|identity| {
                RequestKey::new(hash, method, identity, id, ttl_seconds as u32)
            });
            self.invocation.request_key = Some(Box::new(key));
        }
    }

    pub(crate) fn into_invocation(mut self) -> Invocation {
        self.finish();
        self.invocation
    }

    /// Checks that it has all its arguments, and counts the work of unpacking them.
    pub(crate) fn finish(&mut self) -> &Invocation {
        let Invocation { definition, arity, .. } = self.invocation;
        assert!(
            definition.parameters_to_check().is_none_or(|names| names.len() == usize::from(arity)),
            "Rust gives {}.lua too few arguments",
            definition.module.name
        );
        let least_work = (1 + u32::from(arity)).div_ceil(VALUES_PER_WORK);
        self.invocation.work = self.invocation.work.max(least_work);
        &self.invocation
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use crate::test_operations::ADD;

    #[test]
    #[should_panic(expected = "Rust and test_add.lua disagree on an argument")]
    fn arguments_in_the_wrong_order_are_caught() {
        let _ = ADD.within(0).arg("amount", 1);
    }

    #[test]
    #[should_panic(expected = "too few arguments")]
    fn a_missing_argument_is_caught() {
        ADD.on("counter", &"a".into()).into_invocation();
    }
}
