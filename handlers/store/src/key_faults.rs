//! Finds what is wrong with the declared families of keys, before a node or a job touches Redis.

use crate::keys::{KeyFamily, OWN_NAME_START, Placement, RedisType};

/// Later releases add their keys under this start.
const RESERVED_START: &str = "ranknode:";

pub(crate) fn find(families: &[&KeyFamily]) -> Vec<String> {
    let mut faults = Vec::new();
    for (position, family) in families.iter().enumerate() {
        let clashes = families[..position].iter().filter(|other| clash(family, other));
        faults.extend(
            clashes.map(|other| format!("{} clash with {}", describe(family), describe(other))),
        );
        if family.name.starts_with(OWN_NAME_START) {
            faults.extend(why_unfit(family).map(|cause| format!("{} {cause}", describe(family))));
        }
    }
    faults
}

/// Whether they share a name, or a key of one could pose as a key of the other.
fn clash(one: &KeyFamily, other: &KeyFamily) -> bool {
    let covers = |outer: &str, inner: &str| {
        outer == inner || outer.ends_with(':') && inner.starts_with(outer)
    };
    one.name == other.name || covers(one.start, other.start) || covers(other.start, one.start)
}

fn why_unfit(family: &KeyFamily) -> Option<&'static str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-:".contains(&byte);
    let has_id =
        matches!(family.placement, Placement::ById | Placement::ByUser | Placement::ByPlayer);
    if family.start.is_empty() || !family.start.bytes().all(is_plain) {
        Some("may have only ASCII letters, digits, '_', '.', '-' and ':'")
    } else if family.start.starts_with(RESERVED_START) {
        Some("clash with ranknode's keys, which start with \"ranknode:\"")
    } else if family.redis_type == RedisType::Stream {
        Some("cannot be streams: the types are String, Hash, List, Set and Zset")
    } else if !has_id && !matches!(family.placement, Placement::First) {
        Some("must be placed ByPlayer, ByUser, ById or First")
    } else if has_id && !family.start.ends_with(':') {
        Some("are followed by an id, so they must end with ':'")
    } else {
        None
    }
}

fn describe(KeyFamily { name, start, declared_at, .. }: &KeyFamily) -> String {
    match name.strip_prefix(OWN_NAME_START) {
        Some(name) => format!("your keys {start:?} ({name}, at {declared_at})"),
        None => format!("ranknode's keys {start:?} ({name})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family(name: &'static str, start: &'static str) -> KeyFamily {
        let (redis_type, placement) = (RedisType::Hash, Placement::ById);
        KeyFamily { name, start, redis_type, placement, declared_at: "main.rs:1" }
    }

    #[test]
    fn no_key_can_pose_as_one_of_another_family() {
        let ours = family("good", "goods:a:");
        for start in ["goods:", "goods:a:", "goods:a:b:"] {
            assert_eq!(
                find(&[&ours, &family("own.gift", start)]),
                [format!(
                    r#"your keys "{start}" (gift, at main.rs:1) clash with ranknode's keys "goods:a:" (good)"#
                )]
            );
        }
        assert!(find(&[&ours, &family("own.good", "goods:b:")]).is_empty());
    }

    #[test]
    fn keys_that_a_backup_could_not_place_are_refused() {
        for (unfit, cause) in [
            (family("own.a", "gift"), "must end with ':'"),
            (family("own.a", "{gift}:"), "only ASCII letters"),
            (family("own.a", "ranknode:gift:"), "clash with ranknode's keys"),
            (
                KeyFamily { redis_type: RedisType::Stream, ..family("own.a", "a:") },
                "cannot be streams",
            ),
            (KeyFamily { placement: Placement::Local, ..family("own.a", "a:") }, "must be placed"),
        ] {
            assert!(find(&[&unfit]).concat().contains(cause), "{cause}");
        }
    }
}
