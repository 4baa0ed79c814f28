//! What the events of one balance come to.

use futures_util::FutureExt;
use ranknode_protocol::types::EventKind::{self, Credited, Debited};
use ranknode_store::modules::Module;
use ranknode_store::{Error, lua};
use serde::Serialize;
use sqlx::any::AnyRow;

use super::events::BalanceRow;
use super::renaming::follow_events;
use crate::erasure::Eraser;
use crate::ledger::events::Event;
use crate::recovery::subject::{Subject, Totals};

/// What `heal.lua` takes back.
#[derive(Default, Serialize)]
pub(crate) struct Parts {
    user_id: String,
    /// What each event added. Their sum could be too large for Lua.
    changes: Vec<i64>,
}

impl Subject for BalanceRow {
    const NAME: &str = "balances";
    const KINDS: &[EventKind] = &[Credited, Debited];
    const IS_PER_USER: bool = true;
    const HEALER: Module = lua!("heal");
    const ERASER: Eraser = Eraser {
        lua: lua!("erase"),
        rows: Some(|renaming, sql, events| follow_events(renaming, sql, events).boxed()),
    };

    /// The change of the balance.
    type Sums = i64;
    type Parts = Parts;

    fn apply(event: &Event, sum: &mut i64, parts: &mut Parts) {
        let change = if event.kind == Credited { event.amount } else { -event.amount };
        *sum = sum.saturating_add(change);
        parts.user_id = event.user_id.clone().unwrap_or_default();
        parts.changes.push(change);
    }

    fn totals(self, _: &AnyRow) -> Result<Totals, Error> {
        let Self { currency, user_id, balance, balance_before, .. } = self;
        Ok(Totals::new(0, move || (currency, user_id, balance.to_string(), balance_before != 0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recovery::subject::fold;

    #[test]
    fn credits_add_and_debits_take_away() {
        let events = ["credited ann - 90", "debited ann order 30", "credited ann order 10"]
            .map(|words| Event::from_words(1, words));
        let (sum, parts) = fold::<BalanceRow>(&events);
        assert_eq!((sum, &parts.user_id[..], parts.changes), (70, "ann", vec![90, -30, 10]));
    }
}
