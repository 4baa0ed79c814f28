//! The command line. Every flag is also a `RANKNODE_*` variable.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Parser, Subcommand, ValueEnum, value_parser};
use jiff::{Span, SpanRelativeTo};
use ranknode_store::StoreConfig;
use tracing::level_filters::LevelFilter;
use url::Url;

use crate::access::AllowRule;

/// Serves leaderboards, red envelopes and flash sales as JSON over TCP.
///
/// With no flags it listens on loopback, and keeps its data in a Redis of its own in ./ranknode-data.
#[derive(Parser)]
#[command(version, subcommand_precedence_over_arg = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// How log lines are written, on standard error
    #[arg(
        long,
        env = "RANKNODE_LOG_FORMAT",
        default_value = "text",
        global = true,
        ignore_case = true
    )]
    pub log_format: LogFormat,

    /// The least that is logged: debug, info, warn or error
    #[arg(long, env = "RANKNODE_LOG_LEVEL", default_value = "info", global = true)]
    pub log_level: LevelFilter,

    #[command(flatten, next_help_heading = "Node")]
    pub node: NodeArgs,

    #[command(flatten, next_help_heading = "Store")]
    pub store: StoreArgs,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Job(Job),
    /// Print typed calls of this program's own methods, as a source file for a client
    Generate { language: Language },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Go,
    Python,
    Rust,
    Typescript,
}

#[derive(Subcommand)]
pub enum Job {
    /// Write a backup as JSON Lines, from a snapshot of Redis
    Export {
        /// The file to write [default: standard output]
        file: Option<PathBuf>,
        /// Pause writes meanwhile, and use no snapshot. A Cluster needs this
        #[arg(long)]
        pause: bool,
    },
    /// Load a backup into an empty store
    Import {
        /// The file to read [default: standard input]
        file: Option<PathBuf>,
    },
    /// Check that every cent and unit is accounted for, and exit with 3 if not
    Audit,
    /// Give Redis the ledger's money and stock that it has lost. Exit with 3 if any cannot be brought back
    Recover {
        /// Only say what would be done and found
        #[arg(long)]
        dry_run: bool,
    },
    /// Make --ledger the store's ledger, in place of one that is lost or went back. With none, stop recording events
    ReplaceLedger,
    /// Bring the store and its ledger to this release's format. Nodes of earlier releases can then no longer write
    Upgrade,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct NodeArgs {
    /// Where callers connect
    #[arg(long, env = "RANKNODE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:9528", value_parser = socket_address)]
    pub listen: SocketAddr,

    /// Where /check, /live and /metrics are served
    #[arg(long, env = "RANKNODE_HTTP", value_name = "ADDR", default_value = "127.0.0.1:8081", value_parser = socket_address)]
    pub http: SocketAddr,

    /// Serve the console and the HTTP API, under the same --allow, --tokens and TLS [default ADDR: 127.0.0.1:9529]
    #[arg(long, env = "RANKNODE_WEB", value_name = "ADDR", num_args = 0..=1, default_missing_value = "127.0.0.1:9529", value_parser = socket_address)]
    pub web: Option<SocketAddr>,

    /// A name by which callers with no token may reach --web, beside addresses and localhost
    #[arg(long, env = "RANKNODE_WEB_HOST", value_name = "NAME", value_delimiter = ',', value_parser = host_name)]
    pub web_host: Vec<String>,

    /// Admit these addresses without Auth, as write or the role named: 10.0.0.0/8, 10.1.2.3=admin
    #[arg(long, env = "RANKNODE_ALLOW", value_name = "CIDR[=ROLE]", value_delimiter = ',')]
    pub allow: Vec<AllowRule>,

    /// A file of "ROLE TOKEN" lines, each perhaps with name=, methods= and rate=, read again on SIGHUP
    #[arg(long, env = "RANKNODE_TOKENS", value_name = "FILE")]
    pub tokens: Option<PathBuf>,

    /// Serve callers over TLS with this PEM certificate chain, read again on SIGHUP
    #[arg(long, env = "RANKNODE_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,

    /// The PEM private key of --tls-cert
    #[arg(long, env = "RANKNODE_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,

    /// Register with a Consul agent [default ADDR: CONSUL_HTTP_ADDR, then 127.0.0.1:8500]
    #[arg(long, env = "RANKNODE_CONSUL", hide_env_values = true, value_name = "ADDR", num_args = 0..=1, default_missing_value = "")]
    pub consul: Option<String>,

    /// The name under which Consul lists the nodes of this store [default: rankNode]
    #[arg(long, env = "RANKNODE_CONSUL_SERVICE", value_name = "NAME")]
    pub consul_service: Option<String>,

    /// The node's id in Consul [default: SERVICE_1 on port 9528, else SERVICE_PORT]
    #[arg(long, env = "RANKNODE_NODE_ID", value_name = "ID")]
    pub node_id: Option<String>,

    /// The address that Consul gives to callers [default: the listen address]
    #[arg(long, env = "RANKNODE_ADVERTISE", value_name = "HOST[:PORT]")]
    pub advertise: Option<String>,

    /// Add players 1 to 5 where they are absent [default: for a new private store]
    #[arg(long, env = "RANKNODE_DEMO_PLAYERS", value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub demo_players: Option<bool>,

    /// The most callers at once. The limit on open files may lower it
    #[arg(long, env = "RANKNODE_MAX_CONNECTIONS", value_name = "N", default_value_t = 16_384, value_parser = value_parser!(u32).range(1..))]
    pub max_connections: u32,

    /// The threads that serve callers
    #[arg(long, env = "RANKNODE_THREADS", value_name = "N", default_value = "1")]
    pub threads: NonZeroUsize,
}

/// The URLs are text here, since clap would repeat a wrong one, password and all.
#[derive(clap::Args)]
pub struct StoreArgs {
    /// The folder of the private Redis and its ledger
    #[arg(
        long,
        env = "RANKNODE_DATA_DIR",
        value_name = "DIR",
        default_value = "ranknode-data",
        global = true
    )]
    pub data_dir: PathBuf,

    /// redis://, rediss://, redis+sentinel://HOSTS/NAME or redis+cluster://HOSTS [default: a private Redis]
    #[arg(long, env = "RANKNODE_REDIS", hide_env_values = true, value_name = "URL", global = true)]
    pub redis: Option<String>,

    /// A PEM file of the authorities that rediss:// trusts [default: the system's]
    #[arg(long, env = "RANKNODE_REDIS_CA", value_name = "FILE", global = true)]
    pub redis_ca: Option<PathBuf>,

    /// A PEM certificate chain that rediss:// shows to Redis
    #[arg(
        long,
        env = "RANKNODE_REDIS_CERT",
        value_name = "FILE",
        requires = "redis_key",
        global = true
    )]
    pub redis_cert: Option<PathBuf>,

    /// The PEM private key of --redis-cert
    #[arg(
        long,
        env = "RANKNODE_REDIS_KEY",
        value_name = "FILE",
        requires = "redis_cert",
        global = true
    )]
    pub redis_key: Option<PathBuf>,

    /// A prefix for every key, so that realms can share a Redis
    #[arg(long, env = "RANKNODE_NAMESPACE", value_name = "NAME", global = true)]
    pub namespace: Option<String>,

    /// The partitions of a new store on a Cluster [default: 16]
    #[arg(long, env = "RANKNODE_PARTITIONS", value_name = "N", global = true)]
    pub partitions: Option<u16>,

    /// The Redis replicas that must have a write before it is acknowledged: a number, or auto for all that are online
    #[arg(long, env = "RANKNODE_MIN_REPLICAS", value_name = "N", default_value = "auto", value_parser = replica_count, global = true)]
    // The full path keeps clap from taking the flag for an optional one.
    pub min_replicas: std::option::Option<u16>,

    /// Accept a Redis that evicts keys, or has neither an append-only file nor a replica, and so can lose writes
    #[arg(long, env = "RANKNODE_ALLOW_UNSAFE_REDIS", value_parser = BoolishValueParser::new(), global = true)]
    pub allow_unsafe_redis: bool,

    /// How long finished envelopes and holds stay in Redis
    #[arg(long, env = "RANKNODE_RETENTION", value_name = "TIME", default_value = "7d", value_parser = duration, global = true)]
    pub retention: Duration,

    /// sqlite://, mysql://, postgres:// or none [default: ledger.db beside the private Redis, else none]
    #[arg(
        long,
        env = "RANKNODE_LEDGER",
        hide_env_values = true,
        value_name = "URL",
        global = true
    )]
    pub ledger: Option<String>,

    /// Answer movements of money and stock before the ledger has them. Any that Redis then loses stay lost
    #[arg(long, env = "RANKNODE_ASYNC_LEDGER", value_parser = BoolishValueParser::new(), global = true)]
    pub async_ledger: bool,

    /// The events that may wait for the ledger in a partition, before money writes are refused
    #[arg(long, env = "RANKNODE_LEDGER_BACKLOG", value_name = "N", default_value_t = StoreConfig::BACKLOG_LIMIT, value_parser = value_parser!(u64).range(1..1 << 53), global = true)]
    pub ledger_backlog: u64,
}

/// Parses `HOST:PORT`. A bare port means loopback, and `:PORT` means every interface, as in Go.
fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim();
    if let Ok(port) = text.parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    } else if let Some(Ok(port)) = text.strip_prefix(':').map(str::parse) {
        return Ok((Ipv4Addr::UNSPECIFIED, port).into());
    }
    let found = text.to_socket_addrs().map_err(|error| format!("{error}: expected HOST:PORT"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the host has no address".to_owned())
}

/// Takes the host from `HOST`, `HOST:PORT` or a URL.
fn host_name(text: &str) -> Result<String, &'static str> {
    let authority = text.trim().split_once("://").map_or(text.trim(), |(_, rest)| rest);
    let url = Url::parse(&format!("http://{authority}")).ok();
    url.and_then(|url| url.host_str().map(str::to_owned))
        .ok_or("expected a name such as rank.internal")
}

/// `None` stands for `auto`.
fn replica_count(text: &str) -> Result<Option<u16>, &'static str> {
    match text.trim() {
        word if word.eq_ignore_ascii_case("auto") => Ok(None),
        number => number.parse().map(Some).map_err(|_| "expected auto, or a number such as 1"),
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let length = text.trim().parse::<Span>().ok();
    let length = length.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let length = length.and_then(|length| Duration::try_from(length).ok());
    length.filter(|length| length.as_secs() > 0).ok_or("expected a time such as 90s, 12h or 7d")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_flag_has_its_variable() {
        for flag in Args::command().get_arguments() {
            let variable = format!("RANKNODE_{}", flag.get_long().unwrap().replace('-', "_"));
            assert_eq!(flag.get_env().unwrap(), variable.to_uppercase().as_str());
        }
    }

    #[test]
    fn addresses_and_times_are_read_as_people_type_them() {
        for (typed, meant) in
            [("80", "127.0.0.1:80"), (":80", "0.0.0.0:80"), ("localhost:80 ", "127.0.0.1:80")]
        {
            assert_eq!(socket_address(typed).unwrap().to_string(), meant);
        }
        assert_eq!(duration("7d"), Ok(StoreConfig::RETENTION));
        assert_eq!(duration("1 hour 30m"), Ok(Duration::from_secs(5_400)));
        assert!(["7", "0s", "-1d"].into_iter().all(|typed| duration(typed).is_err()));
    }
}
