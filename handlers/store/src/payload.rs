//! What a writer sends to Redis for a batch: its contents, and a header for each attempt.

use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use crate::link::Link;
use crate::packing::{pack, pack_bytes};
use crate::shared::Shared;
use crate::wording::LACKS_LEDGER;
use crate::{Placing, StoreRecord};

/// A batch as it is sent.
pub(crate) struct Payload {
    pub writer_id: String,
    pub sequence: u64,
    pub contents: Vec<u8>,
    pub needs_replicas: bool,
    pub placings: Vec<Placing>,
    /// The id of the first Redis on which it may have run.
    pub first_server: Option<String>,
}

/// The part of a header that few runs need, and that Lua therefore unpacks apart.
#[derive(Serialize)]
struct Node<'a> {
    /// The store's record as the node last saw it.
    store: &'a StoreRecord,
    server_id: &'a str,
    is_store_open: bool,
    is_upgrade: bool,
    is_node: bool,
}

impl Payload {
    /// The header that `batch.lua` unpacks. Each attempt has its own, since it says what the node knows now.
    pub fn header(
        &self,
        shared: &Shared,
        link: &Link,
        partition: u16,
        key_prefix: &str,
    ) -> Vec<u8> {
        let (mut header, mut node) = (Vec::with_capacity(512), Vec::with_capacity(384));
        let store = shared.record.read();
        pack(&mut header, &key_prefix);
        pack(&mut header, &self.writer_id);
        pack(&mut header, &self.sequence);
        // A step that was placed by an earlier rule would miss its request id. No store has the rule -1.
        let is_stale = self.placings.iter().any(|&placing| placing != store.placing());
        pack(&mut header, &if is_stale { -1 } else { store.placed_by_tag });
        let known = Node {
            store: &store,
            server_id: &link.server.id,
            is_store_open: shared.is_open.load(Relaxed),
            is_upgrade: shared.is_upgrade.load(Relaxed),
            is_node: shared.is_node.load(Relaxed),
        };
        pack(&mut node, &known);
        drop(store);
        pack(&mut header, &(shared.config.retention.as_millis() as u64));
        pack(&mut header, &shared.config.backlog_limit);
        pack(&mut header, &(link.needed_replicas() > 0));
        pack(&mut header, &shared.recorder.read().is_some());
        pack(&mut header, &shared.config.awaits_ledger());
        match self.ledger_refusal(shared, link, partition) {
            Some(cause) => pack(&mut header, &cause),
            None => pack(&mut header, &false),
        }
        pack_bytes(&mut header, &node);
        header
    }

    /// Why this attempt must not add to the ledger's history, if the store has a ledger.
    fn ledger_refusal(&self, shared: &Shared, link: &Link, partition: u16) -> Option<String> {
        let Some(recorder) = &*shared.recorder.read() else {
            return Some(LACKS_LEDGER.to_owned());
        };
        if !link.is_noted() {
            Some("this Redis is yet to be compared with the ledger: try again".to_owned())
        } else if self.first_server.as_ref().is_some_and(|id| *id != link.server.id) {
            // The first run may have reached the ledger, and a call with no request id would then move twice.
            Some("Redis has restarted or failed over during the call".to_owned())
        } else {
            recorder.why_away(partition).filter(|_| shared.config.awaits_ledger())
        }
    }
}
