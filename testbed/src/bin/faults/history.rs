//! What the callers were told, and so what the store must hold.

use std::collections::{BTreeMap, VecDeque};

use ranknode_client::types::{EventKind, HoldState};
use serde_json::Value;

/// The kind, target, user, hold and amount of an event.
pub type Movement = (&'static str, String, Option<String>, Option<String>, i64);

#[derive(Default)]
pub struct History {
    /// By player: the points acknowledged, and those sent without a request id whose fate is unknown.
    pub points: BTreeMap<i64, (i64, i64)>,
    /// By member, on the board of sums.
    pub scores: BTreeMap<String, i64>,
    /// By envelope: its amount, and each user's share.
    pub envelopes: BTreeMap<String, (i64, BTreeMap<String, i64>)>,
    /// The envelopes that callers grab from.
    pub newest_envelopes: VecDeque<String>,
    /// By good: its total, and the units sold.
    pub goods: BTreeMap<String, (i64, i64)>,
    /// By good and hold.
    pub holds: BTreeMap<(String, String), HoldState>,
    /// By a read's method and parameters: the place in its value, and what must be there.
    pub facts: BTreeMap<(&'static str, String), (&'static str, Value)>,
    pub final_days: Vec<String>,
    /// How often each event must be in the ledger. Refunds of envelopes are added at the end.
    pub events: BTreeMap<Movement, i64>,
    /// Replies that no order of the calls could have given.
    pub problems: Vec<String>,
}

impl History {
    pub fn expect_event(
        &mut self,
        kind: EventKind,
        target: &str,
        user: Option<&str>,
        hold: Option<&str>,
        amount: i64,
    ) {
        let movement = (
            kind.as_str(),
            target.to_owned(),
            user.map(str::to_owned),
            hold.map(str::to_owned),
            amount,
        );
        *self.events.entry(movement).or_default() += 1;
    }

    pub fn expect_read(
        &mut self,
        method: &'static str,
        params: Value,
        pointer: &'static str,
        value: Value,
    ) {
        self.facts.insert((method, params.to_string()), (pointer, value));
    }
}
