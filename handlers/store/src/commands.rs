//! Finds the Redis commands that the Lua runs, so that `permissions.lua` can check that the user may.

use std::sync::LazyLock;

use crate::packing::pack;

/// The commands that Lua may run, by the least number of arguments that they take. If a command takes a
/// key, that is its first argument.
const BY_ARITY: [&str; 5] = [
    "TIME",
    "DEL EXISTS GET HGETALL HKEYS HLEN HVALS LLEN MGET PERSIST PEXPIRETIME SCAN SCARD SMEMBERS STRLEN \
     TYPE UNLINK XLEN ZCARD",
    "APPEND HDEL HEXISTS HGET HMGET HSCAN INCRBY LINDEX LPOS PEXPIRE PEXPIREAT RPUSH SADD SET SISMEMBER SREM \
     SSCAN ZRANK ZREM ZREVRANK ZSCAN ZSCORE",
    "GETRANGE HINCRBY HSET HSETNX LRANGE LREM LSET LTRIM SETRANGE XRANGE XREVRANGE XTRIM ZADD ZCOUNT ZINCRBY \
     ZLEXCOUNT ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE",
    "XADD",
];

/// Words in capitals that are options of commands, or commands that are optional or checked apart.
const OTHER_WORDS: &str = "COUNT EX GT KEEPTTL LIMIT LT MATCH MAXLEN MINID NX PXAT UTC WITHSCORES XX EVAL PSYNC RENAME REPLCONF WAIT";

/// A set of commands, with a bit for each.
#[derive(Clone, Copy, Default)]
pub(crate) struct Commands(u128);

/// Each command that Lua may run, with its least number of arguments.
static ALL: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
    let with_arity =
        |(arity, words): (usize, &'static str)| words.split(' ').map(move |word| (word, arity));
    BY_ARITY.into_iter().enumerate().flat_map(with_arity).collect()
});

impl Commands {
    /// Those that are quoted in `source`.
    ///
    /// # Panics
    ///
    /// If a quoted word in capitals is unknown, since it may be a command that would go unchecked.
    pub fn used_in(source: &str) -> Self {
        let is_command = |word: &&str| {
            word.len() > 1
                && word.bytes().all(|byte| byte.is_ascii_uppercase())
                && !OTHER_WORDS.split(' ').any(|other| other == *word)
        };
        let only = |word| match ALL.iter().position(|&(command, _)| command == word) {
            Some(position) => Self(1 << position),
            None => panic!("the Lua has the word {word}, which commands.rs does not list"),
        };
        source.split('"').filter(is_command).map(only).fold(Self::default(), Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The values that `permissions.lua` checks.
    pub fn pack(self) -> Vec<u8> {
        let mut out = Vec::with_capacity(256);
        for (command, arity) in self.with_arities() {
            pack(&mut out, &command);
            pack(&mut out, &arity);
        }
        out
    }

    /// Each of them, with its least number of arguments.
    pub fn with_arities(self) -> impl Iterator<Item = (&'static str, usize)> + Clone {
        (0..)
            .zip(ALL.iter())
            .filter(move |(bit, _)| self.0 >> bit & 1 == 1)
            .map(|(_, &command)| command)
    }
}

#[cfg(test)]
mod tests {
    use ranknode_testbed::Redis;

    use super::*;

    #[test]
    fn commands_are_told_from_their_options() {
        let source = r#"call("ZADD", key, "LT", 1, "A") call("TIME")"#;
        assert!(Commands::used_in(source).with_arities().eq([("TIME", 0), ("ZADD", 3)]));
    }

    #[test]
    fn each_arity_is_the_one_that_redis_gives() {
        let redis = Redis::start();
        for (arity, commands) in BY_ARITY.iter().enumerate() {
            for command in commands.split(' ') {
                let info: Vec<Vec<redis::Value>> = redis.run(&format!("COMMAND INFO {command}"));
                let words: i64 = redis::from_redis_value_ref(&info[0][1]).unwrap();
                assert_eq!(words.unsigned_abs() as usize, arity + 1, "{command}");
            }
        }
    }
}
