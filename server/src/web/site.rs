//! Keeps a page on another site from calling the node through its visitor's browser.
//!
//! A browser names such a page in `Origin`. A site that points its own name at the node's address passes that
//! check, but its name is then the `Host`. Such a site has no token, so `Host` is checked only for callers
//! without one.

use std::net::IpAddr;

use hyper::HeaderMap;
use hyper::header::{HOST, HeaderValue, ORIGIN};
use hyper::http::uri::Authority;
use ranknode_protocol::{CallError, ErrorCode};

pub fn require_own_origin(headers: &HeaderMap) -> Result<(), CallError> {
    let host = headers.get(HOST).map_or(&[][..], HeaderValue::as_bytes);
    // Either scheme will do, since a proxy before the node may be what speaks TLS.
    let is_own = |origin: &HeaderValue| {
        let origin = origin.as_bytes();
        let authority = origin.strip_prefix(b"http://").or(origin.strip_prefix(b"https://"));
        authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
    };
    if headers.get_all(ORIGIN).iter().all(is_own) {
        return Ok(());
    }
    Err(ErrorCode::Unauthorized
        .because("the Origin is another site, whose pages may not call this node"))
}

/// `names` are those of `--web-host`. A request with no `Host` passes, since a browser always sends one.
pub fn require_own_host(headers: &HeaderMap, names: &[String]) -> Result<(), CallError> {
    let is_own = |host: &HeaderValue| {
        Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
            let host = authority.host().trim_matches(['[', ']']).trim_end_matches('.');
            let mut names = names.iter().map(String::as_str).chain(["localhost"]);
            host.parse::<IpAddr>().is_ok() || names.any(|name| name.eq_ignore_ascii_case(host))
        })
    };
    if headers.get_all(HOST).iter().all(is_own) {
        return Ok(());
    }
    Err(ErrorCode::Unauthorized.because(
        "the Host is not an address, localhost or a name of this node: give it to --web-host, or send a token",
    ))
}
