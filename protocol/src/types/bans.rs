use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::params::PageSize;
use crate::params::options::options;

/// A page of those who are banned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "BanPage")]
#[non_exhaustive]
pub struct BanPage {
    /// Their ids.
    pub banned: Vec<String>,
    /// The cursor of the next page. Null at the end.
    pub next: Option<String>,
}

options! {
    /// The options of `ListBannedMembers` and `ListBannedUsers`.
    ListBansOptions {
        /// The `next` of the page before.
        cursor: String,
        /// About how many rows. 100 by default.
        count: PageSize,
    }
}
