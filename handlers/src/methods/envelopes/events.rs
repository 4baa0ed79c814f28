//! What the ledger records of envelopes: the kinds of their events, and a row for each.

use ranknode_protocol::types::EventKind;
use ranknode_store::lua_constants;
use serde::{Deserialize, Serialize};

use crate::ledger::rows::{lossy_text, row};
use crate::ledger::snapshots::snapshot_table;

lua_constants!("events", {
    CREATED = EventKind::EnvelopeCreated.as_str(),
    GRABBED = EventKind::Grabbed.as_str(),
    REFUNDED = EventKind::EnvelopeRefunded.as_str(),
});

row! {
    /// An envelope as `envelope_hash.lua` journals it, with the fields in this order.
    #[derive(Default, Serialize, Deserialize)]
    EnvelopeRow in "envelopes" {
        envelope_id: String,
        #[serde(deserialize_with = "lossy_text")]
        sender_id: Option<String>,
        amount: i64,
        count: i64,
        grabbed_count: i64,
        remaining: i64,
        refunded: i64,
        state: String,
        #[serde(rename = "created_at")]
        created_at_ms: i64,
        #[serde(rename = "expires_at")]
        expires_at_ms: i64,
        revision: i64,
        grabbed_count_before: i64,
        grabbed_amount_before: i64,
        #[serde(default, deserialize_with = "lossy_text")]
        currency: Option<String>,
        #[serde(default)]
        first_seq: i64,
        #[serde(default)]
        last_seq: i64,
    }
}

// The key includes the time, since an id can be used again once its envelope has left Redis.
snapshot_table!(EnvelopeRow by (envelope_id: String, created_at_ms: i64),
    changing grabbed_count, remaining, refunded, state, revision, last_seq);
