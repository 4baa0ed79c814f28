//! What healing needs to know of goods.

use ranknode_protocol::types::EventKind::{self, *};
use ranknode_store::script::Module;
use ranknode_store::{Error, lua};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, query_as};

use super::events::GoodRow;
use super::{carts, merge};
use crate::ledger::healing::subject::{Healable, Healer, History, Loss, State};

inventory::submit!(Healer::of::<GoodRow>());

impl Healable for GoodRow {
    const NAME: &str = "good";
    const KINDS: &[EventKind] = &[
        StockSet,
        Reserved,
        HoldCreated,
        HoldConfirmed,
        HoldCancelled,
        HoldExpired,
        HoldRefunded,
        HoldExtended,
    ];
    const LUA: Module = lua!("heal");

    fn state(mut rows: Vec<Self>, _: &AnyRow, _: History) -> Result<State, Error> {
        let row = rows.remove(0);
        Ok(State::new(row.first_seq, 1, || row))
    }

    async fn merge(
        sql: &mut AnyConnection,
        history: History,
        rows: &mut [Self],
    ) -> Result<(), Error> {
        for row in rows {
            merge::merge(sql, history, row).await?;
        }
        Ok(())
    }

    async fn excess(
        sql: &mut AnyConnection,
        history: History,
        _: &str,
        rows: &[Self],
        first_seq: i64,
    ) -> Result<Vec<String>, Error> {
        match rows {
            [row] => merge::excess(sql, history, row, first_seq).await,
            _ => Ok(Vec::new()),
        }
    }

    async fn losses(
        sql: &mut AnyConnection,
        history: History,
        first_seq: i64,
    ) -> Result<Vec<Loss>, Error> {
        let mut losses = holds_without_deadlines(sql, history, first_seq).await?;
        losses.extend(carts::ledger::held_items(sql, history, first_seq).await?);
        if first_seq == 1 {
            let select = "SELECT good_id, first_seq, released_before, held_before FROM goods \
                WHERE released_before > 0 OR held_before > 0 ORDER BY good_id";
            let older: Vec<(String, i64, i64, i64)> = query_as(select).fetch_all(sql).await?;
            losses.extend(older.into_iter().map(|(id, seq, sold, held)| {
                let description = format!(
                    "{sold} units were sold and {held} held before the ledger; they stay taken, but who \
                     has them is lost"
                );
                Loss { id, seq, description, unless_in_partition_of: None }
            }));
        }
        Ok(losses)
    }
}

/// The holds that are still held, and whose first event has no details.
async fn holds_without_deadlines(
    sql: &mut AnyConnection,
    history: History,
    first_seq: i64,
) -> Result<Vec<Loss>, Error> {
    let select = format!(
        "SELECT target_id, hold_id, units, made FROM (\
           SELECT target_id, hold_id, MAX(amount) AS units, MAX(seq) AS latest, \
             MAX(CASE kind WHEN '{HoldCreated}' THEN seq END) AS made \
           FROM events WHERE seq >= ? AND hold_id IS NOT NULL \
             AND target_id IN (SELECT good_id FROM goods WHERE held > 0) \
           GROUP BY target_id, hold_id) h \
         WHERE made = latest AND NOT EXISTS (SELECT 1 FROM event_details d WHERE d.seq = h.made) \
         ORDER BY made"
    );
    let holds: Vec<(String, String, i64, i64)> =
        query_as(history.dialect.statement(&select)).bind(first_seq).fetch_all(sql).await?;
    let loss = |(id, hold_id, units, seq)| {
        let description = format!(
            "the ledger has no deadline for the hold {hold_id:?}; its {units} units stay held"
        );
        Loss { id, seq, description, unless_in_partition_of: None }
    };
    Ok(holds.into_iter().map(loss).collect())
}
