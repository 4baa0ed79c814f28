//! Three nodes with their Redis and their ledger.

use std::collections::BTreeMap;
use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ranknode_testbed::{
    Cluster, Endpoint, Engine, Node, PATIENCE, Proxy, Redis, Sentinels, Sql, ranknode_within,
};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Topology {
    Single,
    Endpoint,
    Sentinel,
    Cluster,
}

impl Topology {
    pub fn usual_ledger(self) -> Engine {
        match self {
            Self::Single => Engine::Sqlite,
            Self::Endpoint | Self::Sentinel => Engine::Mysql,
            Self::Cluster => Engine::Postgres,
        }
    }
}

pub enum Store {
    Single(Box<Redis>, Proxy),
    Endpoint(Box<Endpoint>),
    Sentinel(Sentinels),
    Cluster(Cluster),
}

pub struct Rig {
    /// Each node, and the proxy through which callers reach it.
    pub nodes: Vec<(Node, Proxy)>,
    pub store: Store,
    pub sql: Sql,
    flags: Vec<String>,
}

impl Rig {
    /// The nodes are told only where their Redis and their ledger are, and perhaps `--async-ledger`.
    pub fn start(topology: Topology, engine: Engine, async_ledger: bool) -> Self {
        let store = match topology {
            Topology::Single => {
                let redis = Redis::start();
                let proxy = Proxy::to(&redis.address());
                Store::Single(Box::new(redis), proxy)
            }
            Topology::Endpoint => Store::Endpoint(Box::new(Endpoint::start())),
            Topology::Sentinel => Store::Sentinel(Sentinels::start()),
            Topology::Cluster => Store::Cluster(Cluster::start()),
        };
        let url = match &store {
            Store::Single(_, proxy) => format!("redis://{}", proxy.address),
            Store::Endpoint(endpoint) => endpoint.url(),
            Store::Sentinel(sentinels) => sentinels.url(),
            Store::Cluster(cluster) => cluster.url(),
        };
        // A node must make its own commits durable on a PostgreSQL that is set to report them early.
        let sql =
            if engine == Engine::Postgres { Sql::start_lazy(engine) } else { Sql::start(engine) };
        let flags = ["--redis", &url, "--ledger", &sql.url];
        let start_node = |_| {
            let node = Node::start(
                &[&flags[..], async_ledger.then_some("--async-ledger").as_slice()].concat(),
            );
            let proxy = Proxy::to(&node.address);
            (node, proxy)
        };
        Self {
            nodes: (0..3).map(start_node).collect(),
            flags: flags.map(str::to_owned).into(),
            store,
            sql,
        }
    }

    /// Where callers reach the nodes.
    pub fn addresses(&self) -> Vec<String> {
        self.nodes.iter().map(|(_, proxy)| proxy.address.clone()).collect()
    }

    /// What the audit finds, if anything.
    pub fn audit(&self) -> Option<String> {
        let words: Vec<_> = self.flags.iter().map(String::as_str).chain(["audit"]).collect();
        let audit = ranknode_within(5 * PATIENCE, &words);
        (audit.code != 0).then(|| format!("audit: {:.2000}{}", audit.out, audit.err))
    }

    /// A problem for each node whose alerts do not come to be those `expected`. On a busy machine, a replica or the
    /// ledger can be slow enough for a true alert, which then ends by itself.
    pub fn wrong_alerts(&self, expected: &[&str]) -> Vec<String> {
        let started = Instant::now();
        let lasting = |(node, _): &(Node, Proxy)| loop {
            let alerts = node.alerts();
            if alerts == expected {
                return None;
            } else if started.elapsed() > PATIENCE {
                return Some(format!("the alerts are {alerts:?}, and not {expected:?}"));
            }
            sleep(Duration::from_millis(200));
        };
        self.nodes.iter().filter_map(lasting).collect()
    }

    /// Crashes the SQL server, or moves SQLite's file away.
    pub fn take_sql_away(&mut self) {
        match self.sql.process {
            Some(_) => self.sql.kill(),
            None => fs::rename(self.sql.file(), self.sql.file().with_file_name("away")).unwrap(),
        }
    }

    pub fn bring_sql_back(&mut self) {
        match self.sql.process {
            Some(_) => self.sql.restart(),
            None => fs::rename(self.sql.file().with_file_name("away"), self.sql.file()).unwrap(),
        }
    }
}

impl Store {
    pub fn master(&self, slot: u16) -> &Redis {
        match self {
            Self::Single(redis, _) => redis,
            Self::Endpoint(endpoint) => &endpoint.servers[0],
            Self::Sentinel(sentinels) => &sentinels.servers[sentinels.master()],
            Self::Cluster(cluster) => &cluster.servers[cluster.master_of(slot)],
        }
    }

    pub fn masters(&self) -> Vec<&Redis> {
        match self {
            Self::Cluster(cluster) => {
                cluster.servers.iter().filter(|server| server.is_master()).collect()
            }
            _ => vec![self.master(0)],
        }
    }

    pub fn servers(&mut self) -> &mut [Redis] {
        match self {
            Self::Single(redis, _) => std::slice::from_mut(redis),
            Self::Endpoint(endpoint) => &mut endpoint.servers,
            Self::Sentinel(sentinels) => &mut sentinels.servers,
            Self::Cluster(cluster) => &mut cluster.servers,
        }
    }

    /// The positions among the servers of the master of `slot` and of its replica.
    pub fn pair(&self, slot: u16) -> (usize, usize) {
        match self {
            Self::Single(..) => unreachable!("it has no replica"),
            Self::Endpoint(_) => (0, 1),
            Self::Sentinel(sentinels) => (sentinels.master(), 1 - sentinels.master()),
            Self::Cluster(cluster) => (cluster.master_of(slot), cluster.replica_of(slot)),
        }
    }

    /// By id, the values in each hash whose key has `family` before that id, in any partition.
    pub fn hashes<T: redis::FromRedisValue>(
        &self,
        family: &str,
    ) -> BTreeMap<String, BTreeMap<String, T>> {
        let hashes_on = |master: &Redis| {
            let keys: Vec<String> = master.run(&format!("KEYS *{family}*"));
            let read = |key: &String| {
                (
                    key.split_once(family).unwrap().1.to_owned(),
                    master.run(&format!("HGETALL {key}")),
                )
            };
            keys.iter().map(read).collect::<Vec<_>>()
        };
        self.masters().into_iter().flat_map(hashes_on).collect()
    }

    /// The proxy before Redis. Sentinel and Cluster can have none, since they tell nodes where to connect.
    pub fn proxy(&self) -> Option<&Proxy> {
        match self {
            Self::Single(_, proxy) => Some(proxy),
            Self::Endpoint(endpoint) => Some(&endpoint.proxy),
            Self::Sentinel(_) | Self::Cluster(_) => None,
        }
    }

    /// Waits until every master has a replica, where there are any.
    pub fn wait_until_settled(&self) {
        match self {
            Self::Single(..) => {}
            Self::Endpoint(endpoint) => endpoint.wait_until_settled(),
            Self::Sentinel(sentinels) => sentinels.wait_until_settled(),
            Self::Cluster(cluster) => cluster.wait_until_settled(),
        }
    }
}
