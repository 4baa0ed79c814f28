//! The ranknode methods, with the Redis store and the SQL ledger behind them.
//!
//! Nothing here sees a caller's socket. A [`Service`] is one node's worth of state, and a [`Session`]
//! turns one caller's requests into replies, in order.

// `#[method]` writes the same paths here as in a team's own crate.
extern crate self as ranknode;

// Imports run one way: `methods`, then `rpc` and `admin`, then `recovery`, `erasure` and `ledger`. Each may use
// those that come after it.
mod admin;
mod erasure;
mod ledger;
mod methods;
mod recovery;
mod rpc;

pub use admin::audit::{Audit, audit};
pub use admin::backup::{export, export_snapshot, import, save_snapshot};
pub use admin::upgrade::{UpgradeLedger, UpgradeStage, refresh, upgrade};
pub use ledger::{Ledger, LedgerUrl};
pub use methods::players::add_demo_players;
pub use recovery::recover::{Recovery, recover};
pub use rpc::table::{check_declarations, describe_methods, describe_own_methods, find_method};
pub use rpc::{Answer, Call, Service, Session, Tokens};

/// What the code that the macros write refers to. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use ranknode_protocol::options;
    pub use ranknode_protocol::types::Role;
    pub use ranknode_store::{key_families, lua};
    pub use {inventory, schemars, serde};

    pub use crate::rpc::declaration::{IntoStep, IsAnswer, Method, describe_param, describe_value};
    pub use crate::rpc::handler::{Handler, body};
}
