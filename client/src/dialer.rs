//! Opens a connection to a node, and makes sure that the node answers.

use std::io;
use std::path::Path;
use std::time::Duration;

use bytes::BytesMut;
use ranknode_protocol::tls::TlsConnector;
use ranknode_protocol::{ErrorCode, Reply, Request, split_address};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::Error;

const DEFAULT_PORT: u16 = 9528;

/// How long a node has to accept a connection and answer its first request.
const DIAL_WAIT: Duration = Duration::from_secs(3);

/// The most that is read of the first reply. Every reply to `Auth` or `Ping` is shorter.
const HANDSHAKE_REPLY_BYTES: u64 = 4_096;

/// A connection to a node, with or without TLS.
pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub(crate) struct Dialer {
    token: Option<String>,
    tls: Option<TlsConnector>,
}

impl Dialer {
    pub fn new(
        token: Option<String>,
        uses_tls: bool,
        ca_file: Option<&Path>,
    ) -> Result<Self, Error> {
        let tls = uses_tls.then(|| TlsConnector::trusting(ca_file)).transpose();
        Ok(Self { token, tls: tls.map_err(|error| Error::Setup(error.to_string()))? })
    }

    pub async fn dial(&self, address: &str) -> Result<Box<dyn Stream>, Error> {
        let unreachable =
            |cause: String| Error::Unavailable(format!("cannot reach {address}: {cause}"));
        let (host, port) = split_address(address, DEFAULT_PORT).ok_or_else(|| {
            Error::Setup(format!(
                "expected a node's HOST or HOST:PORT, got {:?}",
                without_login(address)
            ))
        })?;
        let (stream, reply) = timeout(DIAL_WAIT, self.handshake(host, port))
            .await
            .map_err(|_| unreachable(format!("no answer in {} s", DIAL_WAIT.as_secs())))?
            .map_err(|error| unreachable(error.to_string()))?;
        match reply.outcome {
            Err(error) if error.code == ErrorCode::Unavailable => Err(unreachable(error.message)),
            // A refused `Auth` is an error. A refused `Ping` is not: the node is alive, and it will
            // tell each call that it needs a token.
            Err(error) if reply.func_name != "Ping" => Err(Error::Refused(error)),
            _ => Ok(stream),
        }
    }

    async fn handshake(&self, host: &str, port: u16) -> io::Result<(Box<dyn Stream>, Reply)> {
        let socket = TcpStream::connect((host, port)).await?;
        socket.set_nodelay(true)?;
        let mut stream: Box<dyn Stream> = match &self.tls {
            None => Box::new(socket),
            Some(tls) => Box::new(tls.connect(host, socket).await?),
        };
        let (mut request, mut line) = (BytesMut::new(), Vec::new());
        let auth = self.token.as_ref().map(|token| Request::new("Auth").param(token));
        auth.unwrap_or_else(|| Request::new("Ping")).write_to(&mut request);
        stream.write_all(&request).await?;
        stream.flush().await?;
        BufReader::new((&mut stream).take(HANDSHAKE_REPLY_BYTES))
            .read_until(b'\n', &mut line)
            .await?;
        let reply = Reply::parse(&line.into()).map_err(|_| {
            io::Error::other("it does not answer as a ranknode does; does it use TLS?")
        })?;
        Ok((stream, reply))
    }
}

/// Strips any user and password, so that an error does not repeat those of a URL that was given by
/// mistake.
fn without_login(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or_default()
}
