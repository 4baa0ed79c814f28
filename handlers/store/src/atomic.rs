//! Joins steps into one, which `atomic.lua` runs all or none.

use ranknode_protocol::{CallError, ErrorCode, limits};

use crate::invocation::Parts;
use crate::modules::{Module, store_lua};
use crate::operation::Definition;
use crate::packing::{pack, pack_bytes};
use crate::request_key::Identity;
use crate::{Effect, Layout, Operation, Placing, Step};

const ATOMIC: Module = store_lua!("atomic");

/// Built-in steps of no more work than this cannot have values of [`limits::STORED_REPLY_BYTES`].
const SMALL_WORK: i64 = 128;

/// The runner admits a step by its effect, so the whole takes the strongest of its parts'.
static BY_EFFECT: [Operation<()>; 4] = [
    Operation::internal(ATOMIC, Effect::Read),
    Operation::internal(ATOMIC, Effect::Write),
    Operation::internal(ATOMIC, Effect::SometimesMoney),
    Operation::internal(ATOMIC, Effect::Money),
];

/// Why steps run through `atomic.lua`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wrapping {
    /// There may be several, and they are undone if one fails.
    List,
    /// One step is undone if it fails.
    Undoable,
    /// One built-in step is refused if it would change nothing. That comes before its first write.
    RequiringChange,
}

/// Steps that are to run in order, all or none.
pub struct AtomicSteps {
    layout: Layout,
    /// That of the first step, which says where a request id of the whole is kept.
    partition_hash: Option<u16>,
    placed_by: Option<Placing>,
    definitions: Vec<&'static Definition>,
    packed: Vec<u8>,
    identity: Identity,
    /// The rows of the steps that have more than one.
    rows: i64,
    work: i64,
}

impl AtomicSteps {
    /// No steps yet, for a store with this layout.
    pub fn new(layout: Layout) -> Self {
        let (definitions, packed, identity) =
            (Vec::new(), Vec::with_capacity(128), Identity::default());
        Self {
            layout,
            partition_hash: None,
            placed_by: None,
            definitions,
            packed,
            identity,
            rows: 0,
            work: 0,
        }
    }

    /// Adds the step of a call of `method`, by which name a failure is reported.
    pub fn add(&mut self, method: &str, mut step: Step<()>) -> Result<(), CallError> {
        self.layout.fit(&mut step)?;
        let (hash, partitions) = (step.invocation.partition_hash, self.layout.partitions);
        if hash % partitions != self.partition_hash.unwrap_or(hash) % partitions {
            let cure = self
                .layout
                .placing
                .cure("give their ids the same {tag}, such as {3560}, which is with the players");
            return Err(ErrorCode::Conflict
                .because(format!("it is in another partition than call 1: {cure}")));
        }
        self.rows += Some(i64::from(step.invocation.rows)).filter(|&rows| rows > 1).unwrap_or(0);
        if self.rows > limits::ROWS {
            let cause = format!(
                "the calls up to here have {} rows: the limit is {}",
                self.rows,
                limits::ROWS
            );
            return Err(ErrorCode::LimitExceeded.because(cause));
        }
        // With the method's name and their length, the ids of one step cannot pose as those of two.
        step.with_identity(|(ids, params)| {
            pack(&mut self.identity.ids, &method);
            pack_bytes(&mut self.identity.ids, ids);
            pack_bytes(&mut self.identity.params, params);
        });
        pack(&mut self.packed, &method);
        self.append(&mut step);
        Ok(())
    }

    /// The step whose value is the list of the values of all.
    pub fn into_step<T>(self) -> Step<T> {
        self.join(Wrapping::List).retyped()
    }

    /// Has a placed step run alone through `atomic.lua`.
    pub(crate) fn wrap(layout: Layout, step: &mut Step<()>, wrapping: Wrapping) {
        let mut steps = Self::new(layout);
        steps.rows = step.invocation.rows.into();
        steps.identity =
            step.with_identity(|(ids, params)| Identity { ids: ids.into(), params: params.into() });
        pack(&mut steps.packed, &false);
        steps.append(step);
        *step = steps.join(wrapping);
    }

    fn append(&mut self, step: &mut Step<()>) {
        let invocation = step.finish();
        pack(&mut self.packed, &invocation.definition.linkage().0);
        pack(&mut self.packed, &invocation.arity);
        self.packed.extend_from_slice(&invocation.arguments);
        self.partition_hash.get_or_insert(invocation.partition_hash);
        self.placed_by = self.placed_by.or(invocation.placed_by);
        self.definitions.push(invocation.definition);
        self.work += i64::from(invocation.work);
    }

    /// Whether the last step needs no notes for undoing, which halves their cost for two steps.
    ///
    /// A built-in step fails only before its first write. After it, only the limit on the size of the values could
    /// still fail the whole.
    fn is_last_safe(&self) -> bool {
        self.work <= SMALL_WORK
            && self.definitions.iter().all(|definition| !definition.module.is_own)
    }

    fn join(self, wrapping: Wrapping) -> Step<()> {
        let effect = self
            .definitions
            .iter()
            .map(|definition| definition.effect)
            .max()
            .unwrap_or(Effect::Read);
        let operation = BY_EFFECT.iter().find(|operation| operation.definition.effect >= effect);
        let step = operation
            .expect("none is stronger than money")
            .within(self.partition_hash.unwrap_or(0));
        let requires_change = wrapping == Wrapping::RequiringChange;
        let needs_undo = effect != Effect::Read && !requires_change;
        let step = step.bytes("parts", &self.packed).arg("needs_undo", needs_undo);
        let step = step
            .arg("is_last_safe", needs_undo && self.is_last_safe())
            .arg("requires_change", requires_change);
        let mut step = step.rows(self.rows).work(self.work).identified_by(self.identity);
        step.invocation.placed_by = self.placed_by;
        step.invocation.parts = Some(Box::new(Parts { definitions: self.definitions, wrapping }));
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tag_that_an_error_suggests_is_with_the_players_in_every_layout() {
        for partitions in 1..=256 {
            assert_eq!(
                Layout { partitions, placing: Placing::ByTag }.partition_of("{3560}gift"),
                0
            );
        }
    }
}
