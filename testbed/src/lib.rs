//! Real servers on free loopback ports, for the system tests, the fault suite and the benchmark.
//!
//! Each server is killed when it is dropped. Any failure here panics, including a missing program.

#![allow(clippy::unwrap_used, reason = "a rig that cannot be set up has nothing better to do")]

mod certificates;
mod cluster;
mod consul;
mod driver;
mod endpoint;
mod http;
mod ledger_copy;
mod node;
mod ports;
mod process;
mod proxy;
mod redis_server;
mod sentinel;
mod sql;
mod wire;

use std::time::{Duration, Instant};

pub use certificates::Certificates;
pub use cluster::Cluster;
pub use consul::{Consul, GuardedConsul};
pub use driver::{Driver, Language, Trade};
pub use endpoint::Endpoint;
pub use http::{Http, HttpResponse, http_get};
pub use node::{
    Node, Run, cli, cli_within, command_without_settings, in_repository, program, ranknode,
    ranknode_within,
};
pub use ports::free_port;
pub use process::Process;
pub use proxy::Proxy;
pub use redis_server::Redis;
pub use sentinel::Sentinels;
pub use sql::{Engine, Sql};
pub use wire::Wire;

/// The timeout of every wait in a test. A test that reaches it fails.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `probe` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Waits until `holds` is true.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
