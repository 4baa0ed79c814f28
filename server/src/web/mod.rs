//! The HTTP server of `--web`: the API, its OpenAPI document and the console.
//!
//! Its callers are admitted, counted and given roles as those of the TCP port are, and their calls go through
//! the same sessions. Nothing here names a method.

mod api;
mod console;
mod openapi;
mod response;
mod site;

use std::convert::Infallible;
use std::future::{pending, poll_fn};
use std::io;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bytes::BytesMut;
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request};
use hyper_util::rt::{TokioIo, TokioTimer};
use ranknode_handlers::Session;
use ranknode_protocol::ErrorCode;
use tokio::time::sleep;
use tokio_io_timeout::TimeoutStream;

use crate::access::Admission;
use crate::budget::Budgets;
use crate::connection::{self, AUTH_WAIT, STALL_TIMEOUT, Stream};
use crate::state::NodeState;
use response::{Problem, Response};

/// How long a connection may go without the whole head of its next request. That outlasts the 60 s for which
/// load balancers usually keep an idle connection, so that none is closed as a call is sent on it.
const IDLE_WAIT: Duration = Duration::from_secs(75);

/// The size of a request's line and headers.
const HEAD_BYTES: usize = 16 << 10;

/// What the requests of one connection share.
struct Caller<'a> {
    node: &'a NodeState,
    budgets: &'a Budgets,
    address: IpAddr,
    admission: Admission,
    /// Whether any of its requests had a role.
    was_authorized: AtomicBool,
}

/// Serves one connection until its caller leaves, or until its call is answered once the node is stopping.
pub async fn serve(
    stream: impl Stream,
    node: &NodeState,
    budgets: &Budgets,
    address: IpAddr,
    admission: Admission,
) -> io::Result<()> {
    let mut stream = Box::pin(TimeoutStream::new(stream));
    stream.as_mut().set_write_timeout_pinned(Some(STALL_TIMEOUT));
    let was_authorized = AtomicBool::new(matches!(admission, Ok(Some(_))));
    let caller = Caller { node, budgets, address, admission, was_authorized };
    let service = service_fn(|request| {
        let response =
            caller.respond(request).map(|outcome| outcome.unwrap_or_else(Problem::into_response));
        Box::pin(response.map(Ok::<_, Infallible>))
    });
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_WAIT)
        .keep_alive(caller.admission.is_ok())
        .max_buf_size(HEAD_BYTES)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service);
    let outcome = tokio::select! {
        biased;
        outcome = poll_fn(|context| connection.poll_without_shutdown(context)) => outcome,
        _ = node.stopping.run_until_cancelled(caller.auth_timeout()) => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            poll_fn(|context| connection.poll_without_shutdown(context)).await
        }
    };
    outcome.map_err(io::Error::other)?;
    connection::close(connection.into_parts().io.into_inner(), BytesMut::new()).await
}

impl Caller<'_> {
    /// Resolves after `AUTH_WAIT` if the caller has shown no role by then. Otherwise it never resolves.
    async fn auth_timeout(&self) {
        sleep(AUTH_WAIT).await;
        if self.was_authorized.load(Relaxed) {
            pending::<()>().await;
        }
    }

    async fn respond(&self, request: Request<Incoming>) -> Result<Response, Problem> {
        let session =
            Session::with_address(self.node.service.clone(), self.address, self.admission.clone()?);
        let (head, body) = request.into_parts();
        site::require_own_origin(&head.headers)?;
        if let Some(token) = api::bearer_token(&head.headers)? {
            session.authenticate(token).map_err(Problem::unauthenticated)?;
            self.was_authorized.store(true, Relaxed);
        } else if session.is_authorized() {
            site::require_own_host(&head.headers, &self.node.web_hosts)?;
        }
        let path = head.uri.path();
        if let Some(name) = path.strip_prefix("/v1/") {
            return api::call(name.trim_end_matches('/'), &head, body, session, self.budgets).await;
        }
        let document = (path == "/openapi.json").then(|| response::json(openapi::DOCUMENT.clone()));
        let cause = "there is no such page: a call is POST /v1/METHOD, as /openapi.json describes";
        let page = document
            .or_else(|| console::file(path))
            .ok_or_else(|| ErrorCode::MethodNotFound.because(cause))?;
        if head.method == Method::GET || head.method == Method::HEAD {
            Ok(page)
        } else {
            Err(Problem::wrong_method("GET, HEAD"))
        }
    }
}
