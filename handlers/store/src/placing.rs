//! Which partition an id belongs to.
//!
//! A store keeps the rule that it was made with, since its keys and request ids are found by it.

use ranknode_protocol::CallError;

use crate::atomic::Wrapping;
use crate::keys::partition_hash;
use crate::modules::store_lua;
use crate::{AtomicSteps, Effect, Error, Identity, Operation, Step, Store};

static SET: Operation<bool> = Operation::internal(store_lua!("set_placing"), Effect::Maintenance);

/// What is hashed to find an id's partition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placing {
    /// All of the id. No new store has this rule.
    WholeId,
    /// Its `{tag}` if it has one, so that callers can keep ids together.
    ByTag,
}

impl Placing {
    /// The rule that a stored flag stands for.
    pub fn of(is_by_tag: bool) -> Self {
        if is_by_tag { Self::ByTag } else { Self::WholeId }
    }

    /// How to bring ids into one partition. `with_tags` says how, in a store that heeds them.
    pub fn cure(self, with_tags: &str) -> &str {
        match self {
            Self::ByTag => with_tags,
            Self::WholeId => {
                "this store places ids without regard to a {tag}, so import it with --partitions 1"
            }
        }
    }

    /// The number that, modulo the number of partitions, is the partition of `id`.
    pub fn hash(self, id: &[u8]) -> u16 {
        partition_hash(tag_of(id).filter(|_| self == Self::ByTag).unwrap_or(id))
    }
}

/// As in Redis: what is between the first `{` and the next `}`, unless that is nothing.
pub(crate) fn tag_of(id: &[u8]) -> Option<&[u8]> {
    let rest = &id[id.iter().position(|&byte| byte == b'{')? + 1..];
    let tag = &rest[..rest.iter().position(|&byte| byte == b'}')?];
    (!tag.is_empty()).then_some(tag)
}

/// How a store spreads its ids.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The number of partitions.
    pub partitions: u16,
    /// How an id is hashed.
    pub placing: Placing,
}

impl Layout {
    /// The number of the partition that has `id`.
    pub fn partition_of(self, id: impl AsRef<[u8]>) -> u16 {
        self.placing.hash(id.as_ref()) % self.partitions
    }

    /// Sends a step on a tagged id to the partition of that tag, if this store places ids so.
    pub(crate) fn place<T>(self, step: &mut Step<T>) {
        let Some(hash) = step.tag_hash.take() else { return };
        step.invocation.placed_by = Some(self.placing);
        if self.placing == Placing::ByTag {
            step.invocation.partition_hash = hash;
        }
    }

    /// The same, and checks what the step requires of the layout.
    pub(crate) fn fit<T>(self, step: &mut Step<T>) -> Result<(), CallError> {
        self.place(step);
        step.requirement.take().map_or(Ok(()), |check| check(self))
    }
}

impl Store {
    /// How this store spreads its ids.
    pub fn layout(&self) -> Layout {
        Layout { partitions: self.partitions().end, placing: self.shared.record.read().placing() }
    }

    /// Makes a caller's step ready to get a request id, and to be queued.
    pub fn prepare(&self, step: &mut Step<()>) -> Result<(), CallError> {
        // Reading the layout takes a lock, which most steps can do without.
        if step.tag_hash.is_some() || step.requirement.is_some() {
            self.layout().fit(step)?;
        }
        // A team's own Lua need not take care to refuse before its first write.
        if step.invocation.definition.module.is_own {
            AtomicSteps::wrap(self.layout(), step, Wrapping::Undoable);
        }
        Ok(())
    }

    /// Has a prepared built-in write refused with errorcode 5 if it would change nothing.
    pub fn require_change(&self, step: &mut Step<()>) {
        if step.effect() != Effect::Read && step.invocation.parts.is_none() {
            AtomicSteps::wrap(self.layout(), step, Wrapping::RequiringChange);
        }
    }

    /// Has the request id of a prepared step go by `identity`, and by none of the step's arguments.
    ///
    /// A retry with other operations is refused, since the stored result is not theirs.
    pub fn identify(&self, mut step: Step<()>, mut identity: Identity) -> Step<()> {
        let parts = step.invocation.parts.iter().flat_map(|parts| &parts.definitions);
        for definition in parts.chain([&step.invocation.definition]) {
            identity.add(&definition.linkage().0, false);
        }
        step.invocation.partition_hash %= self.partitions().end;
        step.identified_by(identity)
    }

    /// Changes the rule of a store that has no tagged id yet.
    pub async fn set_placing(&self, placing: Placing) -> Result<(), Error> {
        let is_by_tag = placing == Placing::ByTag;
        self.ask_all(|partition| SET.within(partition).arg("is_by_tag", is_by_tag)).await?;
        self.update_record(|record| record.placed_by_tag = is_by_tag.into());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use ranknode_testbed::Redis;

    use super::*;
    use crate::StoreConfig;
    use crate::test_operations::ADD;

    #[tokio::test]
    async fn a_step_that_was_placed_before_the_rule_changed_is_refused() {
        let redis = Redis::start();
        let store = Store::open(StoreConfig::new(redis.url().parse().unwrap())).await.unwrap();
        let add = || ADD.on("counter", &"{a}b".into()).arg("amount", 1);
        let mut waiting = add();
        store.layout().place(&mut waiting);
        store.set_placing(Placing::WholeId).await.unwrap();
        assert!(store.ask(waiting).await.unwrap_err().message.contains("how ids are placed"));
        assert_eq!(store.ask(add()).await, Ok(1));
    }

    #[test]
    fn a_tag_is_found_as_redis_finds_it() {
        let redis = Redis::with("cluster-enabled yes");
        for id in ["a", "{a}b", "b{a}{c}", "{}a", "{}{a}", "{{a}}", "}a{", "{a", "玩{家}"] {
            let slot: u16 = redis.run(&format!("CLUSTER KEYSLOT {id}"));
            assert_eq!(Placing::ByTag.hash(id.as_bytes()) % 16_384, slot, "{id}");
            assert_eq!(Placing::WholeId.hash(id.as_bytes()), partition_hash(id.as_bytes()));
        }
    }
}
