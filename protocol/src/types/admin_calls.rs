use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::params::PageSize;
use crate::params::options::options;

/// A write that someone may have to answer for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "AdminCall")]
#[non_exhaustive]
pub struct AdminCall {
    /// When it reached Redis.
    pub at: Time,
    /// The name of the caller's token. Null if it had none.
    pub caller: Option<String>,
    /// The caller's IP address. Null for a caller in the node's own process.
    pub address: Option<String>,
    /// The method.
    pub func_name: String,
    /// Its parameters. A value of over 1 KiB is given as its size, such as "(2048 bytes)", and so
    /// are the rows of a load.
    pub params: Vec<serde_json::Value>,
    /// How it ended. It is 9 while the call runs, and stays so if its node or caller left before the end.
    pub errorcode: i64,
    /// Only for an `EraseUser` that did a part of the work, and had to be called again: `true`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[new(default)]
    pub unfinished: Option<bool>,
}

/// A page of the admin log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "AdminCallPage")]
#[non_exhaustive]
pub struct AdminCallPage {
    /// The calls, newest first.
    pub calls: Vec<AdminCall>,
    /// The cursor of the next page. Null at the end.
    pub next: Option<String>,
}

options! {
    /// The options of `ListAdminCalls`.
    ListAdminCallsOptions {
        /// The `next` of the page before.
        cursor: String,
        /// The most rows. 100 by default.
        count: PageSize,
        /// At this time or later.
        since: Time,
        /// Before this time.
        until: Time,
    }
}
