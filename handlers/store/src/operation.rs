//! An operation is a Lua function. A step is an operation with its arguments, ready to be queued.
//!
//! Arguments reach Lua by position. Rust gives each with its name, and a debug build, as every test is,
//! panics unless the names and their order are those of the Lua function's parameters.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::OnceLock;

use ranknode_protocol::params::Name;
use ranknode_protocol::{CallError, ErrorCode, Json, limits};
use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use crate::commands::Commands;
use crate::keys::partition_hash;
use crate::modules::{LIBRARY, Module};
use crate::packing::{pack, pack_bytes};
use crate::placing::tag_of;
use crate::queue::{BATCH_WORK, VALUES_PER_WORK};
use crate::request_key::RequestKey;

/// Turns a result from Lua into the JSON that a caller gets.
pub(crate) type Render = fn(&[u8]) -> Result<Json, CallError>;

/// What an operation may do, which decides when the runner refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing, except that it expires what is due when writes are possible.
    Read,
    /// It is the node's own write. It runs even when callers' writes are refused, so it must check for
    /// itself that Redis takes writes.
    Maintenance,
    /// It is refused while Redis takes no writes, or a backup has paused them.
    Write,
    /// It is a write that moves a prize in some cases, and then asks `admission.lua` whether it may.
    SometimesMoney,
    /// It moves money or stock, and so is also refused while the ledger could not record that, and while the
    /// partition's [`Phase`](crate::Phase) is not `Serving`.
    Money,
}

impl Effect {
    /// Whether its reply waits for the ledger.
    pub(crate) fn may_move(self) -> bool {
        matches!(self, Self::SometimesMoney | Self::Money)
    }

    /// Whether it is acknowledged as a caller's write is.
    pub(crate) fn is_acknowledged(self) -> bool {
        self == Self::Write || self.may_move()
    }
}

/// A Lua file that returns one function, whose result is a `T`.
pub struct Operation<T> {
    definition: Definition,
    result: PhantomData<fn() -> T>,
}

pub(crate) struct Definition {
    pub module: Module,
    pub effect: Effect,
    render: Render,
    parameters: OnceLock<Vec<&'static str>>,
    linkage: OnceLock<(String, Commands)>,
}

impl<T: Serialize + DeserializeOwned> Operation<T> {
    /// An operation whose result in Lua has the shape of a `T`.
    pub const fn new(module: Module, effect: Effect) -> Self {
        Self::rendered_by(module, effect, |packed| Json::of(&decode::<T>(packed)?))
    }
}

impl<T> Operation<T> {
    /// An operation whose result in Lua has another shape, of which `render` makes a `T`.
    pub const fn rendered_by(module: Module, effect: Effect, render: Render) -> Self {
        let definition = Definition {
            module,
            effect,
            render,
            parameters: OnceLock::new(),
            linkage: OnceLock::new(),
        };
        Self { definition, result: PhantomData }
    }

    /// An operation whose result is for the node, and never sent to a caller.
    pub const fn internal(module: Module, effect: Effect) -> Self {
        Self::rendered_by(module, effect, |_| Err(ErrorCode::Internal.because("not for callers")))
    }

    /// A step in the partition of `id`, which is its first argument.
    pub fn on(&'static self, name: &str, id: &Name) -> Step<T> {
        let bytes = id.as_str().as_bytes();
        let tag_hash = tag_of(bytes).map(partition_hash);
        Step { tag_hash, ..self.within(partition_hash(bytes)) }.id(name, id)
    }

    /// A step in the partition whose number is `partition_hash`, modulo the number of partitions.
    pub fn within(&'static self, partition_hash: u16) -> Step<T> {
        let invocation = Invocation {
            definition: &self.definition,
            partition_hash,
            arguments: SmallVec::new(),
            arity: 0,
            rows: 1,
            work: 1,
            needs_replicas: self.definition.effect.is_acknowledged(),
            request_key: None,
        };
        Step {
            invocation,
            tag_hash: None,
            ids_end: 0,
            params_end: 0,
            stand_in: None,
            result: PhantomData,
        }
    }
}

impl Definition {
    /// The name of its module, and the commands that a batch with it may run.
    pub fn linkage(&self) -> &(String, Commands) {
        self.linkage.get_or_init(|| {
            let name = self.module.full_name();
            let commands = match self.effect {
                // The node's own writes are told which modules to require, which the linker cannot follow.
                Effect::Maintenance => LIBRARY.all_commands(),
                _ => LIBRARY.commands_reachable_from(&name),
            };
            // The runner ends every batch that writes by storing its outcomes.
            (name, commands.union(Commands::only("SET")))
        })
    }

    fn parameters(&self) -> &[&'static str] {
        self.parameters.get_or_init(|| self.module.parameters())
    }
}

/// An operation with its arguments: first ids, then other parameters, then what is derived from them.
pub struct Step<T> {
    invocation: Invocation,
    /// The partition hash of its id's tag, until the store has chosen between that and the whole id's.
    tag_hash: Option<u16>,
    ids_end: usize,
    params_end: usize,
    /// Where an argument is, and the packed value that the fingerprint has in its place.
    stand_in: Option<Box<(Range<usize>, Vec<u8>)>>,
    result: PhantomData<fn() -> T>,
}

/// A step without the type of its result, so that a batch can hold steps of any kind.
pub(crate) struct Invocation {
    pub definition: &'static Definition,
    partition_hash: u16,
    /// The arguments, as `arity` MessagePack values.
    pub arguments: SmallVec<[u8; 32]>,
    pub arity: u8,
    pub rows: u32,
    pub work: u32,
    pub needs_replicas: bool,
    pub request_key: Option<Box<RequestKey>>,
}

impl Invocation {
    /// Whether both only read, and read the same.
    pub fn is_same_read_as(&self, other: &Self) -> bool {
        self.definition.effect == Effect::Read
            && std::ptr::eq(self.definition, other.definition)
            && self.arguments == other.arguments
    }
}

impl<T> Step<T> {
    /// Adds an id. Two calls share a request id only if they also have the same ids.
    pub fn id(self, name: &str, id: impl Serialize) -> Self {
        debug_assert_eq!(self.ids_end, self.invocation.arguments.len(), "ids come first");
        let mut step = self.arg(name, id);
        step.ids_end = step.params_end;
        step
    }

    /// Adds a parameter, which a retry must repeat.
    pub fn arg(self, name: &str, param: impl Serialize) -> Self {
        debug_assert_eq!(
            self.params_end,
            self.invocation.arguments.len(),
            "derived values come last"
        );
        let mut step = self.derived(name, param);
        step.params_end = step.invocation.arguments.len();
        step
    }

    /// Adds a last parameter that a method has gained. A call without it still matches stored request ids.
    pub fn new_arg(self, name: &str, param: Option<impl Serialize>) -> Self {
        if param.is_some() { self.arg(name, param) } else { self.derived(name, ()) }
    }

    /// Adds a parameter that has several spellings. A retry must repeat only `compared`, which they all share.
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
    pub fn bytes(mut self, name: &str, bytes: &[u8]) -> Self {
        self.begin_argument(name);
        pack_bytes(&mut self.invocation.arguments, bytes);
        self.params_end = self.invocation.arguments.len();
        self
    }

    /// Adds a list of such strings.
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
        debug_assert_eq!(
            definition.parameters().get(usize::from(*arity)),
            Some(&name),
            "Rust and {}.lua disagree on an argument",
            definition.module.name
        );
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
    pub fn work(mut self, units: i64) -> Self {
        self.invocation.work = units.clamp(1, limits::ROWS) as u32;
        self
    }

    /// Gives the step a batch of its own, so that it cannot miss a record that another step has changed in
    /// memory and the run has not stored yet.
    pub fn alone(self) -> Self {
        self.work(i64::from(BATCH_WORK) + 1)
    }

    /// Has the result of a read or of maintenance wait for the replicas, as that of any other write does.
    pub fn replicated(mut self) -> Self {
        self.invocation.needs_replicas = true;
        self
    }

    /// Makes a write take effect once for `request_id`, which is remembered for `ttl_seconds`.
    pub fn set_request_id(&mut self, method: &str, request_id: &Name, ttl_seconds: i64) {
        debug_assert!(
            self.tag_hash.is_none(),
            "a request's key has its partition, so place it first"
        );
        let invocation = &mut self.invocation;
        if invocation.definition.effect == Effect::Read {
            return;
        }
        let given = &invocation.arguments[..self.params_end];
        let compared = self
            .stand_in
            .as_deref()
            .map(|(place, packed)| [&given[..place.start], packed, &given[place.end..]].concat());
        let arguments = compared.as_deref().unwrap_or(given).split_at(self.ids_end);
        let (hash, ttl_seconds) = (invocation.partition_hash, ttl_seconds as u32);
        let key = RequestKey::new(hash, method, arguments, request_id.as_str(), ttl_seconds);
        invocation.request_key = Some(Box::new(key));
    }

    /// What its operation may do.
    pub fn effect(&self) -> Effect {
        self.invocation.definition.effect
    }

    pub(crate) fn use_tag_if(&mut self, places_by_tag: impl FnOnce() -> bool) {
        if let Some(hash) = self.tag_hash.take().filter(|_| places_by_tag()) {
            self.invocation.partition_hash = hash;
        }
    }

    pub(crate) fn partition_hash(&self) -> u16 {
        self.invocation.partition_hash
    }

    pub(crate) fn row_count(&self) -> u32 {
        self.invocation.rows
    }

    pub(crate) fn render(&self) -> Render {
        self.invocation.definition.render
    }

    pub(crate) fn into_invocation(mut self) -> Invocation {
        let Invocation { definition, arity, .. } = self.invocation;
        debug_assert_eq!(
            definition.parameters().len(),
            usize::from(arity),
            "Rust gives {}.lua too few arguments",
            definition.module.name
        );
        let least_work = (1 + u32::from(arity)).div_ceil(VALUES_PER_WORK);
        self.invocation.work = self.invocation.work.max(least_work);
        self.invocation
    }
}

/// Reads a result from Lua.
pub fn decode<'a, T: serde::Deserialize<'a>>(packed: &'a [u8]) -> Result<T, CallError> {
    rmp_serde::from_slice(packed).map_err(|error| {
        ErrorCode::Internal.because(format!("Redis holds something unexpected: {error}"))
    })
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use crate::test_operations::ADD;

    #[test]
    #[should_panic(expected = "Rust and test_add.lua disagree on an argument")]
    fn arguments_in_the_wrong_order_are_caught() {
        ADD.within(0).arg("amount", 1);
    }

    #[test]
    #[should_panic(expected = "too few arguments")]
    fn a_missing_argument_is_caught() {
        ADD.on("counter", &"a".into()).into_invocation();
    }
}
