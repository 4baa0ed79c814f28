//! The sockets that a node listens on.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::anyhow;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::sleep;

use crate::config::Config;

/// The most connections that the kernel queues until the node accepts them.
const BACKLOG: u32 = 4_096;

/// The pause after a failure to accept, whose likeliest cause is a lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The bound sockets that [`run`](crate::run) serves.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listeners {
    /// The socket for callers, who speak JSON over TCP.
    pub callers: TcpListener,
    /// The socket for `/check`, `/live` and `/metrics`.
    pub http: TcpListener,
    /// The socket for the HTTP API and the console, if they are to be served.
    pub web: Option<TcpListener>,
}

impl Listeners {
    /// Takes sockets that are already bound, in place of the addresses of `--listen` and `--http`.
    pub fn new(callers: TcpListener, http: TcpListener) -> Self {
        Self { callers, http, web: None }
    }

    /// Binds the addresses of `--listen`, `--http` and `--web`. Call it inside a Tokio runtime.
    pub fn bind(config: &Config) -> anyhow::Result<Self> {
        Ok(Self {
            callers: bind(config.node.listen, "--listen")?,
            http: bind(config.node.http, "--http")?,
            web: config.node.web.map(|address| bind(address, "--web")).transpose()?,
        })
    }
}

/// Binds `address`. An error names `flag` as the way to choose another address.
fn bind(address: SocketAddr, flag: &str) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|error: io::Error| match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!(
                "{address} is taken: stop the program that has it, or choose another with {flag}"
            )
        }
        _ => anyhow!("cannot listen on {address}: {error}; check {flag}"),
    })
}

/// Returns the next connection. If accepting fails, this logs the first failure and keeps trying.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    let mut has_failed = false;
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(error) if !has_failed => tracing::warn!(%error, "cannot accept connections"),
            Err(_) => {}
        }
        has_failed = true;
        sleep(ACCEPT_PAUSE).await;
    }
}
