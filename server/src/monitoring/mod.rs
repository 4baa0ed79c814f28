//! The HTTP server of `--http`, for health checks and metrics.
//!
//! It runs on a thread of its own, because callers can keep the node's other threads busy for longer
//! than Consul waits for its health check.

mod accept;
mod routes;

use std::io;
use std::sync::Arc;

use axum::http::StatusCode;
use prometheus_client::registry::Registry;
use ranknode_store::RuntimeThread;
use tokio::net::TcpListener;

use crate::state::NodeState;

/// Serves HTTP on `listener` until the returned thread is dropped.
pub fn start(
    listener: TcpListener,
    state: Arc<NodeState>,
    registry: Registry,
) -> io::Result<RuntimeThread> {
    let router = routes::routes(state, registry).fallback(not_found);
    let thread = RuntimeThread::start("http")?;
    // A socket is woken by the runtime that it is registered with, so it moves to the new thread's.
    let listener = {
        let _context = thread.handle().enter();
        TcpListener::from_std(listener.into_std()?)?
    };
    thread.handle().spawn(accept::serve(listener, router));
    Ok(thread)
}

async fn not_found() -> (StatusCode, &'static str) {
    (
        StatusCode::NOT_FOUND,
        "there are /check, /live and /metrics; the HTTP API is on the port of --web\n",
    )
}
