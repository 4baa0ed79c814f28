//! What the ledger's events say of carts that healing cannot bring back whole.

use ranknode_protocol::types::EventKind::{HoldCreated, HoldExtended};
use ranknode_store::Error;
use serde::Deserialize;
use sqlx::{AnyConnection, query_as};

use crate::ledger::healing::subject::{History, Loss};

/// True of the `details` of the event that makes an item of a cart.
const MAKES_ITEM: &str = "details LIKE '%\"cart_item\"%'";

#[derive(Deserialize)]
struct Details {
    cart_size: i64,
}

/// The items of held carts, each of which is a loss in a store that puts its cart in another partition.
pub(crate) async fn held_items(
    sql: &mut AnyConnection,
    history: History,
    first_seq: i64,
) -> Result<Vec<Loss>, Error> {
    let select = history.dialect.statement(&format!(
        "SELECT target_id, hold_id, made FROM (\
           SELECT target_id, hold_id, MAX(seq) AS latest, MAX(CASE kind WHEN '{HoldCreated}' THEN seq END) AS made \
           FROM events WHERE seq >= ? AND hold_id IS NOT NULL AND kind <> '{HoldExtended}' \
             AND target_id IN (SELECT good_id FROM goods WHERE held > 0) \
           GROUP BY target_id, hold_id) h JOIN event_details d ON d.seq = h.made \
         WHERE made = latest AND {MAKES_ITEM} ORDER BY made"
    ));
    let items: Vec<(String, String, i64)> = query_as(select).bind(first_seq).fetch_all(sql).await?;
    let loss = |(id, cart_id, seq)| {
        let description = format!(
            "the held cart {cart_id:?} is in another partition of this store, so it cannot be confirmed; its \
             units are freed when it expires"
        );
        Loss { id, seq, description, unless_in_partition_of: Some(cart_id) }
    };
    Ok(items.into_iter().map(loss).collect())
}

/// Findings on the good's carts since the event `first_seq` that two sides of a fork filled with different goods.
pub(crate) async fn mixed(
    sql: &mut AnyConnection,
    history: History,
    good_id: &str,
    first_seq: i64,
) -> Result<Vec<String>, Error> {
    let by_hold = history.dialect.index_hint("events_by_hold");
    let select = history.dialect.statement(&format!(
        "SELECT e.hold_id, details, (\
           SELECT COUNT(DISTINCT o.target_id) FROM events o {by_hold} JOIN event_details od ON od.seq = o.seq \
           WHERE o.hold_id = e.hold_id AND ABS(o.at_ms - e.at_ms) < ? AND od.{MAKES_ITEM}) \
         FROM events e JOIN event_details d ON d.seq = e.seq \
         WHERE e.target_id = ? AND e.seq >= ? AND d.{MAKES_ITEM} ORDER BY e.hold_id"
    ));
    let items =
        query_as::<_, (String, String, i64)>(select).bind(history.retention_ms).bind(good_id);
    let mut findings = Vec::new();
    for (cart_id, details, goods) in items.bind(first_seq).fetch_all(sql).await? {
        if serde_json::from_str(&details).is_ok_and(|Details { cart_size }| goods > cart_size) {
            findings.push(format!("the cart {cart_id:?} was made twice, with different goods"));
        }
    }
    findings.dedup();
    Ok(findings)
}
