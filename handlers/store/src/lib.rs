//! Runs Lua operations in Redis, in batches, each exactly once.
//!
//! The crate knows no subject. A subject declares its keys with [`key_families!`] and its operations with
//! [`lua!`], and all of them are joined into one Redis Function library. Each partition has a queue and a
//! dispatcher, which sends whatever is waiting as one run of that library.

mod atomic;
mod attempt;
mod batch;
mod commands;
mod compatibility;
mod config;
mod connection;
mod dispatcher;
mod error;
mod failover;
mod file_rewrite;
mod health;
mod invocation;
mod job;
mod key_faults;
pub mod keys;
mod library;
mod link;
mod linker;
mod log;
pub mod modules;
mod open;
mod operation;
mod packing;
mod partition;
mod payload;
mod phase;
mod placing;
mod queue;
mod record;
mod recorder;
mod replicas;
mod request_key;
mod row_budget;
mod runtime_thread;
mod safety;
mod scan;
mod server_info;
mod shared;
mod snapshot;
mod step;
mod store;
mod stored_request;
mod sweep;
#[cfg(test)]
mod test_operations;
mod topology;
mod unused_libraries;
mod url;
mod wording;
mod writer;

pub use atomic::AtomicSteps;
pub use config::StoreConfig;
pub use error::Error;
pub use failover::Outlook;
pub use health::Health;
pub use job::{CallOutcome, CallerId};
pub use operation::{Effect, Operation, decode};
pub use phase::Phase;
pub use placing::{Layout, Placing};
pub use record::{FORMAT, StoreRecord, new_uuid};
pub use recorder::{Receipt, Recorder};
pub use request_key::{Identity, fingerprint};
pub use row_budget::RowPermit;
pub use runtime_thread::RuntimeThread;
pub use scan::{KeyItems, Scan};
pub use step::{PLAYERS_PARTITION, Step};
pub use store::Store;
pub use stored_request::StoredRequest;
pub use sweep::Sweep;
pub use url::RedisUrl;
pub use wording::LACKS_LEDGER;

#[doc(hidden)]
pub use inventory;

/// What is wrong with the keys and the Lua that have been declared, each in a sentence.
pub fn find_faults() -> Vec<String> {
    let mut faults = key_faults::find(keys::KeyFamily::all());
    faults.extend(modules::LINKED.as_ref().err().cloned());
    faults
}
