//! What the ledger records of stock: the kinds of its events, and a row for each good.

use ranknode_protocol::types::EventKind;
use ranknode_store::lua_constants;
use serde::{Deserialize, Serialize};

use crate::ledger::rows::{lossy_text, optional, row};
use crate::ledger::snapshots::snapshot_table;

lua_constants!("events", {
    STOCK_SET = EventKind::StockSet.as_str(),
    STOCK_DELETED = EventKind::StockDeleted.as_str(),
    RESERVED = EventKind::Reserved.as_str(),
    HOLD_CREATED = EventKind::HoldCreated.as_str(),
    HOLD_CONFIRMED = EventKind::HoldConfirmed.as_str(),
    HOLD_CANCELLED = EventKind::HoldCancelled.as_str(),
    HOLD_EXPIRED = EventKind::HoldExpired.as_str(),
    HOLD_REFUNDED = EventKind::HoldRefunded.as_str(),
    HOLD_EXTENDED = EventKind::HoldExtended.as_str(),
});

row! {
    /// A good as `good_hash.lua` journals it, with the fields in this order.
    #[derive(Default, Serialize, Deserialize)]
    GoodRow in "goods" {
        good_id: String,
        total: i64,
        released: i64,
        held: i64,
        #[serde(deserialize_with = "optional")]
        per_user_limit: Option<i64>,
        #[serde(rename = "opens_at", deserialize_with = "optional")]
        opens_at_ms: Option<i64>,
        #[serde(rename = "closes_at", deserialize_with = "optional")]
        closes_at_ms: Option<i64>,
        revision: i64,
        released_before: i64,
        held_before: i64,
        #[serde(default, deserialize_with = "optional")]
        price: Option<i64>,
        #[serde(default, deserialize_with = "lossy_text")]
        currency: Option<String>,
        #[serde(default, deserialize_with = "optional")]
        limit_period: Option<String>,
        #[serde(default, deserialize_with = "lossy_text")]
        timezone: Option<String>,
        #[serde(default, deserialize_with = "optional")]
        period_number: Option<i64>,
        /// For a deleted good, the tally with which a new one of its id begins.
        #[serde(default, deserialize_with = "optional")]
        tally: Option<i64>,
        #[serde(default, deserialize_with = "optional")]
        first_tally: Option<i64>,
        #[serde(default, rename = "deleted_at", deserialize_with = "optional")]
        deleted_at_ms: Option<i64>,
        #[serde(default)]
        first_seq: i64,
        #[serde(default)]
        last_seq: i64,
    }
}

snapshot_table!(GoodRow by (good_id: String),
    changing total, released, held, per_user_limit, opens_at_ms, closes_at_ms, price, currency, limit_period,
    timezone, period_number, tally, first_tally, deleted_at_ms, revision, last_seq);
