//! The paths of `--web`.

use std::sync::LazyLock;

use axum::Router;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::routing::{get, post};
use hyper::{Method, Uri};
use ranknode_protocol::ErrorCode;

use super::caller::Admitted;
use super::response::{self, Problem, Response};
use super::{api, console, openapi};

pub static ROUTER: LazyLock<Router> = LazyLock::new(|| {
    Router::new()
        .route("/v1/{method}", post(api::call))
        .route("/v1/{method}/", post(api::call))
        .route("/openapi.json", get(document))
        .route("/", get(async |_: Admitted| console::file("index.html").ok_or_else(no_such_page)))
        .route("/console/tcp.json", get(console::tcp_listener))
        .route("/console/{*file}", get(console_file))
        .method_not_allowed_fallback(async |_: Admitted, method: Method| {
            Problem::wrong_method(&method)
        })
        .fallback(async |_: Admitted| no_such_page())
});

async fn document(_: Admitted, uri: Uri) -> Response {
    let mut query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let has_string_ids =
        query.any(|(name, value)| name == "string_ids" && api::flag(&value) == Some(true));
    response::json(openapi::document(has_string_ids))
}

async fn console_file(
    _: Admitted,
    name: Result<Path<String>, PathRejection>,
) -> Result<Response, Problem> {
    name.ok().and_then(|name| console::file(&name)).ok_or_else(no_such_page)
}

fn no_such_page() -> Problem {
    let cause = "there is no such page: a call is POST /v1/METHOD, as /openapi.json describes";
    ErrorCode::MethodNotFound.because(cause).into()
}
