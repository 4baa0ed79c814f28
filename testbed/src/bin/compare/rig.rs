//! A Redis and a node, set up one way, and `ranknode-cli bench` against them.

use ranknode_testbed::{Engine, Node, PATIENCE, Redis, Sql, cli_within};
use serde::Deserialize;

/// The guarantees that are on.
#[derive(Clone, Copy)]
pub struct Setting {
    pub request_ids: RequestIds,
    pub has_ledger: bool,
    pub has_fsync: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RequestIds {
    None,
    Numbered,
    Own,
}

/// How hard callers push. `depth` is the calls in flight on each connection.
#[derive(Clone, Copy)]
pub struct Load {
    pub connections: u32,
    pub depth: u32,
    pub calls: u32,
}

impl Setting {
    pub const PLAIN: Self =
        Self { request_ids: RequestIds::None, has_ledger: false, has_fsync: false };
    pub const OWN_IDS: Self = Self { request_ids: RequestIds::Own, ..Self::PLAIN };
    pub const IDS: Self = Self { request_ids: RequestIds::Numbered, ..Self::PLAIN };
    pub const IDS_AND_LEDGER: Self = Self { has_ledger: true, ..Self::IDS };
    pub const ALL: Self = Self { has_fsync: true, ..Self::IDS_AND_LEDGER };

    pub fn persistence(self) -> [[&'static str; 2]; 2] {
        [["appendonly", if self.has_fsync { "yes" } else { "no" }], ["appendfsync", "always"]]
    }

    fn redis_settings(self) -> String {
        self.persistence().map(|line| line.join(" ")).join("\n")
    }

    pub fn redis(self) -> Redis {
        Redis::with(&self.redis_settings())
    }

    /// It counts nothing until it is told to.
    pub fn redis_under_callgrind(self) -> Redis {
        let tool = [
            "valgrind",
            "--tool=callgrind",
            "--instr-atstart=no",
            "--callgrind-out-file=callgrind.out",
        ];
        Redis::under(&tool, &self.redis_settings())
    }

    pub fn describe(self) -> String {
        let ids = match self.request_ids {
            RequestIds::None => "no ids",
            RequestIds::Numbered => "ids",
            RequestIds::Own => "own ids",
        };
        let others = [(self.has_ledger, ", ledger"), (self.has_fsync, ", fsync")];
        others
            .iter()
            .filter(|(is_on, _)| *is_on)
            .fold(ids.to_owned(), |text, (_, name)| text + name)
    }
}

pub struct Rig {
    pub node: Node,
    pub redis: Redis,
    pub sql: Option<Sql>,
    setting: Setting,
}

#[derive(Deserialize)]
pub struct Measured {
    pub calls_per_second: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
}

impl Rig {
    pub fn start(setting: Setting) -> Self {
        Self::on(setting.redis(), setting)
    }

    pub fn on(redis: Redis, setting: Setting) -> Self {
        let sql = setting.has_ledger.then(|| Sql::start(Engine::Sqlite));
        let ledger = sql.as_ref().map_or("none", |sql| &sql.url);
        // A direct script neither waits for SQL nor minds how Redis is set. Nor does a private store wait.
        let node = Node::start(&[
            "--async-ledger",
            "--allow-unsafe-redis",
            "--redis",
            &redis.url(),
            "--ledger",
            ledger,
            "--ledger-backlog",
            "100000000",
        ]);
        Self { node, redis, sql, setting }
    }

    /// Runs `ranknode-cli bench` with `words`, and returns one result for each workload among them.
    pub fn bench(&self, words: &str) -> Vec<Measured> {
        let ids = match self.setting.request_ids {
            RequestIds::None => "",
            RequestIds::Numbered => " --request-ids",
            RequestIds::Own => " --own-ids",
        };
        bench(&self.node.address, &format!("{words}{ids}"))
    }
}

/// Runs `ranknode-cli bench` against `address`, and panics if any reply is an error or wrong.
pub fn bench(address: &str, words: &str) -> Vec<Measured> {
    let words: Vec<_> =
        ["--addr", address, "bench", "--json"].into_iter().chain(words.split(' ')).collect();
    // Filling the largest board takes minutes.
    cli_within(20 * PATIENCE, &words, "")
        .succeeded()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
