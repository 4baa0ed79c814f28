//! Runs a node: opens the store, serves until it is told to stop, and stops in order.
//!
//! Every check that needs only the flags comes before anything is created on disk. On the way down,
//! the calls in flight finish first, then their events go to the ledger, and the private Redis stops last.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use prometheus_client::registry::Registry;
use ranknode_discovery::Registration;
use ranknode_handlers::{Ledger, Service, Tokens, add_demo_players};
use ranknode_protocol::ErrorCode;
use ranknode_store::{Error, Outlook, Store};
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::access::Access;
use crate::args::NodeArgs;
use crate::callers::{self, Acceptor};
use crate::config::Config;
use crate::listeners::Listeners;
use crate::state::NodeState;
use crate::storage::{Purpose, Storage};
use crate::tls::Tls;
use crate::{monitoring, registration};

/// How long the calls in flight have to finish once the node is stopping.
const STOP_WAIT: Duration = Duration::from_secs(10);

/// How long a stopping node then spends writing events to the ledger. Any that remain stay in
/// Redis.
const LAST_DRAIN_WAIT: Duration = Duration::from_secs(3);

/// How long a node that starts waits for a failover of Redis to end, and the pause between its attempts.
const FAILOVER_WAIT: Duration = Duration::from_secs(120);
const FAILOVER_PAUSE: Duration = Duration::from_millis(250);

/// Runs a node on `listeners` until `shutdown` resolves, and then stops it in order.
///
/// A stopping node answers the calls in flight, leaves Consul, and stops its private Redis if it has
/// one. An error means that the node could not start.
///
/// Two effects reach the whole process: the node raises the limit on open files, and it handles
/// SIGHUP by reading its token file and TLS certificate again. It logs through `tracing`.
pub async fn run(
    config: Config,
    listeners: Listeners,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    ranknode_handlers::check_declarations()?;
    let Config { node: args, store, access, tls } = config;
    let hangup = signal(SignalKind::hangup())?;
    let (address, http_address) = (listeners.callers.local_addr()?, listeners.http.local_addr()?);
    // The listener need not have been bound to the `--listen` address that `Config` checked.
    for listener in listeners.web.iter().chain([&listeners.callers]) {
        access.check_listen_address(listener.local_addr()?)?;
    }
    let registration = registration::describe(&args, address, http_address)?;
    let tokens = Tokens::default();
    access.load_tokens(&tokens)?;
    let node = Node { args, access, tokens, tls, listeners, registration, hangup };

    let mut shutdown = pin!(shutdown);
    let storage = tokio::select! {
        storage = Storage::start(store, Purpose::Serve) => storage?,
        () = &mut shutdown => return Ok(()),
    };
    let outcome = node.serve(&storage, shutdown).await;
    storage.stop().await;
    outcome
}

/// A node whose settings have been checked, and which now needs only its storage.
struct Node {
    args: NodeArgs,
    access: Access,
    tokens: Tokens,
    tls: Option<Tls>,
    listeners: Listeners,
    registration: Option<Registration>,
    hangup: Signal,
}

impl Node {
    async fn serve(
        mut self,
        storage: &Storage,
        mut shutdown: impl Future<Output = ()> + Unpin,
    ) -> anyhow::Result<()> {
        let adds_demo_players = self.args.demo_players.unwrap_or(storage.is_new);
        let (store, ledger) = tokio::select! {
            opened = open_through_failover(storage) => opened?,
            () = &mut shutdown => return Ok(()),
        };
        let mut registry = Registry::with_prefix("ranknode");
        let service = tokio::select! {
            service = Service::start(store.clone(), ledger.clone(), self.tokens, &mut registry) => service?,
            () = &mut shutdown => return Ok(()),
        };
        if adds_demo_players && let Err(error) = add_demo_players(&store).await {
            // Reads can be served while Redis takes no writes.
            tracing::warn!(cause = error.to_string(), "the demo players are not added");
        }
        let store = service.status().await.store;
        let limit = callers::connection_limit(self.args.max_connections, store.partitions)?;
        let stopping = CancellationToken::new();
        let (access, tls, web_hosts) = (self.access, self.tls, self.args.web_host);
        let tcp_address = self.listeners.callers.local_addr()?;
        let state = Arc::new(NodeState { service, access, tls, tcp_address, web_hosts, stopping });
        let acceptor = Acceptor::new(state.clone(), limit, &mut registry);
        let scheme = if state.tls.is_some() { "https" } else { "http" };
        let web = self.listeners.web.as_ref().map(TcpListener::local_addr).transpose()?;
        tracing::info!(
            http = %self.listeners.http.local_addr()?,
            web = web.map(|address| tracing::field::display(format!("{scheme}://{address}"))),
            store = store.url,
            format = store.format,
            ledger = storage.ledger_url.as_ref().map(ToString::to_string),
            "listening on {tcp_address}"
        );

        let _http = monitoring::start(self.listeners.http, state.clone(), registry)?;
        let serving = AbortOnDropHandle::new(tokio::spawn(
            acceptor.serve(self.listeners.callers, self.listeners.web),
        ));
        let stay_registered = async {
            if let Some(entry) = self.registration {
                registration::maintain(entry, &state).await;
            }
        };
        let stop_on_shutdown = async {
            loop {
                tokio::select! {
                    () = &mut shutdown => break,
                    _ = self.hangup.recv() => state.reload_files(),
                }
            }
            tracing::info!("stopping");
            state.stopping.cancel();
            if timeout(STOP_WAIT, serving).await.is_err() {
                tracing::warn!(
                    "some callers had not taken their replies in {} s",
                    STOP_WAIT.as_secs()
                );
            }
        };
        tokio::join!(stay_registered, stop_on_shutdown);
        if let Some(ledger) = ledger {
            let _ = timeout(LAST_DRAIN_WAIT, ledger.catch_up()).await;
            ledger.close().await;
        }
        Ok(())
    }
}

/// Tries again while Redis fails over, and once more after that, since a failover can be over by the time that
/// its error arrives.
async fn open_through_failover(storage: &Storage) -> anyhow::Result<(Store, Option<Ledger>)> {
    let (give_up_at, mut last_outlook) = (Instant::now() + FAILOVER_WAIT, Outlook::FailingOver);
    loop {
        let error = match open(storage).await {
            Ok(opened) => return Ok(opened),
            Err(error) => error,
        };
        let may_pass = matches!(error.downcast_ref(), Some(Error::Store(failure))
            if matches!(failure.code, ErrorCode::Unavailable | ErrorCode::OutcomeUnknown));
        if !may_pass || Instant::now() > give_up_at {
            return Err(error);
        }
        last_outlook = match (Store::outlook(&storage.config).await, last_outlook) {
            (Outlook::Unreachable, _) | (Outlook::Settled, Outlook::Settled) => return Err(error),
            (outlook, _) => outlook,
        };
        if last_outlook == Outlook::FailingOver {
            tracing::warn!(
                cause = error.to_string(),
                "Redis is failing over, so the start is tried again"
            );
        }
        sleep(FAILOVER_PAUSE).await;
    }
}

/// Opens the store and its ledger.
async fn open(storage: &Storage) -> anyhow::Result<(Store, Option<Ledger>)> {
    // An upgrade shuts earlier releases out, which a shared store's operator must choose to do.
    if storage.is_private() && !storage.is_new {
        let upgrade = storage.upgrade(|stage| tracing::info!("upgrading the store, {stage}"));
        upgrade.await?;
    }
    let store = storage.open_store().await?;
    storage.require_ledger_flag(&store)?;
    let ledger = storage.open_ledger(&store).await?;
    if ledger.is_none() && store.record().ledger.is_none() && !storage.is_ledger_disabled {
        tracing::warn!(
            "there is no ledger, so money and stock are not recorded: give --ledger URL, or --ledger none"
        );
    }
    Ok((store, ledger))
}
