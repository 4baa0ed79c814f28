//! An async client for ranknode, with typed calls, pipelining and failover.
//!
//! Every write gets a request id, so a call that meets a failure is tried again on another node and
//! still takes effect once.
//!
//! ```no_run
//! use ranknode_client::Client;
//!
//! # async fn example() -> Result<(), ranknode_client::Error> {
//! let client = Client::builder().address("127.0.0.1:9528").connect().await?;
//! client.add_player_exp(4, 141).await?;
//! for player in client.get_player_by_lv_rank(0, 10).await? {
//!     println!("{} is at level {}", player.player_name, player.lv);
//! }
//! # Ok(())
//! # }
//! ```
//!
//! # Features
//!
//! Both features are on by default.
//!
//! - `consul` adds `ClientBuilder::consul`, which finds the nodes through a Consul agent.
//! - `cli` builds the binary `ranknode-cli`, and turns on `consul`.

mod builder;
mod client;
mod connection;
#[cfg(feature = "consul")]
mod consul;
mod dialer;
mod error;
mod methods;
mod paired_calls;
mod pool;

pub use builder::ClientBuilder;
pub use client::{Client, Outcome};
pub use dialer::Stream;
pub use error::Error;
pub use ranknode_protocol::params::{Metadata, Name, PlayerId};
pub use ranknode_protocol::{
    CallError, CallList, ErrorCode, Json, Request, Time, TypedCall, calls, types,
};
