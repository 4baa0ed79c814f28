//! A node's entry in Consul, as the Go original made it.

use std::collections::HashMap;
use std::time::Duration;

use consulrs::api::check::common::AgentServiceCheck;
use consulrs::api::service::requests::{DeregisterServiceRequest, RegisterServiceRequest};
use serde::de::IgnoredAny;

use crate::address::join;
use crate::agent::{Consul, Error, SERVICE};
use crate::health::{Node, STORE_ID, Service};

/// How long a node may fail its check before Consul removes it. Consul allows no less.
const REMOVAL_DELAY: &str = "1m";

const TAG: &str = "serverNode";

/// One node's entry with an agent.
pub struct Registration {
    consul: Consul,
    id: String,
    host: String,
    port: u16,
    check_url: String,
    store_id: Option<String>,
}

impl Registration {
    /// Describes the entry `id` for a node that callers reach at `service`, and that Consul checks
    /// over HTTP at `check`. Each of those is a host and a port.
    pub fn new(consul: Consul, id: String, service: (&str, u16), check: (&str, u16)) -> Self {
        let check_url = format!("http://{}/check", join(check.0, check.1));
        Self { consul, id, host: service.0.to_owned(), port: service.1, check_url, store_id: None }
    }

    /// Has the entry name the node's store.
    #[must_use]
    pub fn with_store_id(self, store_id: String) -> Self {
        Self { store_id: Some(store_id), ..self }
    }

    /// Makes the entry. A healthy node is listed at once, without waiting for its first check.
    ///
    /// An entry in maintenance is exempt from Consul's automatic removal, since removing it would
    /// also end the maintenance.
    pub async fn register(&self, is_healthy: bool) -> Result<(), Error> {
        let is_removable = !self.is_in_maintenance().await?;
        let check = AgentServiceCheck {
            http: Some(self.check_url.clone()),
            interval: Some("5s".to_owned()),
            timeout: Some("3s".to_owned()),
            deregister_critical_service_after: is_removable.then(|| REMOVAL_DELAY.to_owned()),
            status: is_healthy.then(|| "passing".to_owned()),
            ..AgentServiceCheck::default()
        };
        let entry = RegisterServiceRequest {
            name: Some(SERVICE.to_owned()),
            id: Some(self.id.clone()),
            address: Some(self.host.clone()),
            port: Some(self.port.into()),
            tags: Some(vec![TAG.to_owned()]),
            meta: self.store_id.clone().map(|id| [(STORE_ID.to_owned(), id)].into()),
            check: Some(check),
            ..RegisterServiceRequest::default()
        };
        self.consul.change(entry).await
    }

    /// Returns whether the agent's entry with this id has this node's address, or `None` if the
    /// agent has no such entry.
    pub async fn is_ours(&self) -> Result<Option<bool>, Error> {
        let (mut entries, _): (HashMap<String, Service>, _) =
            self.consul.get("agent/services", Duration::ZERO).await?;
        Ok(entries
            .remove(&self.id)
            .map(|entry| entry.address == self.host && entry.port == self.port))
    }

    /// Whether an operator has taken the entry out of service, as `consul maint` does.
    pub async fn is_in_maintenance(&self) -> Result<bool, Error> {
        let (checks, _): (HashMap<String, IgnoredAny>, _) =
            self.consul.get("agent/checks", Duration::ZERO).await?;
        Ok(checks.contains_key(&format!("_service_maintenance:{}", self.id)))
    }

    /// The other healthy nodes that name another store.
    pub async fn peers_with_other_stores(&self) -> Result<Vec<Node>, Error> {
        let mut peers = self.consul.watch().next().await?;
        peers.retain(|peer| peer.store_id.is_some() && peer.store_id != self.store_id);
        Ok(peers)
    }

    /// Removes the entry, unless another node has taken its id, or it is in maintenance.
    pub async fn deregister(&self) -> Result<(), Error> {
        if self.is_ours().await? != Some(true) {
            Ok(())
        } else if self.is_in_maintenance().await? {
            self.register(false).await
        } else {
            let id = self.id.clone();
            self.consul.change(DeregisterServiceRequest { id, ..Default::default() }).await
        }
    }
}
