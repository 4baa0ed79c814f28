//! The peer that a team would write for itself: one script for each call, with the same guarantees, sent
//! straight to Redis by `redis-benchmark`.

use std::process::Command;

use ranknode_testbed::{Redis, Run};
use redis::cmd;

use crate::rig::{Load, Measured, RequestIds, Setting};

/// The goods or members that scattered calls pick from.
pub const SCATTERED: u32 = 10_000;

#[derive(Clone, Copy)]
pub enum Direct {
    Reserve,
    ScatteredReserve,
    Grab,
    Submit,
}

impl Direct {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Reserve => "Reserve, one good",
            Self::ScatteredReserve => "Reserve, 10,000 goods",
            Self::Grab => "Grab",
            Self::Submit => "SubmitScore, 10,000 members",
        }
    }

    /// The words for `ranknode-cli bench` that make the same calls.
    pub fn workload(self) -> String {
        match self {
            Self::Reserve => "reserve".to_owned(),
            Self::ScatteredReserve => format!("reserve --goods {SCATTERED}"),
            Self::Grab => "grab".to_owned(),
            Self::Submit => format!("submit --size {SCATTERED}"),
        }
    }

    pub fn bench(self, setting: Setting, load: Load) -> Measured {
        let (redis, calls) = (setting.redis(), load.calls);
        let measured = Self::send(&self.prepare(&redis, setting, load));

        // Users and ids are picked at random, so a few come twice and change nothing.
        let is_nearly_all = |count: u32| count > calls / 100 * 99;
        assert!(is_nearly_all(self.count_effects(&redis)), "direct calls did not do their work");
        assert!(!setting.has_ledger || is_nearly_all(redis.run("XLEN journal")));
        assert!(setting.request_ids == RequestIds::None || is_nearly_all(redis.run("DBSIZE")));
        measured
    }

    /// Runs `redis-benchmark` with these words.
    pub fn send(words: &str) -> Measured {
        parse(&Run::of(Command::new("redis-benchmark").args(words.split(' ')), "").succeeded())
    }

    /// Gives Redis the script and its data. Returns the words for [`send`](Self::send).
    pub fn prepare(self, redis: &Redis, setting: Setting, load: Load) -> String {
        let Load { connections, depth, calls } = load;
        let (source, arguments) = self.store_data(redis, calls);
        let script: String = redis.query(cmd("SCRIPT").arg("LOAD").arg(source)).unwrap();
        // Each `__rand_int__` becomes a number of its own below `range`, so an id takes several of a small one.
        let (range, id_numbers) = match self {
            Self::Reserve | Self::Grab => (2_000_000_000, 1),
            Self::ScatteredReserve | Self::Submit => (SCATTERED, 3),
        };
        let mut words = format!(
            "-p {} -c {connections} -P {depth} -n {calls} -r {range} --csv EVALSHA {script} {arguments}",
            redis.port
        );
        if setting.request_ids != RequestIds::None {
            words += &format!(" request:{}", "__rand_int__".repeat(id_numbers));
        }
        if setting.has_ledger {
            words += " journal";
        }
        words
    }

    /// Stores what the calls need. Returns the script, and its keys and arguments.
    fn store_data(self, redis: &Redis, calls: u32) -> (&'static str, &'static str) {
        match self {
            Self::Reserve | Self::ScatteredReserve => {
                let mut goods = redis::pipe();
                for key in good_keys() {
                    goods.cmd("HSET").arg(key).arg(&["total", "1000000000", "released", "0"]);
                }
                goods.exec(&mut redis.connection()).unwrap();
                let is_scattered = matches!(self, Self::ScatteredReserve);
                let arguments =
                    if is_scattered { "1 good:__rand_int__ 1" } else { "1 good:000000000000 1" };
                (include_str!("reserve.lua"), arguments)
            }
            Self::Grab => {
                for _ in 0..=calls / 10_000 {
                    redis.query::<()>(cmd("RPUSH").arg("shares").arg(vec![100; 10_000])).unwrap();
                }
                (include_str!("grab.lua"), "2 shares grabs __rand_int__")
            }
            Self::Submit => {
                (include_str!("submit.lua"), "3 ranking members arrivals __rand_int__ __rand_int__")
            }
        }
    }

    fn count_effects(self, redis: &Redis) -> u32 {
        match self {
            Self::Reserve | Self::ScatteredReserve => {
                let mut counts = redis::pipe();
                for key in good_keys() {
                    counts.cmd("HGET").arg(key).arg("released");
                }
                counts.query::<Vec<u32>>(&mut redis.connection()).unwrap().iter().sum()
            }
            Self::Grab => redis.run("HLEN grabs"),
            Self::Submit => redis.run("GET arrivals"),
        }
    }
}

/// `redis-benchmark` writes its random numbers with 12 digits.
fn good_keys() -> impl Iterator<Item = String> {
    (0..SCATTERED).map(|number| format!("good:{number:012}"))
}

fn parse(table: &str) -> Measured {
    let cells = table.lines().last().unwrap().split(',');
    let row: Vec<f64> = cells.filter_map(|cell| cell.trim_matches('"').parse().ok()).collect();
    let [calls_per_second, _mean, _least, p50_ms, _p95, p99_ms, _most] = row[..] else {
        panic!("{table}")
    };
    Measured { calls_per_second, p50_ms, p99_ms }
}
