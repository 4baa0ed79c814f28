//! Overwrites keys that callers are using, as a careless program might, and then puts them back.

use std::thread::sleep;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use ranknode_testbed::Redis;
use redis::cmd;

/// The start of the key of an envelope's shares, which exists only while the envelope is open.
const SHARES: &str = "envelope:redEnvelopeId:";

/// The keys of an open envelope are found through its shares.
const ENVELOPE_KEYS: [&str; 4] =
    [SHARES, "envelope:record:", "ranknode:envelope:", "ranknode:grabs:"];

const OTHER_KEYS: [&str; 15] = [
    "goods:*",
    "ranknode:buyers:*",
    "ranknode:holds:*",
    "ranknode:cart:*",
    "ranknode:good-deadlines",
    "ranknode:envelope-deadlines",
    "ranknode:balances:*",
    "ranknode:currencies",
    "playerInfo:[0-9]*",
    "Rank:PlayerLv",
    "ranknode:level-arrivals",
    "ranknode:*:sums",
    "ranknode:request-log:*",
    "ranknode:store",
    "ranknode:journal-2",
];

pub fn some_keys(redis: &Redis, outage: Duration, random: &mut StdRng) {
    let find = |pattern: &str| redis.run::<Vec<String>>(&format!("KEYS *{pattern}"));
    let mut keys = Vec::new();
    for shares in find(&format!("{SHARES}*")).sample(random, 3).collect::<Vec<_>>() {
        keys.push(shares.replace(SHARES, ENVELOPE_KEYS.choose(random).unwrap()));
    }
    for pattern in OTHER_KEYS.sample(random, 2).collect::<Vec<_>>() {
        keys.extend(find(pattern).sample(random, 3).cloned());
    }
    let apply = |action| {
        for key in &keys {
            let script = include_str!("damage.lua");
            redis.query::<()>(cmd("EVAL").arg(script).arg(1).arg(key).arg(action)).unwrap();
        }
    };
    apply("damage");
    sleep(outage);
    apply("mend");
}
