//! The faults that the suite injects into a rig.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use ranknode_testbed::{Endpoint, Process, Proxy, Redis};
use rustix::process::Signal;

use crate::damage;
use crate::rig::{Rig, Store};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Fault {
    KillNode,
    FreezeNode,
    LoseNodeReplies,
    DelayNodeReplies,
    FlushFunctions,
    CutRedisConnections,
    RestartRedis,
    FreezeMaster,
    DamageKeys,
    FillMemory,
    FillMemoryWithoutLibrary,
    RequireMoreReplicas,
    DenyCommand,
    LoseRedisReplies,
    DelayRedisReplies,
    HoldBackBatch,
    MoveEndpoint,
    CrashMaster,
    SwitchMaster,
    FailOverWithoutLibrary,
    MoveSlot,
    TakeSqlAway,
}

impl Fault {
    pub fn possible_on(rig: &Rig) -> Vec<Self> {
        use Fault::*;

        let mut faults = vec![
            KillNode,
            FreezeNode,
            LoseNodeReplies,
            DelayNodeReplies,
            FlushFunctions,
            CutRedisConnections,
            RestartRedis,
            FreezeMaster,
            DamageKeys,
            FillMemory,
            FillMemoryWithoutLibrary,
            RequireMoreReplicas,
            DenyCommand,
            TakeSqlAway,
        ];
        faults.extend(match rig.store {
            Store::Single(..) => &[LoseRedisReplies, DelayRedisReplies, HoldBackBatch][..],
            Store::Endpoint(_) => {
                &[LoseRedisReplies, HoldBackBatch, MoveEndpoint, FailOverWithoutLibrary]
            }
            Store::Sentinel(_) => &[CrashMaster, SwitchMaster, FailOverWithoutLibrary],
            Store::Cluster(_) => &[CrashMaster, SwitchMaster, FailOverWithoutLibrary, MoveSlot],
        });
        faults
    }

    /// Injects the fault, and returns once what it broke has been repaired. Returns whether it met any call.
    pub fn inflict(self, rig: &mut Rig, random: &mut StdRng) -> bool {
        // An outage may be shorter or longer than both the callers' reply timeout and the 2 s that
        // a node gives Redis.
        let outage = Duration::from_millis(random.random_range(50..2_500));
        let (node, node_proxy) = &mut rig.nodes[random.random_range(0..3)];
        // This picks the slot of one of the 16 partitions.
        let slot = random.random_range(0..16) * 1_024;
        match (self, &mut rig.store) {
            (Self::KillNode, _) => node.restart(),
            (Self::FreezeNode, _) => freeze(&node.process, outage),
            (Self::LoseNodeReplies, _) => return lose_replies(node_proxy, "params"),
            (Self::DelayNodeReplies, _) => delay(node_proxy, outage),
            (Self::TakeSqlAway, _) => {
                rig.take_sql_away();
                sleep(outage);
                rig.bring_sql_back();
            }
            (Self::FlushFunctions, store) => store.master(slot).run("FUNCTION FLUSH"),
            (Self::CutRedisConnections, store) => store.master(slot).run("CLIENT KILL TYPE normal"),
            (Self::FreezeMaster, store) => freeze(&store.master(slot).process, outage),
            (Self::DamageKeys, store) => damage::some_keys(store.master(slot), outage, random),
            (Self::FillMemory, store) => raise_setting(store.master(slot), "maxmemory", 1, outage),
            (Self::FillMemoryWithoutLibrary, store) => {
                let master = store.master(slot);
                master.flush_functions_and("CONFIG SET maxmemory 1");
                sleep(outage);
                master.run::<()>("CONFIG SET maxmemory 0");
            }
            (Self::RequireMoreReplicas, store) => {
                raise_setting(store.master(slot), "min-replicas-to-write", 2, outage);
            }
            (Self::DenyCommand, store) => {
                let command = ["time", "xadd", "hset", "set", "xtrim"].choose(random).unwrap();
                let master = store.master(slot);
                master.run::<()>(&format!("ACL SETUSER default -{command}"));
                sleep(outage);
                master.run::<()>("ACL SETUSER default +@all");
            }
            (Self::RestartRedis, Store::Single(redis, _)) => {
                redis.process.kill();
                sleep(outage);
                redis.restart();
            }
            (Self::RestartRedis, Store::Endpoint(endpoint)) => endpoint.servers[1].restart(),
            (Self::RestartRedis, Store::Sentinel(sentinels)) => {
                let replica = 1 - sentinels.master();
                sentinels.servers[replica].restart();
            }
            (Self::RestartRedis, Store::Cluster(cluster)) => {
                cluster.servers[random.random_range(0..6)].restart();
            }
            (Self::LoseRedisReplies, store) => {
                return lose_replies(store.proxy().unwrap(), "add_exp");
            }
            (Self::DelayRedisReplies, store) => delay(store.proxy().unwrap(), outage),
            (Self::HoldBackBatch, store) => {
                let proxy = store.proxy().unwrap();
                proxy.hold_back("add_exp", Duration::from_secs(2) + outage);
                return happens_soon(|| !proxy.waits_to_hold_back());
            }
            (Self::MoveEndpoint, Store::Endpoint(endpoint)) => move_endpoint(endpoint, outage),
            (Self::CrashMaster, Store::Sentinel(sentinels)) => sentinels.crash_master(),
            (Self::SwitchMaster, Store::Sentinel(sentinels)) => sentinels.switch_master(),
            (Self::CrashMaster, Store::Cluster(cluster)) => cluster.crash_master_of(slot),
            (Self::SwitchMaster, Store::Cluster(cluster)) => cluster.switch_master_of(slot),
            (Self::FailOverWithoutLibrary, Store::Endpoint(endpoint)) => {
                flush_replica(&endpoint.servers[1]);
                move_endpoint(endpoint, outage);
            }
            (Self::FailOverWithoutLibrary, Store::Sentinel(sentinels)) => {
                flush_replica(&sentinels.servers[1 - sentinels.master()]);
                sentinels.crash_master();
            }
            (Self::FailOverWithoutLibrary, Store::Cluster(cluster)) => {
                flush_replica(&cluster.servers[cluster.replica_of(slot)]);
                cluster.crash_master_of(slot);
            }
            (Self::MoveSlot, Store::Cluster(cluster)) => cluster.move_slot(slot),
            _ => unreachable!("{self:?} is not possible here"),
        }
        rig.store.wait_until_settled();
        true
    }
}

/// Whether `has_happened` becomes true within ten seconds.
pub fn happens_soon(has_happened: impl Fn() -> bool) -> bool {
    let started = Instant::now();
    while !has_happened() {
        if started.elapsed() > Duration::from_secs(10) {
            return false;
        }
        sleep(Duration::from_millis(1));
    }
    true
}

fn lose_replies(proxy: &Proxy, marker: &str) -> bool {
    proxy.lose_replies_to(marker, 10);
    happens_soon(|| proxy.losses_left() < 10)
}

fn freeze(process: &Process, outage: Duration) {
    process.signal(Signal::STOP);
    sleep(outage);
    process.signal(Signal::CONT);
}

fn delay(proxy: &Proxy, by: Duration) {
    proxy.delay_replies(by);
    sleep(by);
    proxy.delay_replies(Duration::ZERO);
}

/// Gives a setting that is otherwise 0 this value for a while.
fn raise_setting(redis: &Redis, setting: &str, value: u32, outage: Duration) {
    redis.run::<()>(&format!("CONFIG SET {setting} {value}"));
    sleep(outage);
    redis.run::<()>(&format!("CONFIG SET {setting} 0"));
}

/// Deletes a replica's libraries, and leaves its master's.
fn flush_replica(replica: &Redis) {
    replica.run::<()>("CONFIG SET replica-read-only no");
    replica.flush_functions_and("CONFIG SET replica-read-only yes");
}

/// The old master first takes writes that no replica gets, then refuses writes while callers retry those,
/// and at last drops them as it becomes a replica. Only then does the address move.
fn move_endpoint(endpoint: &mut Endpoint, outage: Duration) {
    endpoint.promote_replica();
    sleep(outage);
    raise_setting(&endpoint.servers[1], "min-replicas-to-write", 1, outage);
    endpoint.demote_old_master();
    endpoint.follow_master();
}
