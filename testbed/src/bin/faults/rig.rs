//! Three nodes with their Redis and their ledger, and what can be done to them.

use std::thread::sleep;
use std::time::Duration;

use rand::RngExt;
use rand::rngs::StdRng;
use ranknode_testbed::{Cluster, Engine, Node, Proxy, Redis, Sentinels, Sql, ranknode};
use rustix::process::Signal;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Topology {
    Single,
    Sentinel,
    Cluster,
}

impl Topology {
    pub fn usual_ledger(self) -> Engine {
        match self {
            Self::Single => Engine::Sqlite,
            Self::Sentinel => Engine::Mysql,
            Self::Cluster => Engine::Postgres,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    KillNode,
    FreezeNode,
    LoseNodeReplies,
    DelayNodeReplies,
    FlushScripts,
    CutRedisConnections,
    RestartRedis,
    LoseRedisReplies,
    DelayRedisReplies,
    HoldBackBatch,
    CrashMaster,
    SwitchMaster,
    MoveSlot,
    KillSql,
}

enum Store {
    /// Only here can a proxy stand before Redis, since Sentinel and Cluster tell nodes where to connect.
    Single(Box<Redis>, Proxy),
    Sentinel(Sentinels),
    Cluster(Cluster),
}

pub struct Rig {
    nodes: Vec<(Node, Proxy)>,
    flags: Vec<String>,
    store: Store,
    sql: Sql,
}

impl Rig {
    pub fn start(topology: Topology, engine: Engine) -> Self {
        let store = match topology {
            Topology::Single => {
                let redis = Redis::start();
                let proxy = Proxy::to(&redis.address());
                Store::Single(Box::new(redis), proxy)
            }
            Topology::Sentinel => Store::Sentinel(Sentinels::start()),
            Topology::Cluster => Store::Cluster(Cluster::start()),
        };
        let (url, replicas) = match &store {
            Store::Single(_, proxy) => (format!("redis://{}", proxy.address), "0"),
            Store::Sentinel(sentinels) => (sentinels.url(), "1"),
            Store::Cluster(cluster) => (cluster.url(), "1"),
        };
        let sql = Sql::start(engine);
        let flags = ["--redis", &url, "--min-replicas", replicas, "--ledger", &sql.url];
        let start_node = |_| {
            let node = Node::start(&flags);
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
    pub fn entrances(&self) -> Vec<String> {
        self.nodes.iter().map(|(_, proxy)| proxy.address.clone()).collect()
    }

    pub fn possible_faults(&self) -> Vec<Fault> {
        use Fault::*;

        let mut faults = vec![
            KillNode,
            FreezeNode,
            LoseNodeReplies,
            DelayNodeReplies,
            FlushScripts,
            CutRedisConnections,
            RestartRedis,
        ];
        faults.extend(match self.store {
            Store::Single(..) => &[LoseRedisReplies, DelayRedisReplies, HoldBackBatch][..],
            Store::Sentinel(_) => &[CrashMaster, SwitchMaster],
            Store::Cluster(_) => &[CrashMaster, SwitchMaster, MoveSlot],
        });
        faults.extend(self.sql.process.as_ref().map(|_| KillSql));
        faults
    }

    /// Returns once what was broken has been mended.
    pub fn inflict(&mut self, fault: Fault, random: &mut StdRng) {
        // On both sides of the callers' patience, and of the 2 s that a node gives Redis.
        let outage = Duration::from_millis(random.random_range(50..2_500));
        let (node, entrance) = &mut self.nodes[random.random_range(0..3)];
        // The slots of the 16 partitions.
        let slot = random.random_range(0..16) * 1_024;
        match (fault, &mut self.store) {
            (Fault::KillNode, _) => node.restart(),
            (Fault::FreezeNode, _) => {
                node.process.signal(Signal::STOP);
                sleep(outage);
                node.process.signal(Signal::CONT);
            }
            (Fault::LoseNodeReplies, _) => entrance.lose_replies_to("params", 10),
            (Fault::DelayNodeReplies, _) => delay(entrance, outage),
            (Fault::KillSql, _) => {
                self.sql.kill();
                sleep(outage);
                self.sql.restart();
            }
            (Fault::FlushScripts, store) => store.master(slot).run("SCRIPT FLUSH"),
            (Fault::CutRedisConnections, store) => {
                store.master(slot).run::<()>("CLIENT KILL TYPE normal");
            }
            (Fault::RestartRedis, Store::Single(redis, _)) => {
                redis.process.kill();
                sleep(outage);
                redis.restart();
            }
            (Fault::RestartRedis, Store::Sentinel(sentinels)) => {
                let replica = 1 - sentinels.master();
                sentinels.servers[replica].restart();
                sentinels.wait_until_settled();
            }
            (Fault::RestartRedis, Store::Cluster(cluster)) => {
                cluster.servers[random.random_range(0..6)].restart();
                cluster.wait_until_settled();
            }
            (Fault::LoseRedisReplies, Store::Single(_, proxy)) => {
                proxy.lose_replies_to("add_exp", 10);
            }
            (Fault::DelayRedisReplies, Store::Single(_, proxy)) => delay(proxy, outage),
            (Fault::HoldBackBatch, Store::Single(_, proxy)) => {
                proxy.hold_back("add_exp", Duration::from_secs(2) + outage);
            }
            (Fault::CrashMaster, Store::Sentinel(sentinels)) => sentinels.crash_master(),
            (Fault::SwitchMaster, Store::Sentinel(sentinels)) => sentinels.switch_master(),
            (Fault::CrashMaster, Store::Cluster(cluster)) => cluster.crash_master_of(slot),
            (Fault::SwitchMaster, Store::Cluster(cluster)) => cluster.switch_master_of(slot),
            (Fault::MoveSlot, Store::Cluster(cluster)) => cluster.move_slot(slot),
            _ => unreachable!("{fault:?} is not possible here"),
        }
    }

    /// What `ranknode audit` finds wrong.
    pub fn audit(&self) -> Option<String> {
        let words: Vec<_> = self.flags.iter().map(String::as_str).chain(["audit"]).collect();
        let audit = ranknode(&words);
        (audit.code != 0).then(|| format!("audit: {:.2000}{}", audit.out, audit.err))
    }
}

impl Store {
    fn master(&self, slot: u16) -> &Redis {
        match self {
            Self::Single(redis, _) => redis,
            Self::Sentinel(sentinels) => &sentinels.servers[sentinels.master()],
            Self::Cluster(cluster) => &cluster.servers[cluster.master_of(slot)],
        }
    }
}

fn delay(proxy: &Proxy, by: Duration) {
    proxy.delay_replies(by);
    sleep(by);
    proxy.delay_replies(Duration::ZERO);
}
