//! What the ledger records of wallets: the kinds of their events, and a row for each balance.

use ranknode_protocol::types::EventKind;
use ranknode_store::lua_constants;
use serde::Deserialize;
use serde_bytes::ByteBuf;

use crate::ledger::rows::row;
use crate::ledger::snapshots::snapshot_table;

lua_constants!("events", {
    CREDITED = EventKind::Credited.as_str(),
    DEBITED = EventKind::Debited.as_str(),
});

row! {
    #[derive(PartialEq, Deserialize)]
    #[serde(from = "Change")]
    BalanceRow in "balances" {
        currency: String,
        user_id: String,
        balance: i64,
        /// What the user had before their first event in this ledger.
        balance_before: i64,
        first_seq: i64,
        last_seq: i64,
    }
}

snapshot_table!(BalanceRow by (currency: String, user_id: String), changing balance, last_seq);

/// A balance from Lua, which gives the digits of one that is too large for its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "NumberOrDigits")]
pub(super) struct Balance(pub i64);

#[derive(Deserialize)]
#[serde(untagged)]
enum NumberOrDigits {
    Number(i64),
    Digits(String),
}

impl TryFrom<NumberOrDigits> for Balance {
    type Error = std::num::ParseIntError;

    fn try_from(balance: NumberOrDigits) -> Result<Self, Self::Error> {
        match balance {
            NumberOrDigits::Number(number) => Ok(Self(number)),
            NumberOrDigits::Digits(digits) => digits.parse().map(Self),
        }
    }
}

/// What `balances.lua` journals: the currency, the user, the new balance, and what was added to reach it.
///
/// The names can come from a damaged record, so they need not be UTF-8.
#[derive(Deserialize)]
struct Change(ByteBuf, ByteBuf, Balance, i64);

impl From<Change> for BalanceRow {
    fn from(Change(currency, user_id, Balance(balance), added): Change) -> Self {
        let [currency, user_id] =
            [currency, user_id].map(|name| String::from_utf8_lossy(&name).into_owned());
        let balance_before = balance.saturating_sub(added);
        Self { currency, user_id, balance, balance_before, first_seq: 0, last_seq: 0 }
    }
}
