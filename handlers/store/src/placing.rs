//! Which partition an id belongs to.
//!
//! A store keeps the rule that it was made with, since its keys and request ids are found by it.

use crate::keys::partition_hash;
use crate::modules::store_lua;
use crate::{Effect, Error, Operation, Step, Store};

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
}

impl Store {
    /// How this store spreads its ids.
    pub fn layout(&self) -> Layout {
        Layout { partitions: self.partitions().end, placing: self.shared.record.read().placing() }
    }

    /// Sends a step on a tagged id to the partition of that tag, if this store places ids so.
    pub fn place<T>(&self, step: &mut Step<T>) {
        step.use_tag_if(|| self.layout().placing == Placing::ByTag);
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
