//! A Redis Cluster of three masters, each with a replica.

use std::process::Command;

use redis::{Value, cmd};

use crate::process::run;
use crate::{Redis, free_port, wait_for, wait_until};

/// A Cluster that fails over within a few seconds.
pub struct Cluster {
    /// The masters and the replicas, in any order.
    pub servers: Vec<Redis>,
}

impl Cluster {
    /// Returns once every slot is served and replicated.
    pub fn start() -> Self {
        let start = |_| {
            Redis::with(&format!(
                "cluster-enabled yes\ncluster-port {}\ncluster-node-timeout 1500\n\
                 cluster-replica-validity-factor 0\ncluster-allow-replica-migration no\n\
                 cluster-require-full-coverage no\nrepl-ping-replica-period 1",
                free_port()
            ))
        };
        let cluster = Self { servers: (0..6).map(start).collect() };
        run(Command::new("redis-cli")
            .args(["--cluster", "create"])
            .args(cluster.servers.iter().map(Redis::address))
            .args(["--cluster-replicas", "1", "--cluster-yes"]));
        cluster.wait_until_settled();
        cluster
    }

    /// The URL to give as `--redis`.
    pub fn url(&self) -> String {
        let hosts: Vec<_> = self.servers[..3].iter().map(Redis::address).collect();
        format!("redis+cluster://{}", hosts.join(","))
    }

    /// Moves every key of `source`, which is no Cluster, to the master of its slot.
    pub fn take_keys_of(&self, source: &Redis) {
        for key in source.run::<Vec<Vec<u8>>>("KEYS *") {
            let slot = self.servers[0].query(cmd("CLUSTER").arg("KEYSLOT").arg(&key)).unwrap();
            let port = self.servers[self.master_of(slot)].port;
            source.query::<()>(cmd("MIGRATE").arg(("127.0.0.1", port, key, 0, 30_000))).unwrap();
        }
    }

    /// The position in `servers` of the master of `slot`.
    pub fn master_of(&self, slot: u16) -> usize {
        wait_for("the Cluster to agree", || self.agreed_master_of(slot, None))
    }

    /// Kills the master of `slot`, waits for its replica to take over, and brings it back.
    pub fn crash_master_of(&mut self, slot: u16) {
        let old = self.master_of(slot);
        self.servers[old].process.kill();
        self.replace_dead_master(slot, old);
    }

    /// Waits for the replica of the dead server at `old` to take `slot` over, and brings that server back.
    pub fn replace_dead_master(&mut self, slot: u16, old: usize) {
        self.wait_for_successor(slot, old);
        self.servers[old].restart();
        self.wait_until_settled();
    }

    /// Waits for the replica of the server at `old`, which does not answer, to take `slot` over.
    pub fn wait_for_successor(&self, slot: u16, old: usize) {
        wait_until("a failover", || {
            self.agreed_master_of(slot, Some(old)).is_some_and(|new| new != old)
        });
    }

    /// Starts the master of `slot` and its replica again with only the data of `snapshot`, or with none.
    pub fn restore(&mut self, slot: u16, snapshot: Option<&[u8]>) {
        let pair = [self.master_of(slot), self.replica_of(slot)];
        pair.iter().for_each(|&server| self.servers[server].replace_files(snapshot));
        pair.iter().for_each(|&server| self.servers[server].restart());
        self.wait_until_settled();
    }

    /// The position in `servers` of the replica of the master of `slot`.
    pub fn replica_of(&self, slot: u16) -> usize {
        let port = self.servers[self.master_of(slot)].port.to_string();
        wait_for("a replica", || {
            self.servers.iter().position(|server| server.info("master_port") == port)
        })
    }

    /// Does a planned failover, in which the replica of the master of `slot` takes over.
    pub fn switch_master_of(&self, slot: u16) {
        let replica = &self.servers[self.replica_of(slot)];
        wait_until("a failover", || {
            replica.is_master()
                || replica.try_run::<()>("CLUSTER FAILOVER").is_ok() && {
                    std::thread::sleep(std::time::Duration::from_millis(500));
                    replica.is_master()
                }
        });
        self.wait_until_settled();
    }

    /// Moves `slot` to another master, some keys at a time, as `redis-cli --cluster reshard` does.
    pub fn move_slot(&self, slot: u16) {
        let from = self.master_of(slot);
        let (source, others) = (&self.servers[from], self.servers.iter().cycle().skip(from + 1));
        let target = others.into_iter().find(|server| server.is_master()).unwrap();
        let [source_id, target_id] =
            [source, target].map(|server| server.run::<String>("CLUSTER MYID"));
        target.run::<()>(&format!("CLUSTER SETSLOT {slot} IMPORTING {source_id}"));
        source.run::<()>(&format!("CLUSTER SETSLOT {slot} MIGRATING {target_id}"));
        loop {
            let keys: Vec<Vec<u8>> = source.run(&format!("CLUSTER GETKEYSINSLOT {slot} 500"));
            if keys.is_empty() {
                break;
            }
            let mut migrate = cmd("MIGRATE");
            migrate
                .arg("127.0.0.1")
                .arg(target.port)
                .arg("")
                .arg(0)
                .arg(30_000)
                .arg("KEYS")
                .arg(keys);
            source.query::<()>(&migrate).unwrap();
        }
        for server in [target, source] {
            server.run::<()>(&format!("CLUSTER SETSLOT {slot} NODE {target_id}"));
        }
        self.wait_until_settled();
    }

    /// Waits until all servers agree on the masters, and each of those has a replica.
    pub fn wait_until_settled(&self) {
        wait_until("the Cluster to settle", || {
            let layouts: Vec<_> = self.servers.iter().map(layout).collect();
            let is_healthy = |server: &Redis| {
                server.is_paired()
                    && server
                        .try_run::<String>("CLUSTER INFO")
                        .is_ok_and(|info| info.contains("cluster_state:ok"))
                    && server.try_run::<String>("CLUSTER NODES").is_ok_and(|nodes| {
                        !nodes.contains("fail") && nodes.matches("slave").count() == 3
                    })
            };
            layouts.iter().all(|other| *other == layouts[0]) && self.servers.iter().all(is_healthy)
        });
    }

    fn agreed_master_of(&self, slot: u16, absent: Option<usize>) -> Option<usize> {
        let asked =
            self.servers.iter().enumerate().filter(|(position, _)| Some(*position) != absent);
        let owner = |server| {
            layout(server).into_iter().find(|(first, last, _)| (first..=last).contains(&&slot))
        };
        let ports: Vec<_> = asked.map(|(_, server)| owner(server).map(|(.., port)| port)).collect();
        self.servers.iter().position(|server| ports.iter().all(|port| *port == Some(server.port)))
    }
}

/// The first slot, the last slot and the master's port of each range.
fn layout(server: &Redis) -> Vec<(u16, u16, u16)> {
    let number = |value: &Value| redis::from_redis_value_ref(value).unwrap();
    let ranges: Vec<Vec<Value>> = server.try_run("CLUSTER SLOTS").unwrap_or_default();
    let describe = |range: &Vec<Value>| {
        (number(&range[0]), number(&range[1]), number(&range[2].as_sequence().unwrap()[1]))
    };
    ranges.iter().map(describe).collect()
}
