//! An operation is a Lua function, with what it may do and how its result becomes a reply.

use std::marker::PhantomData;
use std::sync::OnceLock;

use ranknode_protocol::{CallError, ErrorCode, Json};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::commands::Commands;
use crate::modules::{LIBRARY, Module};

/// Turns a result from Lua into the JSON that a caller gets.
pub(crate) type Render = fn(&[u8]) -> Result<Json, CallError>;

/// What an operation may do, which decides when the runner refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It changes nothing that a caller asked for. A built-in one may expire what is due.
    Read,
    /// It is the node's own write. It runs even when callers' writes are refused, so it must check for
    /// itself that Redis takes writes.
    #[doc(hidden)]
    Maintenance,
    /// It may write. It is refused while Redis takes no writes, or a backup has paused them.
    Write,
    /// It is a write that moves a prize in some cases, and then asks `admission.lua` whether it may.
    #[doc(hidden)]
    SometimesMoney,
    /// It moves money or stock, and so is also refused while the ledger could not record that, and while the
    /// partition's [`Phase`](crate::Phase) is not `Serving`.
    #[doc(hidden)]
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
    pub(crate) definition: Definition,
    result: PhantomData<fn() -> T>,
}

pub(crate) struct Definition {
    pub module: Module,
    pub effect: Effect,
    pub render: Render,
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
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub const fn internal(module: Module, effect: Effect) -> Self {
        Self::rendered_by(module, effect, |_| Err(ErrorCode::Internal.because("not for callers")))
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

    /// The names of the Lua function's parameters. The tests have checked the built-in ones.
    pub fn parameters_to_check(&self) -> Option<&Vec<&'static str>> {
        let is_checked = cfg!(debug_assertions) || self.module.is_own;
        is_checked.then(|| self.parameters.get_or_init(|| self.module.parameters()))
    }
}

/// Reads a result from Lua.
pub fn decode<'a, T: serde::Deserialize<'a>>(packed: &'a [u8]) -> Result<T, CallError> {
    rmp_serde::from_slice(packed).map_err(|error| {
        ErrorCode::Internal.because(format!("Redis holds something unexpected: {error}"))
    })
}
