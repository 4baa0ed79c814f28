//! The admin log, for people who ask who changed something.

use ranknode_macros::method;
use ranknode_protocol::types::{AdminCallPage, ListAdminCallsOptions};

use crate::rpc::paging::{page_size, parse_number, require_in_order};
use crate::rpc::{Answer, Call, admin_log};

/// Lists the store's last 100,000 admin writes, newest first, with who made each and how it ended.
///
/// They include `RefundHold`, and a `SetPlayer` that sets a level or exp under a token that has a name.
///
/// A page can be short, or even empty, so go on until `next` is `null`.
#[method(admin, read_only)]
async fn list_admin_calls(call: Call, options: ListAdminCallsOptions) -> Answer<AdminCallPage> {
    let first = parse_number(options.cursor.as_deref())?;
    let (count, times) = (page_size(options.count), (options.since, options.until));
    require_in_order(options.since, options.until)?;
    call.earlier_calls().await;
    admin_log::read(call.caller(), first, count, times, call.has_string_ids()).await
}
