//! The ranknode server, and the jobs that an operator runs on its store.
//!
//! A crate that depends on this one is a node with methods of its own. `docs/own-methods.md` is the guide.
//!
//! ```no_run
//! use ranknode::types::{Gain, ReserveOptions};
//! use ranknode::{Answer, Call, PlayerId, calls};
//!
//! /// Gives a player a potion and 50 exp, both or neither.
//! #[ranknode::method(write)]
//! async fn give_gift(call: Call, player_id: PlayerId) -> Answer<Gain> {
//!     let potion = calls::reserve("potion", 1, ReserveOptions::default().user_id(player_id));
//!     let (_, gain) = call.atomic((potion, calls::gain_exp(player_id, 50))).await?;
//!     Ok(gain)
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     ranknode::run_command_line()
//! }
//! ```
//!
//! [`run`] serves one node. The `ranknode` binary reaches it through [`run_command_line`], and a test
//! or another program can call it directly:
//!
//! ```no_run
//! use ranknode::{Config, Listeners};
//!
//! # async fn example() -> anyhow::Result<()> {
//! let config = Config::from_flags(["--listen", "0", "--http", "0", "--data-dir", "data"])?;
//! let listeners = Listeners::bind(&config)?;
//! println!("callers connect to {}", listeners.callers.local_addr()?);
//! ranknode::run(config, listeners, async { drop(tokio::signal::ctrl_c().await) }).await
//! # }
//! ```

mod access;
mod args;
mod budget;
mod callers;
mod command_line;
mod config;
mod connection;
mod jobs;
mod listeners;
mod logging;
mod monitoring;
mod node;
mod own_methods;
mod permits;
mod private_redis;
mod registration;
mod state;
mod stop_signal;
mod storage;
mod tls;
mod web;

pub use command_line::run_command_line;
pub use config::Config;
pub use listeners::Listeners;
pub use node::run;
pub use ranknode_handlers::{Answer, Call};
pub use ranknode_macros::{method, object};
pub use ranknode_protocol::params::{Name, PlayerId};
pub use ranknode_protocol::{CallError, ErrorCode, Time, calls, params, types};
pub use ranknode_store::{Effect, Operation, Step};

#[doc(hidden)]
pub use ranknode_handlers::internal;
