//! Methods about the node itself.

use ranknode_macros::method;
use ranknode_protocol::types::{Access, CallStats, MethodInfo, Role, Status};

use crate::rpc::table::TABLE;
use crate::rpc::{Answer, Call};

/// Returns `"pong"`, without asking Redis.
#[method(read)]
async fn ping(_: Call) -> Answer<&'static str> {
    Ok("pong")
}

/// Describes every method: its docs, its role, and JSON Schemas of its parameters and its result.
#[method(read)]
async fn list_methods(_: Call) -> Answer<Vec<&'static MethodInfo>> {
    Ok(TABLE.entries().iter().map(|entry| &entry.info).collect())
}

/// Gives this connection the role of a token, and returns the role that it then has.
///
/// Errorcodes: 7 if the node does not know the token.
#[method(open)]
async fn auth(call: Call, token: String) -> Answer<Role> {
    call.caller().authenticate(&token)
}

/// Returns this caller's role, and the methods that it may call.
#[method(read)]
async fn get_access(call: Call) -> Answer<Access> {
    call.caller().access()
}

/// Counts the calls that this node has answered since it started, by method, errorcode and latency.
#[method(read)]
async fn get_call_stats(call: Call) -> Answer<CallStats> {
    Ok(call.backend().metrics.stats())
}

/// Reports the node's version, its store, its queue depth and the ledger's backlog.
///
/// It answers while Redis is away, too.
#[method(read)]
async fn status(call: Call) -> Answer<Status> {
    call.earlier_calls().await;
    Ok(call.backend().status().await)
}
