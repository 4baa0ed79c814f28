//! Turns requests into calls of methods, and their results into replies. It knows the methods through the
//! table that `#[method]` fills.
//!
//! Its files import one way, from those that serve a caller down to those that describe a method:
//!
//! | files | |
//! |---|---|
//! | `session`, `dispatch` | keep a caller's calls in order, and start each |
//! | `running`, `handler`, `call`, `turn` | what an async method is given, and how it runs steps |
//! | `caller`, `backend`, `tokens`, `metrics` | who is calling, and what the node has |
//! | `table`, `declaration`, `string_ids` | the methods, as `#[method]` records them |

pub(crate) mod admin_log;
mod alerts;
pub(crate) mod backend;
mod call;
mod caller;
pub(crate) mod chores;
pub(crate) mod declaration;
mod dispatch;
pub(crate) mod handler;
mod metrics;
pub(crate) mod paging;
pub(crate) mod running;
mod service;
mod session;
pub(crate) mod string_ids;
pub(crate) mod table;
mod tokens;
mod turn;

pub use call::Call;
pub use declaration::Answer;
pub use service::Service;
pub use session::Session;
pub use tokens::Tokens;
