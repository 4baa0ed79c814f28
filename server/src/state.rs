//! What the parts of a running node share: the callers' connections, HTTP and the Consul registration.

use std::net::SocketAddr;
use std::sync::Arc;

use ranknode_handlers::Service;
use tokio_util::sync::CancellationToken;

use crate::access::Access;
use crate::tls::Tls;

pub struct NodeState {
    pub service: Arc<Service>,
    pub access: Access,
    pub tls: Option<Tls>,
    /// Where callers who speak JSON over TCP are served.
    pub tcp_address: SocketAddr,
    /// The names of `--web-host`.
    pub web_hosts: Vec<String>,
    /// This token is cancelled when the node begins to stop.
    pub stopping: CancellationToken,
}

impl NodeState {
    /// Succeeds if the node should get callers, and otherwise says why not.
    pub async fn check_health(&self) -> Result<(), String> {
        if self.stopping.is_cancelled() {
            return Err("the node is stopping".to_owned());
        }
        self.service.check().await
    }

    /// Reads the token file and the TLS certificate again. If either fails, its old contents stay in use.
    pub fn reload_files(&self) {
        let tokens = self.access.load_tokens(self.service.tokens());
        let certificate = self.tls.iter().try_for_each(Tls::reload);
        for error in [tokens, certificate].into_iter().filter_map(Result::err) {
            tracing::error!("{error:#}; what was loaded before stays in use");
        }
    }
}
