//! The ranknode wire protocol: JSON requests and replies over TCP.
//!
//! ```
//! use bytes::BytesMut;
//! use ranknode_protocol::{Frame, FrameCodec};
//! use tokio_util::codec::Decoder;
//!
//! let mut received = BytesMut::from(r#"{"func_name":"AddPlayerExp","params":[4,41]}"#);
//! let Ok(Some(Frame::Request(request))) = FrameCodec::default().decode(&mut received) else {
//!     panic!("a request needs no newline");
//! };
//! assert_eq!(request.func_name(), "AddPlayerExp");
//! assert_eq!(request.params().collect::<Vec<_>>(), ["4", "41"]);
//! ```

mod address;
mod by_name;
pub mod calls;
mod codec;
mod error;
mod json;
pub mod limits;
mod numbered_id;
pub mod params;
mod read_only;
mod reply;
mod request;
mod scanner;
mod time;
#[cfg(feature = "tls")]
pub mod tls;
mod typed_call;
pub mod types;

pub use address::split_address;
pub use by_name::NamedParam;
pub use codec::{Frame, FrameCodec};
pub use error::{CallError, ErrorCode};
pub use json::Json;
pub use numbered_id::NumberedId;
pub use reply::Reply;
pub use request::{AtomicCall, AtomicCalls, Request};
pub use time::Time;
pub use typed_call::{CallList, Typed, TypedCall};

// The macro `options!` reaches these from other crates.
#[doc(hidden)]
pub use {schemars, serde};
