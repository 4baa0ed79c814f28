//! What healing needs to know of prizes. Only the claims since a board was last deleted count.

use std::collections::BTreeMap;

use ranknode_protocol::types::EventKind::{self, BoardDeleted, RewardClaimed};
use ranknode_store::script::Module;
use ranknode_store::{Error, lua};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row, query_as, query_scalar};

use super::events::PayoutRow;
use crate::ledger::healing::subject::{Healable, Healer, History, Loss, State};

inventory::submit!(Healer::of::<PayoutRow>());

/// What `heal.lua` restores.
#[derive(Serialize)]
struct PayoutState {
    board: String,
    paid: i64,
    revision: i64,
    /// The part of `paid` that has no events.
    paid_before_ledger: i64,
}

/// The details of a `reward_claimed` event.
#[derive(Deserialize)]
struct Details {
    period: Option<String>,
}

impl Healable for PayoutRow {
    const NAME: &str = "payouts";
    const KINDS: &[EventKind] = &[RewardClaimed, BoardDeleted];
    const LUA: Module = lua!("heal");
    const MORE_COLUMNS: &str = ", (SELECT COALESCE(MAX(seq), 0) FROM events \
        WHERE target_id = r.board AND kind = 'board_deleted') AS deleted_seq";

    fn state(mut rows: Vec<Self>, last: &AnyRow, _: History) -> Result<State, Error> {
        let deleted_seq: i64 = last.try_get("deleted_seq")?;
        let Self { board, paid, revision, paid_before, .. } = rows.remove(0);
        let paid_before_ledger = if deleted_seq == 0 { paid_before } else { 0 };
        Ok(State::new(deleted_seq, 1, move || PayoutState {
            board,
            paid,
            revision,
            paid_before_ledger,
        }))
    }

    async fn merge(
        sql: &mut AnyConnection,
        history: History,
        rows: &mut [Self],
    ) -> Result<(), Error> {
        let Some(row) = rows.first_mut() else { return Ok(()) };
        let deleted_seq = last_deletion(sql, history, row).await?;
        let select = history.dialect.statement(&format!(
            "SELECT {} FROM events WHERE target_id = ? AND seq BETWEEN ? AND ? AND kind = '{RewardClaimed}'",
            history.dialect.sum("amount")
        ));
        let select = query_scalar(select).bind(&row.board).bind(deleted_seq).bind(row.last_seq);
        let claimed: i64 = select.fetch_one(sql).await?;
        row.paid = claimed + if deleted_seq == 0 { row.paid_before } else { 0 };
        Ok(())
    }

    async fn excess(
        sql: &mut AnyConnection,
        history: History,
        id: &str,
        rows: &[Self],
        first_seq: i64,
    ) -> Result<Vec<String>, Error> {
        let Some(row) = rows.first() else { return Ok(Vec::new()) };
        // The two claims of a repeat are on different sides of a fork, so both are from `first_seq` on.
        let since = last_deletion(sql, history, row).await?.max(first_seq);
        let select = history.dialect.statement(&format!(
            "SELECT user_id, amount, details FROM events e JOIN event_details d ON d.seq = e.seq \
             WHERE target_id = ? AND e.seq >= ? AND kind = '{RewardClaimed}'"
        ));
        let claims: Vec<(String, i64, String)> =
            query_as(select).bind(id).bind(since).fetch_all(sql).await?;
        let mut amounts = BTreeMap::<_, Vec<i64>>::new();
        for (member, amount, details) in claims {
            let period = serde_json::from_str(&details).ok().and_then(|Details { period }| period);
            amounts.entry((member, period)).or_default().push(amount);
        }
        let repeats = amounts.into_iter().filter(|(_, amounts)| amounts.len() > 1);
        let describe = |((member, period), amounts): ((String, Option<String>), Vec<i64>)| {
            let period = period.map(|period| format!(" for {period}")).unwrap_or_default();
            let (count, total) = (amounts.len(), amounts.iter().sum::<i64>());
            format!("the member {member:?} claimed {count} times{period}, {total} in all")
        };
        Ok(repeats.map(describe).collect())
    }

    async fn losses(
        sql: &mut AnyConnection,
        history: History,
        first_seq: i64,
    ) -> Result<Vec<Loss>, Error> {
        if first_seq != 1 {
            return Ok(Vec::new());
        }
        let select = history.dialect.statement(&format!(
            "SELECT board, first_seq, paid_before FROM payouts p WHERE paid_before > 0 AND NOT EXISTS \
             (SELECT 1 FROM events WHERE target_id = p.board AND kind = '{BoardDeleted}') ORDER BY board"
        ));
        let older: Vec<(String, i64, i64)> = query_as(select).fetch_all(sql).await?;
        let loss = |(id, seq, paid)| {
            let description = format!(
                "prizes of {paid} in all were claimed before the ledger, and by whom is lost"
            );
            Loss { id, seq, description, unless_in_partition_of: None }
        };
        Ok(older.into_iter().map(loss).collect())
    }
}

/// The number of the event at which the row's board was last deleted, or 0.
async fn last_deletion(
    sql: &mut AnyConnection,
    history: History,
    row: &PayoutRow,
) -> Result<i64, Error> {
    let select = history.dialect.statement(&format!(
        "SELECT COALESCE(MAX(seq), 0) FROM events WHERE target_id = ? AND seq <= ? AND kind = '{BoardDeleted}'"
    ));
    Ok(query_scalar(select).bind(&row.board).bind(row.last_seq).fetch_one(sql).await?)
}
