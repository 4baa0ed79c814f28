//! Keeps every row the sum of its events while an erasure renames those, a page at a time.
//!
//! `erase.lua` has moved the money by then. So only `balance_before` changes, by what the renamed events add up to.

use std::collections::BTreeMap;

use ranknode_store::Error;
use sqlx::{AnyConnection, query};

use super::events::BalanceRow;
use crate::erasure::renaming::{PAGE_ROWS, Renaming};
use crate::ledger::events::Event;
use crate::recovery::subject::{Subject, fold};

pub(super) async fn follow_events(
    renaming: &Renaming,
    sql: &mut AnyConnection,
    renamed: &[Event],
) -> Result<usize, Error> {
    let Renaming { dialect, user_id, pseudonym, .. } = renaming;
    let mut by_currency = BTreeMap::<&str, Vec<Event>>::new();
    for event in renamed.iter().filter(|event| BalanceRow::KINDS.contains(&event.kind)) {
        by_currency.entry(&event.target_id).or_default().push(event.clone());
    }
    // The pseudonym has no row yet for a currency of which the user had nothing left.
    let add_row = format!(
        "INSERT INTO balances (user_id, currency, balance, balance_before, first_seq, last_seq) \
         VALUES (?, ?, 0, 0, 0, 0) {}",
        dialect.or_update("user_id, currency", &["user_id"])
    );
    // Its events can then be any of the user's, up to the ledger's last.
    let shift = "UPDATE balances SET balance_before = balance_before + ?, first_seq = 0, \
        last_seq = (SELECT last_seq FROM ledger) WHERE user_id = ? AND currency = ?";
    for (currency, events) in by_currency {
        let (sum, _) = fold::<BalanceRow>(&events);
        query(dialect.statement(&add_row))
            .bind(pseudonym)
            .bind(currency)
            .execute(&mut *sql)
            .await?;
        for (owner, change) in [(user_id, sum), (pseudonym, -sum)] {
            query(dialect.statement(shift))
                .bind(change)
                .bind(owner)
                .bind(currency)
                .execute(&mut *sql)
                .await?;
        }
    }
    if renamed.len() < PAGE_ROWS {
        query(dialect.statement("DELETE FROM balances WHERE user_id = ?"))
            .bind(user_id)
            .execute(sql)
            .await?;
    }
    Ok(0)
}
