//! Serves the console's files, which are in the binary. They need no token, since they hold no data.

use bytes::Bytes;
use hyper::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, HeaderValue};
use include_dir::{Dir, include_dir};
use ranknode_protocol::ErrorCode;
use serde_json::json;

use super::caller::Admitted;
use super::response::{self, Problem, Response};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/console/src");

/// The page may load only these files, and call only its own node. Trusted types make it an error to give the
/// browser text as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// How the TCP port is reached, for the commands that the console shows. The page's own address does not tell,
/// since a proxy may have another port, and TLS where the node has none.
pub(super) async fn tcp_listener(
    Admitted { caller, session }: Admitted,
) -> Result<Response, Problem> {
    if !session.is_authorized() {
        return Err(Problem::unauthenticated(
            ErrorCode::Unauthorized.because("this needs a token"),
        ));
    }
    let (address, has_tls) = (caller.node.tcp_address, caller.node.tls.is_some());
    let host = Some(address.ip()).filter(|ip| !ip.is_unspecified());
    Ok(response::json(
        json!({ "host": host, "port": address.port(), "has_tls": has_tls }).to_string().into(),
    ))
}

pub fn file(name: &str) -> Option<Response> {
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    let mut response =
        response::with_type(content_type, Bytes::from_static(FILES.get_file(name)?.contents()));
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    // After an upgrade, a cached file of the old release would be mixed with files of the new one.
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    Some(response)
}
