//! The part of a store that lives in one Redis slot, as a node reaches it.

use std::sync::Arc;

use crate::dispatcher::Dispatcher;
use crate::row_budget::RowBudget;
use crate::shared::Shared;

/// A partition has a queue and a connection for each of these, so that none waits behind another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lane {
    /// Callers' steps, and the node's own upkeep.
    Calls,
    /// Draining and healing, which callers wait for.
    Ledger,
    /// Health checks, which also have a thread of their own.
    Health,
}

pub(crate) struct Partition {
    dispatchers: [Dispatcher; 3],
    /// All the partitions on one master use the budget of the first of them.
    pub row_budget: RowBudget,
}

impl Partition {
    pub fn start(shared: &Arc<Shared>, number: u16) -> Self {
        let lanes = [Lane::Calls, Lane::Ledger, Lane::Health];
        Self {
            dispatchers: lanes.map(|lane| Dispatcher::start(shared, number, lane)),
            row_budget: RowBudget::new(),
        }
    }

    pub fn dispatcher(&self, lane: Lane) -> &Dispatcher {
        &self.dispatchers[lane as usize]
    }
}
