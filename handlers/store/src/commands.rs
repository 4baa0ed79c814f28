//! Finds the Redis commands that the Lua runs, so that `permissions.lua` can check that the user may.

use std::sync::LazyLock;

/// The commands that Lua may run, by the least number of arguments that they take. If a command takes a
/// key, that is its first argument, and any second key is the next.
const BY_ARITY: [&str; 5] = [
    "TIME",
    "DEL EXISTS GET HGETALL HKEYS HLEN HVALS LLEN MGET PERSIST PEXPIRETIME SCAN SCARD SMEMBERS STRLEN \
     TYPE UNLINK XLEN ZCARD",
    "APPEND COPY HDEL HEXISTS HGET HMGET HSCAN INCRBY LINDEX LPOS PEXPIRE PEXPIREAT RENAME RPUSH SADD SET \
     SISMEMBER SREM SSCAN ZRANK ZREM ZREVRANK ZSCAN ZSCORE",
    "GETRANGE HINCRBY HSET HSETNX LRANGE LREM LSET LTRIM SETRANGE XRANGE XREVRANGE XTRIM ZADD ZCOUNT ZINCRBY \
     ZLEXCOUNT ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE",
    "XADD",
];

/// Words in capitals that are options of commands, or commands that are optional or checked apart.
const OTHER_WORDS: &str = "COUNT EX GT KEEPTTL LIMIT LT MATCH MAXLEN MINID NX PXAT UTC WITHSCORES XX FUNCTION LOAD PSYNC REPLACE REPLCONF WAIT";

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
        source.split('"').filter(is_command).map(Self::only).fold(Self::default(), Self::union)
    }

    pub fn only(name: &str) -> Self {
        match ALL.iter().position(|&(command, _)| command == name) {
            Some(position) => Self(1 << position),
            None => panic!("the Lua has the word {name}, which commands.rs does not list"),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The position of each among all commands, from 1.
    pub fn positions(self) -> impl Iterator<Item = u8> {
        (1..=ALL.len() as u8).filter(move |position| self.0 >> (position - 1) & 1 == 1)
    }

    /// The module `commands`, which lists every command, and has the positions of these as `used`.
    ///
    /// Its strings have single quotes, or the linker would take it to run every command.
    pub fn lua_module(self) -> String {
        let all: String =
            ALL.iter().map(|(name, arity)| format!("{{'{name}',{arity}}},")).collect();
        let used: String = self.positions().map(|position| format!("\\{position}")).collect();
        format!("return {{ {all} used = '{used}' }}")
    }

    #[cfg(test)]
    pub fn names(self) -> Vec<&'static str> {
        self.positions().map(|position| ALL[usize::from(position) - 1].0).collect()
    }
}

#[cfg(test)]
mod tests {
    use ranknode_testbed::Redis;

    use super::*;

    #[test]
    fn commands_are_told_from_their_options() {
        let source = r#"call("ZADD", key, "LT", 1, "A") call("TIME")"#;
        assert_eq!(Commands::used_in(source).names(), ["TIME", "ZADD"]);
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
