//! `POST /v1/METHOD`: turns an HTTP request into a call, and the call's reply into an HTTP response.

use std::future::poll_fn;
use std::time::Instant;

use axum::body::{Body, HttpBody};
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::response::IntoResponse;
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{HeaderMap, StatusCode, Uri};
use ranknode_handlers::find_method;
use ranknode_protocol::params::Param;
use ranknode_protocol::{CallError, ErrorCode, Json, Request, limits};
use tokio::time::timeout;

use super::caller::Admitted;
use super::response::{self, JSON, Problem, Response};
use crate::budget::Reservation;

/// A value that counts against the budget for replies until it has been sent.
struct Unsent {
    value: Json,
    _reservation: Reservation,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        self.value.as_bytes()
    }
}

pub async fn call(
    Admitted { mut session, caller }: Admitted,
    name: Result<Path<String>, PathRejection>,
    request: axum::extract::Request,
) -> Result<Response, Problem> {
    let Path(name) = name.map_err(|error| ErrorCode::MethodNotFound.because(error.body_text()))?;
    let (method, budgets, (head, body)) =
        (find_method(&name)?, &caller.budgets, request.into_parts());
    if method.role.is_some() && !session.is_authorized() {
        let cause = format!("{name} needs a token, as Authorization: Bearer TOKEN");
        return Err(Problem::unauthenticated(ErrorCode::Unauthorized.because(cause)));
    }
    require_json(&head.headers)?;
    let body = read_body(body, budgets.requests.reservation()).await?;
    let arrived = Instant::now();
    let request = (method.request_by_name(&body))
        .and_then(|request| with_request_id(request, &head.headers))
        .and_then(|request| with_query(request, &head.uri));
    drop(body);
    match request {
        Ok(request) => session.submit(request, arrived),
        Err(error) => session.refuse(error, arrived),
    }
    let reply = poll_fn(|context| session.poll_reply(context, Instant::now())).await;
    let (mut reply, mut reservation) =
        (reply.expect("a call has a reply"), budgets.replies.reservation());
    reservation.cover_reply(0, &mut reply);
    let mut response = match reply.outcome {
        Ok(value) => response::json(Bytes::from_owner(Unsent { value, _reservation: reservation })),
        Err(error) if session.is_past_rate() => {
            Problem::new(StatusCode::TOO_MANY_REQUESTS, error).into_response()
        }
        Err(error) => Problem::from(error).into_response(),
    };
    if reply.replayed {
        response.headers_mut().insert("idempotent-replayed", HeaderValue::from_static("true"));
    }
    Ok(response)
}

/// A browser lets a page on another site send this content type only after a CORS preflight, which the
/// node never grants.
fn require_json(headers: &HeaderMap) -> Result<(), Problem> {
    let given = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    if given.is_some_and(|given| given.trim().eq_ignore_ascii_case(JSON)) {
        return Ok(());
    }
    let error = ErrorCode::JsonError.because(format!("a call needs Content-Type: {JSON}"));
    Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, error))
}

async fn read_body(mut body: Body, mut reservation: Reservation) -> Result<Vec<u8>, Problem> {
    let unfinished =
        |cause: String| ErrorCode::JsonError.because(format!("the body is unfinished: {cause}"));
    let read = async {
        let mut bytes = Vec::new();
        loop {
            if (bytes.len() as u64).saturating_add(body.size_hint().lower())
                > limits::REQUEST_BYTES as u64
            {
                let cause =
                    format!("the body is too long: the limit is {} bytes", limits::REQUEST_BYTES);
                let error = ErrorCode::LimitExceeded.because(cause);
                return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, error));
            }
            reservation.cover_request(bytes.len())?;
            let Some(frame) = body.frame().await else { return Ok(bytes) };
            let frame = frame.map_err(|error| unfinished(error.to_string()))?;
            bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        }
    };
    let wait = limits::MID_LINE_SILENCE;
    timeout(wait, read)
        .await
        .map_err(|_| unfinished(format!("it has taken {} s", wait.as_secs())))?
}

fn refuse(cause: &str) -> CallError {
    ErrorCode::ParameterNotMatch.because(cause)
}

fn with_request_id(mut request: Request, headers: &HeaderMap) -> Result<Request, CallError> {
    let mut keys =
        ["idempotency-key", "x-idempotency-key"].into_iter().flat_map(|name| headers.get_all(name));
    if let Some(key) = keys.next() {
        if keys.any(|other| other != key) {
            return Err(refuse("there is more than one Idempotency-Key"));
        }
        let key = str::from_utf8(key.as_bytes())
            .map_err(|_| refuse("the Idempotency-Key is not UTF-8"))?;
        // The header's standard has the key in quotes, and most callers leave them out.
        request = request.with_request_id(String::parse(key).unwrap_or_else(|_| key.to_owned()));
    }
    Ok(request)
}

/// Adds the query's settings. An unknown one is refused, since it may be a misplaced request id, without which a
/// retry would run again.
fn with_query(mut request: Request, uri: &Uri) -> Result<Request, CallError> {
    for (name, value) in url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()) {
        request = match (&*name, flag(&value)) {
            ("string_ids", Some(true)) => request.with_string_ids(),
            ("require_change", Some(true)) => request.requiring_change(),
            ("string_ids" | "require_change", Some(false)) => request,
            ("string_ids" | "require_change", None) => {
                return Err(refuse("expected true or false").within(name));
            }
            ("request_ttl", _) => {
                request.with_request_ttl(i64::parse(&value).map_err(|error| error.within(name))?)
            }
            _ => {
                return Err(refuse(
                    "the query takes only string_ids, request_ttl and require_change: parameters go in \
                     the body, and a request id in the header Idempotency-Key",
                ));
            }
        };
    }
    Ok(request)
}

/// The value of a setting in a query that is on or off.
pub fn flag(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}
