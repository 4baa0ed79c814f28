//! The ways in which the suite sends Redis back in time.

use std::thread::sleep;
use std::time::Duration;

use rand::RngExt;
use rand::rngs::StdRng;
use ranknode_testbed::{Redis, wait_until};
use rustix::process::Signal;
use tokio::runtime::Handle;

use super::buyers::Market;
use crate::fault::happens_soon;
use crate::rig::{Rig, Store};

/// How long nodes are left with a Redis that has changed, while SQL is away or there are two masters.
const EXPOSURE: Duration = Duration::from_millis(1_500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    RestoreSnapshot,
    RestartEmpty,
    /// Redis is flushed, and every node is killed while they heal it.
    KillHealers,
    /// Every node is killed during an erasure. Once that has ended, Redis goes back to before it.
    KillErasers,
    /// The master takes writes that its replica does not get, and then dies.
    StaleFailover,
    /// The same, but the master and a node only freeze, and go on once the replica has taken over.
    TwoMasters,
    PlannedFailover,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rollback {
    pub kind: Kind,
    /// Whether SQL is away from just before Redis changes until nodes have had time to use it.
    without_sql: bool,
}

impl Rollback {
    pub fn possible_on(rig: &Rig) -> Vec<Self> {
        use Kind::*;

        let mut kinds = vec![RestoreSnapshot, RestartEmpty];
        if !matches!(rig.store, Store::Single(..)) {
            kinds.extend([StaleFailover, TwoMasters, PlannedFailover]);
        }
        let without_sql = kinds.iter().map(|&kind| Self { kind, without_sql: true });
        let with_sql = kinds.iter().chain(&[KillHealers, KillErasers]);
        with_sql.map(|&kind| Self { kind, without_sql: false }).chain(without_sql).collect()
    }

    /// Returns whether it met its moment.
    pub fn inflict(self, rig: &mut Rig, market: &Market, random: &mut StdRng) -> bool {
        // This picks the slot of one of the 16 partitions.
        let slot = random.random_range(0..16) * 1_024;
        let mut has_happened = true;
        match self.kind {
            Kind::RestoreSnapshot => {
                let snapshot = rig.store.master(slot).snapshot();
                market.wait_for_trade();
                self.change(rig, |rig| restore(&mut rig.store, slot, Some(&snapshot)));
            }
            Kind::RestartEmpty => self.change(rig, |rig| restore(&mut rig.store, slot, None)),
            Kind::KillHealers => {
                rig.store.master(slot).run::<()>("FLUSHALL");
                has_happened = kill_nodes_while(rig, slot, |master| {
                    records(master, "healer_step").iter().any(|&step| step > 0)
                });
            }
            Kind::KillErasers => {
                let user = Handle::current().block_on(market.sell_to_leaver());
                let snapshot = rig.store.master(slot).snapshot();
                let erasure = tokio::spawn(market.erase(user));
                has_happened = kill_nodes_while(rig, slot, |master| {
                    !master.run::<Vec<String>>("KEYS *erasure-progress:erased-*").is_empty()
                });
                Handle::current().block_on(erasure).unwrap();
                restore(&mut rig.store, slot, Some(&snapshot));
            }
            Kind::StaleFailover => {
                let (old, replica) = leave_replica_behind(&mut rig.store, slot, market);
                self.change(rig, |rig| {
                    let servers = rig.store.servers();
                    servers[old].process.kill();
                    servers[replica].process.signal(Signal::CONT);
                    let old = promote_replica(&mut rig.store, slot, old);
                    rig.store.servers()[old].restart();
                    demote(&rig.store, old);
                });
            }
            Kind::TwoMasters => {
                let (old, replica) = leave_replica_behind(&mut rig.store, slot, market);
                let node = random.random_range(0..3);
                self.change(rig, |rig| {
                    rig.nodes[node].0.process.signal(Signal::STOP);
                    rig.store.servers()[old].process.signal(Signal::STOP);
                    rig.store.servers()[replica].process.signal(Signal::CONT);
                    let old = promote_replica(&mut rig.store, slot, old);
                    sleep(EXPOSURE.mul_f64(random.random_range(0.0..3.0)));
                    rig.store.servers()[old].process.signal(Signal::CONT);
                    rig.nodes[node].0.process.signal(Signal::CONT);
                    sleep(EXPOSURE);
                    demote(&rig.store, old);
                });
            }
            Kind::PlannedFailover => self.change(rig, |rig| match &mut rig.store {
                Store::Sentinel(sentinels) => sentinels.switch_master(),
                Store::Cluster(cluster) => cluster.switch_master_of(slot),
                store => {
                    let old = promote_replica(store, slot, 0);
                    sleep(EXPOSURE);
                    demote(store, old);
                }
            }),
        }
        rig.store.wait_until_settled();
        has_happened
    }

    fn change(self, rig: &mut Rig, change: impl FnOnce(&mut Rig)) {
        if !self.without_sql {
            return change(rig);
        }
        rig.take_sql_away();
        change(rig);
        sleep(EXPOSURE);
        rig.bring_sql_back();
    }
}

/// A number in the record of each partition on `master`, or 0.
fn records(master: &Redis, field: &str) -> Vec<i64> {
    let keys: Vec<String> = master.run("KEYS *ranknode:store");
    keys.iter()
        .map(|key| master.run::<Option<i64>>(&format!("HGET {key} {field}")).unwrap_or(0))
        .collect()
}

/// Kills every node once some work is under way, and starts them again. Returns whether that cut it short.
fn kill_nodes_while(rig: &mut Rig, slot: u16, is_under_way: impl Fn(&Redis) -> bool) -> bool {
    let master = rig.store.master(slot);
    if !happens_soon(|| is_under_way(master)) {
        return false;
    }
    rig.nodes.iter().for_each(|(node, _)| node.process.signal(Signal::KILL));
    let is_cut_short = is_under_way(master);
    rig.nodes.iter_mut().for_each(|(node, _)| node.restart());
    is_cut_short
}

fn restore(store: &mut Store, slot: u16, snapshot: Option<&[u8]>) {
    if let Store::Cluster(cluster) = store {
        return cluster.restore(slot, snapshot);
    }
    store.servers().iter_mut().for_each(|server| server.replace_files(snapshot));
    store.servers().iter_mut().for_each(Redis::restart);
}

/// Freezes a replica until nodes have given up on it and acknowledged movements without it. Returns the
/// positions of its master and of itself.
fn leave_replica_behind(store: &mut Store, slot: u16, market: &Market) -> (usize, usize) {
    let (master, replica) = store.pair(slot);
    let servers = store.servers();
    servers[replica].process.signal(Signal::STOP);
    servers[master].run::<()>("CLIENT KILL TYPE replica");
    let position = || records(&servers[master], "last_seq").iter().sum::<i64>();
    market.wait_for_trade();
    let before = position();
    wait_until("movements without the replica", || {
        sleep(Duration::from_millis(500));
        position() > before && !records(&servers[master], "replicas").contains(&1)
    });
    market.wait_for_trade();
    (master, replica)
}

/// Returns once the replica of the master at `old` has taken over, with the old master's position from now on.
fn promote_replica(store: &mut Store, slot: u16, old: usize) -> usize {
    match store {
        Store::Single(..) => unreachable!("it has no replica"),
        Store::Endpoint(endpoint) => {
            endpoint.promote_replica();
            endpoint.follow_master();
            return 1;
        }
        Store::Sentinel(sentinels) => sentinels.wait_for_successor(old),
        Store::Cluster(cluster) => cluster.wait_for_successor(slot, old),
    }
    old
}

/// Makes an old master a replica. A Cluster does that by itself.
fn demote(store: &Store, old: usize) {
    match store {
        Store::Endpoint(endpoint) => endpoint.demote_old_master(),
        Store::Sentinel(sentinels) => sentinels.demote(old),
        Store::Single(..) | Store::Cluster(_) => {}
    }
}
