//! What the ledger records of prizes: the kinds of their events, and a row for each board that has had winners.

use ranknode_protocol::types::EventKind;
use ranknode_store::lua_constants;
use serde::Deserialize;

use crate::ledger::rows::row;
use crate::ledger::snapshots::snapshot_table;

lua_constants!("events", {
    REWARD_DUE = EventKind::RewardDue.as_str(),
    REWARD_CLAIMED = EventKind::RewardClaimed.as_str(),
    BOARD_DELETED = EventKind::BoardDeleted.as_str(),
});

row! {
    /// A board's total as `payouts.lua` journals it, with the fields in this order.
    #[derive(Deserialize)]
    PayoutRow in "payouts" {
        board: String,
        /// Since the board was last made.
        paid: i64,
        revision: i64,
        paid_before: i64,
        #[serde(default)]
        first_seq: i64,
        #[serde(default)]
        last_seq: i64,
    }
}

snapshot_table!(PayoutRow by (board: String), changing paid, revision, last_seq);
