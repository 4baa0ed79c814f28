//! One connection to one Redis server, which has one command in flight and never sends a command twice.
//!
//! Its owner does the I/O. The redis crate's own connections hand each command to a task, call any refused login
//! a wrong password, and cannot tell that Redis has hung up before a write is sent whose outcome would be unknown.

use std::io;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use ranknode_protocol::tls::{TlsConnector, TlsSettings};
use redis::{
    Cmd, ErrorKind, FromRedisValue, RedisConnectionInfo, RedisResult, cmd, from_redis_value,
    parse_redis_value_async,
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio::time::timeout;

use crate::Error;
use crate::StoreConfig;
use crate::url::Address;

/// How long Redis has to accept a connection, and to answer a command.
const TIMEOUT: Duration = Duration::from_secs(2);

/// Opens connections, with TLS if the URL asks for it.
#[derive(Clone)]
pub(crate) struct Connector(Option<TlsConnector>);

pub(crate) struct Connection {
    pub address: Address,
    pub opened_at: Instant,
    stream: Box<dyn Stream>,
    /// Whether a command has had no reply. One that came late would be taken for that of the next command.
    is_awaiting_reply: bool,
}

/// A socket to Redis, with or without TLS.
pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

impl Connector {
    pub fn new(config: &StoreConfig) -> Result<Self, Error> {
        if !config.url.uses_tls {
            let flag = match (&config.identity, &config.ca_file) {
                (None, None) => return Ok(Self(None)),
                (Some(_), _) => "--redis-cert",
                (None, Some(_)) => "--redis-ca",
            };
            return Err(Error::Setup(format!("{flag} needs a rediss:// URL")));
        }
        let mut settings = TlsSettings::default();
        (settings.ca_files, settings.identity) =
            (Vec::from_iter(config.ca_file.clone()), config.identity.clone());
        for address in &config.url.hosts {
            if let Address::Tcp(host, _) = address {
                settings.names_for_addresses.push(host.clone());
            }
        }
        Ok(Self(Some(
            TlsConnector::new(&settings).map_err(|error| Error::Setup(error.to_string()))?,
        )))
    }

    pub async fn connect(
        &self,
        address: &Address,
        login: &RedisConnectionInfo,
    ) -> RedisResult<Connection> {
        let mut connection = Connection {
            stream: self.open_stream(address).await?,
            address: address.clone(),
            opened_at: Instant::now(),
            is_awaiting_reply: false,
        };
        match connection.query::<()>(&greeting(login)).await {
            Err(error)
                if error
                    .detail()
                    .is_some_and(|detail| detail.starts_with("max number of clients")) =>
            {
                return Err(io::Error::other("it has reached its maxclients").into());
            }
            Err(error) if error.code().is_none() && self.0.is_some() => {
                return Err(io::Error::other(format!("{error}; does it need --redis-cert?")).into());
            }
            Err(error) if error.code().is_none() => return Err(error),
            Err(_) if login.password().is_some() => {
                return Err(
                    (ErrorKind::AuthenticationFailed, "it refused the user or password").into()
                );
            }
            _ => {}
        }
        if login.db() != 0 {
            connection.query::<()>(cmd("SELECT").arg(login.db())).await?;
        }
        Ok(connection)
    }

    pub async fn open_stream(&self, address: &Address) -> RedisResult<Box<dyn Stream>> {
        with_timeout(async {
            let (host, port) = match address {
                Address::Tcp(host, port) => (host, *port),
                Address::Unix(path) => return Ok(Box::new(UnixStream::connect(path).await?) as _),
            };
            let socket = TcpStream::connect((host.as_str(), port)).await?;
            socket.set_nodelay(true)?;
            let Some(tls) = &self.0 else { return Ok(Box::new(socket) as _) };
            Ok(Box::new(tls.connect(host, socket).await?) as _)
        })
        .await
    }
}

/// The first command of a connection. A Redis that turns the connection away says so in answer to it.
pub(crate) fn greeting(login: &RedisConnectionInfo) -> Cmd {
    match login.password() {
        Some(password) => cmd("AUTH").arg(login.username()).arg(password).clone(),
        None => cmd("PING"),
    }
}

impl Connection {
    /// Whether it is known to be of no more use. Redis sends nothing unasked, except as it hangs up.
    pub fn is_closed(&mut self) -> bool {
        self.is_awaiting_reply || self.stream.read(&mut [0]).now_or_never().is_some()
    }

    pub async fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> RedisResult<T> {
        if std::mem::replace(&mut self.is_awaiting_reply, true) {
            return Err(io::Error::from(io::ErrorKind::NotConnected).into());
        }
        let exchange = async {
            self.stream.write_all(&command.get_packed_command()).await?;
            self.stream.flush().await?;
            parse_redis_value_async(&mut Default::default(), &mut self.stream).await
        };
        let reply = with_timeout(exchange).await?;
        self.is_awaiting_reply = false;
        Ok(from_redis_value(reply.extract_error()?)?)
    }
}

async fn with_timeout<T>(work: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    timeout(TIMEOUT, work).await.unwrap_or_else(|_| {
        let cause = format!("no answer in {} s", TIMEOUT.as_secs());
        Err(io::Error::new(io::ErrorKind::TimedOut, cause).into())
    })
}
