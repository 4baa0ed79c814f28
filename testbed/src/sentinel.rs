//! A master and a replica, watched by three sentinels.

use std::collections::HashMap;

use crate::{Redis, wait_for, wait_until};

/// A Redis that fails over within a few seconds.
pub struct Sentinels {
    /// The master and the replica, in either order.
    pub servers: Vec<Redis>,
    sentinels: Vec<Redis>,
}

impl Sentinels {
    /// Starts the servers and the sentinels, and returns once a failover is possible.
    pub fn start() -> Self {
        let master = Redis::start();
        let replica = Redis::replica_of(&master);
        let settings = format!(
            "sentinel monitor main 127.0.0.1 {} 2\n\
             sentinel down-after-milliseconds main 1500\n\
             sentinel failover-timeout main 3000",
            master.port
        );
        let sentinels = (0..3).map(|_| Redis::launch(&[], &settings, &["--sentinel"])).collect();
        let group = Self { servers: vec![master, replica], sentinels };
        group.wait_until_settled();
        group
    }

    /// The URL to give as `--redis`.
    pub fn url(&self) -> String {
        let hosts: Vec<_> = self.sentinels.iter().map(Redis::address).collect();
        format!("redis+sentinel://{}/main", hosts.join(","))
    }

    /// Kills the master, waits for the replica to take over, and brings the old master back.
    pub fn crash_master(&mut self) {
        let old = self.master();
        self.servers[old].process.kill();
        self.replace_dead_master(old);
    }

    /// Waits for the replica of the dead server at `old` to take over, and brings that server back.
    pub fn replace_dead_master(&mut self, old: usize) {
        self.wait_for_successor(old);
        self.servers[old].restart();
        self.demote(old);
    }

    /// Waits for the replica of the server at `old`, which does not answer, to take over.
    pub fn wait_for_successor(&self, old: usize) {
        wait_until("a failover", || self.agreed_master() == Some(1 - old));
    }

    /// Promotes the replica, while the old master still takes writes.
    pub fn switch_master(&mut self) {
        let old = self.master();
        wait_until("a failover", || {
            let master = self.agreed_master();
            if master == Some(old) {
                // No failover is under way, so ask for one. That may take several tries: a failover
                // can be refused, or aborted if another sentinel undoes the promotion.
                let _ = self.sentinels[0].try_run::<()>("SENTINEL FAILOVER main");
            }
            master == Some(1 - old)
        });
        self.demote(old);
    }

    /// The master's position in `servers`.
    pub fn master(&self) -> usize {
        wait_for("the sentinels to agree", || self.agreed_master())
    }

    /// Makes the old master a replica now. The sentinels would do so themselves, but only after 8 s.
    pub fn demote(&self, old: usize) {
        let follow = format!("REPLICAOF 127.0.0.1 {}", self.servers[1 - old].port);
        wait_until("the old master to follow", || {
            self.servers[old].try_run::<()>(&follow).is_ok()
                && self.servers[old].try_run::<()>("CONFIG REWRITE").is_ok()
        });
        self.wait_until_settled();
    }

    fn agreed_master(&self) -> Option<usize> {
        let views: Vec<_> = self.sentinels.iter().map(view_of_master).collect();
        self.servers.iter().position(|server| {
            views
                .iter()
                .all(|view| view["port"] == server.port.to_string() && view["flags"] == "master")
        })
    }

    /// Waits until there is a master with a replica, and every sentinel knows it.
    pub fn wait_until_settled(&self) {
        let knows_all = |sentinel: &Redis| {
            let replicas: Vec<HashMap<String, String>> = sentinel.run("SENTINEL REPLICAS main");
            view_of_master(sentinel)["num-other-sentinels"] == "2"
                && replicas.iter().any(|replica| replica["flags"] == "slave")
        };
        wait_until("the sentinels to settle", || {
            self.servers.iter().all(Redis::is_paired)
                && self.sentinels.iter().all(knows_all)
                && self.agreed_master().is_some()
        });
    }
}

fn view_of_master(sentinel: &Redis) -> HashMap<String, String> {
    sentinel.run("SENTINEL MASTER main")
}
