//! The kinds of keys, which subjects declare, and the partition that each key is in.
//!
//! A key is the namespace, the partition's hash tag, its family's start, and last what a caller chose, so
//! that no id can pose as another key. Lua gets the starts as its module `store.keys`.

use std::sync::LazyLock;

use serde::Serialize;

use crate::Error;

/// A kind of key.
pub struct KeyFamily {
    /// What Lua calls it.
    pub name: &'static str,
    /// The key, or its start if this ends with a colon.
    pub start: &'static str,
    /// Its type in Redis.
    pub redis_type: RedisType,
    /// Where its keys belong.
    pub placement: Placement,
    /// The file and the line that declare it.
    pub declared_at: &'static str,
}

inventory::collect!(KeyFamily);

/// The type of a key, which Lua gets as the word that `TYPE` gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "these are Redis's own names")]
pub enum RedisType {
    Hash,
    List,
    Set,
    Stream,
    String,
    Zset,
}

/// Which partition a key belongs in. An import needs that, to load a backup into another layout.
#[derive(Clone, Copy)]
pub enum Placement {
    /// The key is in the first partition.
    First,
    /// The rest of the key is an id, and the key is in that id's partition.
    ById,
    /// The same, where that id is a user's. An erasure of the user deletes the key.
    ByUser,
    /// The rest of the key is a player's id, and the key is in the first partition, as the player is. An
    /// erasure of the player deletes the key.
    ByPlayer,
    /// The key is in the partition of the id that this function finds in the rest of the key.
    ByIdIn(fn(&[u8]) -> Option<&[u8]>),
    /// The rest of the key starts with its partition hash, in four hexadecimal digits.
    ByDigits,
    /// Each partition has such a key, whose members are ids of that partition.
    ByMember,
    /// The same, where this function finds the id in each member.
    ByMemberIn(fn(&[u8]) -> Option<&[u8]>),
    /// Each partition has a copy.
    Everywhere,
    /// The key describes its partition and holds no user's data, so a backup leaves it out.
    Local,
}

/// Declares key families, each as `NAME: START, REDIS_TYPE, PLACEMENT;`.
#[macro_export]
macro_rules! key_families {
    (@named $name:expr, $start:expr, $type:ident, $($placement:tt)+) => {
        $crate::inventory::submit!($crate::keys::KeyFamily {
            name: $name,
            start: $start,
            redis_type: $crate::keys::RedisType::$type,
            placement: $crate::keys::Placement::$($placement)+,
            declared_at: concat!(file!(), ":", line!()),
        });
    };
    ($($name:ident: $start:expr, $type:ident, $placement:ident $(($finder:expr))?;)+) => {
        $($crate::key_families!(@named stringify!($name), $start, $type, $placement $(($finder))?);)+
    };
}

/// How the name of a family starts if a team has declared it for its own methods. So no later release can
/// take such a name.
pub const OWN_NAME_START: &str = "own.";

/// The start of the key of an ordinary request id.
pub const REQUEST: &str = "ranknode:request:";

/// The start of the key of a log of numbered request ids. A backup has those as ordinary ones.
pub const REQUEST_LOG: &str = "ranknode:request-log:";

/// The key of a partition's record.
pub(crate) const RECORD: &str = "ranknode:store";

key_families! {
    request: REQUEST, String, ByDigits;
    request_log: REQUEST_LOG, String, Local;
    store: RECORD, Hash, Local;
    writer: "ranknode:writer:", String, Local;
    journal: "ranknode:journal-2", Stream, Local;
    aside: "ranknode:aside:", String, Local;
}

/// The one key that a batch declares. It never exists, so while its slot is being moved Redis answers
/// ASK instead of running the batch, which could otherwise find only some of a partition's keys.
pub(crate) const ABSENT: &str = "ranknode:absent";

const SLOT_BITS: u32 = 14;
const NAMESPACE_BYTES: usize = 64;

impl KeyFamily {
    /// Every family, in the order of their names.
    pub fn all() -> &'static [&'static Self] {
        static ALL: LazyLock<Vec<&KeyFamily>> = LazyLock::new(|| {
            let mut families: Vec<_> = inventory::iter::<KeyFamily>.into_iter().collect();
            families.sort_by_key(|family| family.name);
            families
        });
        &ALL
    }

    /// The family of a key that is given without its partition's prefix, and the rest of the key.
    pub fn of(key: &[u8]) -> Option<(&'static Self, &[u8])> {
        Self::all().iter().find_map(|&family| Some((family, rest_after(family.start, key)?)))
    }

    /// The family that was declared with this name.
    pub fn named(name: &str) -> &'static Self {
        Self::all().iter().find(|family| family.name == name).expect("a declared name")
    }

    /// The families that a team has declared for its own methods, each with the name that it gave.
    pub fn own() -> impl Iterator<Item = (&'static str, &'static Self)> {
        Self::all()
            .iter()
            .filter_map(|&family| Some((family.name.strip_prefix(OWN_NAME_START)?, family)))
    }
}

/// The rest of `key`, if it is of a family with this `start`. Only a start that ends with a colon has a rest.
pub fn rest_after<'a>(start: &str, key: &'a [u8]) -> Option<&'a [u8]> {
    key.strip_prefix(start.as_bytes()).filter(|rest| rest.is_empty() != start.ends_with(':'))
}

/// The hash by which Redis gives a key its slot, and a store gives an id its partition.
pub(crate) fn partition_hash(id: &[u8]) -> u16 {
    crc16::State::<crc16::XMODEM>::calculate(id)
}

/// The Cluster slot of a partition. Reversing the bits spreads any number of partitions evenly over the
/// slots, and so over the masters. It also gives a partition the same slot however many there are.
pub(crate) fn slot_of(partition: u16) -> u16 {
    partition.reverse_bits() >> (u16::BITS - SLOT_BITS)
}

/// What every key of a partition starts with.
pub(crate) fn prefix(namespace: Option<&str>, slot: Option<u16>) -> String {
    let mut prefix = namespace.map(|namespace| format!("{namespace}:")).unwrap_or_default();
    if let Some(slot) = slot {
        let hashes_to_slot = |tag: &u32| {
            partition_hash(itoa::Buffer::new().format(*tag).as_bytes()) % (1 << SLOT_BITS) == slot
        };
        let tag = (0..).find(hashes_to_slot).expect("some number hashes to every slot");
        prefix += &format!("{{{tag}}}");
    }
    prefix
}

/// Refuses a namespace whose keys could be taken for those of another, or that has pattern characters.
pub(crate) fn check_namespace(namespace: &str) -> Result<(), Error> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    if !(1..=NAMESPACE_BYTES).contains(&namespace.len()) || !namespace.bytes().all(is_plain) {
        return Err(Error::Setup(format!(
            "--namespace takes 1 to {NAMESPACE_BYTES} ASCII letters, digits, '_', '.' or '-'"
        )));
    }
    if KeyFamily::all().iter().any(|family| family.start.split(':').next() == Some(namespace)) {
        return Err(Error::Setup(format!(
            "--namespace {namespace} is how keys without a namespace start: choose another"
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored keys are found by these numbers, so they can never change.
    #[test]
    fn partitions_and_their_tags_are_fixed() {
        assert_eq!(partition_hash(b"123456789"), 0x31c3);
        assert_eq!([0, 1, 2, 3].map(slot_of), [0, 8192, 4096, 12288]);
        assert_eq!(prefix(Some("eu"), Some(0)), "eu:{3560}");
        assert_eq!(prefix(None, None), "");
    }
}
