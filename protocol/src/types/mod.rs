//! What methods return, and the options that they take.
//!
//! Later releases may add fields and variants, so the types are not exhaustive.

mod admin_calls;
mod bans;
mod boards;
mod call_stats;
mod carts;
mod envelopes;
mod events;
mod loads;
mod node;
mod players;
mod prizes;
mod stock;
mod wallets;

pub use admin_calls::*;
pub use bans::*;
pub use boards::*;
pub use call_stats::*;
pub use carts::*;
pub use envelopes::*;
pub use events::*;
pub use loads::*;
pub use node::*;
pub use players::*;
pub use prizes::*;
pub use stock::*;
pub use wallets::*;
