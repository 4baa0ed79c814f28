//! What the events of one balance come to, and how its row passes to a pseudonym.

use futures_util::FutureExt;
use ranknode_protocol::types::EventKind::{self, Credited, Debited};
use ranknode_store::modules::Module;
use ranknode_store::{Error, lua};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, query, query_as};

use super::events::BalanceRow;
use crate::erasure::Eraser;
use crate::erasure::renaming::{PAGE_ROWS, Renaming};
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
    const ERASER: Eraser =
        Eraser { lua: lua!("erase"), rows: Some(|renaming, sql| hand_over(renaming, sql).boxed()) };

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
        let Self { currency, user_id, balance, .. } = self;
        Ok(Totals::new(0, move || (currency, user_id, balance.to_string())))
    }
}

/// Joins the user's rows to the pseudonym's, which exist already wherever `erase.lua` has moved a balance.
async fn hand_over(renaming: &Renaming, sql: &mut AnyConnection) -> Result<usize, Error> {
    let Renaming { dialect, user_id, pseudonym, .. } = renaming;
    let select =
        dialect.statement(&format!("SELECT * FROM balances WHERE user_id = ? LIMIT {PAGE_ROWS}"));
    let rows: Vec<BalanceRow> = query_as(select).bind(user_id).fetch_all(&mut *sql).await?;
    for row in &rows {
        const KEY: &str = "WHERE user_id = ? AND currency = ?";
        let select = dialect.statement(&format!("SELECT * FROM balances {KEY}"));
        let heir: Option<BalanceRow> =
            query_as(select).bind(pseudonym).bind(&row.currency).fetch_optional(&mut *sql).await?;
        let heir = heir.iter().fold(row.clone(), BalanceRow::joined_with);
        let delete = dialect.statement(&format!("DELETE FROM balances {KEY}"));
        query(delete).bind(pseudonym).bind(&row.currency).execute(&mut *sql).await?;
        let update = dialect.statement(&format!(
            "UPDATE balances SET user_id = ?, balance = ?, balance_before = ?, first_seq = ?, last_seq = ? {KEY}"
        ));
        let numbers = [heir.balance, heir.balance_before, heir.first_seq, heir.last_seq];
        let update = numbers
            .into_iter()
            .fold(query(update).bind(pseudonym), |update, number| update.bind(number));
        update.bind(user_id).bind(&row.currency).execute(&mut *sql).await?;
    }
    Ok(rows.len())
}

impl BalanceRow {
    /// The row that has the events of both.
    fn joined_with(mut self, other: &Self) -> Self {
        self.balance = self.balance.saturating_add(other.balance);
        self.balance_before = self.balance_before.saturating_add(other.balance_before);
        (self.first_seq, self.last_seq) =
            (self.first_seq.min(other.first_seq), self.last_seq.max(other.last_seq));
        self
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
