//! What a good's events come to when they are from both sides of a fork.
//!
//! Every sale counts, but a hold or an order that both sides made counts as `repeated_holds.rs` says.

use futures_util::TryStreamExt;
use ranknode_protocol::limits;
use ranknode_protocol::types::EventKind::*;
use ranknode_store::Error;
use serde::Deserialize;
use sqlx::{AnyConnection, query_as};

use super::carts;
use super::events::{self, GoodRow};
use super::repeated_holds::{self, count_of, units_and_refunds};
use crate::ledger::healing::subject::History;

/// The details of a `stock_set` event.
#[derive(Deserialize)]
struct Settings {
    /// The units of an `AddStock`.
    added: Option<i64>,
    per_user_limit: Option<i64>,
    opens_at: Option<i64>,
    closes_at: Option<i64>,
}

pub(super) async fn merge(
    sql: &mut AnyConnection,
    history: History,
    row: &mut GoodRow,
) -> Result<(), Error> {
    let dialect = history.dialect;
    let [released, held] = events::changes().map(|change| dialect.sum(&change));
    let refunded =
        dialect.sum(&format!("CASE WHEN kind = '{HoldRefunded}' AND seq >= ? THEN amount END"));
    let select = format!(
        "SELECT {released}, {held}, {refunded} FROM events e WHERE target_id = ? AND seq <= ?"
    );
    let (mut released, mut held, lately_refunded): (i64, i64, i64) =
        query_as(dialect.statement(&select))
            .bind(history.unmerged_from.unwrap_or(i64::MAX))
            .bind(&row.good_id)
            .bind(row.last_seq)
            .fetch_one(&mut *sql)
            .await?;
    for hold in repeated_holds::find(sql, history, row).await? {
        let (surplus_released, surplus_held) = hold.surplus();
        (released, held) = (released - surplus_released, held - surplus_held);
    }
    released += row.released_before;
    if history.unmerged_from.is_some() {
        // A ledger that was accepted after it went back lacks some sales, which the row still counts.
        released = released.max(row.released - lately_refunded);
    }
    (row.released, row.held) = (released, (row.held_before + held).max(0));
    take_latest_settings(sql, history, row).await
}

/// The sides reach the ledger in any order, so the latest `SetStock` is found by its time. Every later
/// `AddStock` counts.
async fn take_latest_settings(
    sql: &mut AnyConnection,
    history: History,
    row: &mut GoodRow,
) -> Result<(), Error> {
    let select = history.dialect.statement(&format!(
        "SELECT amount, details FROM events e LEFT JOIN event_details d ON d.seq = e.seq \
         WHERE target_id = ? AND e.seq <= ? AND kind = '{StockSet}' ORDER BY at_ms DESC, e.seq DESC"
    ));
    let mut newest_first = query_as::<_, (i64, Option<String>)>(select)
        .bind(row.good_id.clone())
        .bind(row.last_seq)
        .fetch(sql);
    let mut added_later = 0;
    while let Some((total, details)) = newest_first.try_next().await? {
        row.total = total.saturating_add(added_later).clamp(0, limits::EXACT_INTEGER);
        let Some(settings) = details.and_then(|json| serde_json::from_str::<Settings>(&json).ok())
        else {
            break;
        };
        row.per_user_limit = settings.per_user_limit;
        (row.opens_at_ms, row.closes_at_ms) = (settings.opens_at, settings.closes_at);
        let Some(added) = settings.added else { break };
        added_later = added.saturating_add(added_later);
    }
    Ok(())
}

pub(super) async fn excess(
    sql: &mut AnyConnection,
    history: History,
    row: &GoodRow,
    first_seq: i64,
) -> Result<Vec<String>, Error> {
    let GoodRow { total, released, held, .. } = *row;
    let mut excess = Vec::new();
    if released + held > total {
        excess.push(format!(
            "{} units too many are given: {released} are sold and {held} held, of {total}",
            released + held - total
        ));
    }
    for hold in repeated_holds::find(sql, history, row).await? {
        excess.extend(hold.findings_since(first_seq));
    }
    excess.extend(carts::ledger::mixed(sql, history, &row.good_id, first_seq).await?);
    if let Some(limit) = row.per_user_limit {
        for (user_id, units) in buyers_over_limit(sql, history, row, limit, first_seq).await? {
            excess
                .push(format!("the user {user_id:?} has {units} units, and the limit is {limit}"));
        }
    }
    Ok(excess)
}

/// The users with an event since `first_seq` who have more than `limit` units, and how many each has.
async fn buyers_over_limit(
    sql: &mut AnyConnection,
    history: History,
    row: &GoodRow,
    limit: i64,
    first_seq: i64,
) -> Result<Vec<(String, i64)>, Error> {
    let [sold, freed] =
        [&[HoldConfirmed, Reserved], &[HoldCancelled, HoldExpired]].map(|kinds| count_of(kinds));
    let [quantity, refunds] = units_and_refunds(history);
    let units = history.dialect.sum("units");
    let select = history.dialect.statement(&format!(
        "SELECT user_id, {units} FROM (\
           SELECT user_id, MAX(seq) AS latest, CASE WHEN hold_id IS NULL THEN SUM(amount) \
             WHEN {refunds} < {quantity} AND ({sold} > 0 OR {freed} = 0) \
             THEN {quantity} - {refunds} END AS units \
           FROM events WHERE target_id = ? AND user_id IS NOT NULL \
             AND (kind = '{Reserved}' OR hold_id IS NOT NULL) GROUP BY user_id, hold_id) p \
         GROUP BY user_id HAVING {units} > ? AND MAX(latest) >= ? ORDER BY user_id"
    ));
    Ok(query_as(select).bind(&row.good_id).bind(limit).bind(first_seq).fetch_all(sql).await?)
}
