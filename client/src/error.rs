//! The client's errors, grouped by what the caller can do about them.

use ranknode_protocol::CallError;
use ranknode_protocol::params::Name;

/// Why a call failed. After any but [`Unknown`](Self::Unknown) and [`BadReply`](Self::BadReply),
/// nothing has changed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A node refused the call, and would again.
    #[error(transparent)]
    Refused(CallError),
    /// No node could serve the call before the deadline.
    #[error("{0}")]
    Unavailable(String),
    /// The write may have taken effect. Sent again while the nodes remember this request id, it takes effect
    /// once. An id that the client generated is remembered for at least 40 s more.
    #[error("the outcome is unknown, so retry with request id {request_id}: {cause}")]
    #[non_exhaustive]
    Unknown {
        /// The id that every attempt carried.
        request_id: Name,
        /// The last failure.
        cause: String,
    },
    /// The call succeeded, with a value that is not of the method's type.
    #[error("the reply is not what the method returns: {0}")]
    BadReply(String),
    /// The client's settings are wrong.
    #[error("{0}")]
    Setup(String),
}
