//! The ranknode methods, with the Redis store and the SQL ledger behind them.
//!
//! Nothing here sees a caller's socket. A [`Service`] is one node's worth of state, and a [`Session`]
//! turns one caller's requests into replies, in order.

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
pub use rpc::{Service, Session, Tokens, describe_methods, find_method};
