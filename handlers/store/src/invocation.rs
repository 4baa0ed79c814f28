//! A step as a queue and a batch hold it, without the type of its result.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ranknode_protocol::{CallError, ErrorCode, Json};
use smallvec::SmallVec;

use crate::Placing;
use crate::atomic::Wrapping;
use crate::commands::Commands;
use crate::operation::{Definition, Effect, decode};
use crate::packing::take_value;
use crate::request_key::RequestKey;

pub(crate) struct Invocation {
    pub definition: &'static Definition,
    pub partition_hash: u16,
    /// The rule by which it was placed, if it has a tagged id. An import may change the rule while it waits.
    pub placed_by: Option<Placing>,
    /// The arguments, as `arity` MessagePack values.
    pub arguments: SmallVec<[u8; 32]>,
    pub arity: u8,
    pub rows: u32,
    pub work: u32,
    pub needs_replicas: bool,
    pub request_key: Option<Box<RequestKey>>,
    pub parts: Option<Box<Parts>>,
}

/// The operations that `atomic.lua` is to run.
pub(crate) struct Parts {
    pub definitions: Vec<&'static Definition>,
    pub wrapping: Wrapping,
}

impl Invocation {
    /// Whether both only read, and read the same.
    pub fn is_same_read_as(&self, other: &Self) -> bool {
        self.definition.effect == Effect::Read
            && std::ptr::eq(self.definition, other.definition)
            && self.arguments == other.arguments
    }
}

impl Parts {
    pub fn commands(&self) -> Commands {
        self.definitions
            .iter()
            .map(|definition| definition.linkage().1)
            .fold(Commands::default(), Commands::union)
    }

    /// Turns the result of `atomic.lua` into JSON.
    pub fn render(&self, packed: &[u8]) -> Result<Json, CallError> {
        let mut results: &[u8] =
            if self.wrapping == Wrapping::RequiringChange { packed } else { decode(packed)? };
        let render = |definition: &&Definition| {
            let result = take_value(&mut results).unwrap_or_default();
            // A team's own type is read here, on the task that serves every caller of the partition.
            let rendered = catch_unwind(AssertUnwindSafe(|| (definition.render)(result)));
            let rendered = rendered
                .unwrap_or_else(|_| Err(ErrorCode::Internal.because("reading it panicked")));
            rendered.map_err(|error| {
                error.within(format_args!("the result of {}.lua", definition.module.name))
            })
        };
        let mut values = self.definitions.iter().map(render).collect::<Result<Vec<_>, _>>()?;
        Ok(if self.wrapping == Wrapping::List { Json::list(&values) } else { values.remove(0) })
    }
}
