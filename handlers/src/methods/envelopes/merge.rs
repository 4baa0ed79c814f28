//! What an envelope's events come to when they are from both sides of a fork.
//!
//! Every cent that was paid counts, and a user who got two shares counts as one grabber. An envelope that
//! either side finished stays finished.

use ranknode_protocol::types::EventKind::{EnvelopeRefunded, Grabbed};
use ranknode_store::Error;
use sqlx::{AnyConnection, query_as};

use super::events::EnvelopeRow;
use crate::ledger::healing::subject::History;

/// What the events of one envelope add up to.
struct Sums {
    grabbers: i64,
    grabbed: i64,
    refunds: i64,
    refunded: i64,
}

/// Among the rows of an id, oldest first, the position of the first that is of its latest envelope.
///
/// The latest envelope has several rows if each side of a fork created it. Without a fork, an id cannot be
/// used again within the retention time.
pub(super) fn first_of_latest(rows: &[EnvelopeRow], history: History) -> usize {
    let Some(latest) = rows.last() else { return 0 };
    let window_ms = if history.has_forks { history.retention_ms } else { 1 };
    rows.partition_point(|row| latest.created_at_ms - row.created_at_ms >= window_ms)
}

/// Gives the last of one envelope's rows all that happened to it, and closes the others.
pub(super) async fn merge(
    sql: &mut AnyConnection,
    history: History,
    rows: &mut [EnvelopeRow],
) -> Result<(), Error> {
    let Some(sums) = add_up(sql, history, rows).await? else { return Ok(()) };
    let (grabbers_before, grabbed_before) =
        (rows[0].grabbed_count_before, rows[0].grabbed_amount_before);
    let Some((row, earlier_rows)) = rows.split_last_mut() else { return Ok(()) };
    (row.grabbed_count, row.refunded) = (grabbers_before + sums.grabbers, sums.refunded);
    row.remaining =
        if sums.refunds > 0 { 0 } else { (row.amount - grabbed_before - sums.grabbed).max(0) };
    let state = match (sums.refunds > 0, row.state.as_str()) {
        (true, "expired") => "expired",
        (true, _) => "closed",
        (false, _) if row.remaining == 0 => "emptied",
        (false, _) => "open",
    };
    row.state = state.to_owned();
    for earlier in earlier_rows {
        (earlier.state, earlier.remaining) = ("closed".to_owned(), 0);
    }
    Ok(())
}

/// Describes what a fork gave twice: cents, shares, or the envelope itself. `rows` is empty for a bare
/// list.
pub(super) async fn excess(
    sql: &mut AnyConnection,
    history: History,
    id: &str,
    rows: &[EnvelopeRow],
    first_seq: i64,
) -> Result<Vec<String>, Error> {
    let mut excess = Vec::new();
    if rows.len() > 1 && rows.iter().any(|row| row.first_seq >= first_seq) {
        excess.push(format!("it was created {} times, and counts as one envelope", rows.len()));
    }
    if let Some((Sums { grabbed, refunded, .. }, row)) =
        add_up(sql, history, rows).await?.zip(rows.last())
    {
        let (grabbed, amount) = (grabbed + rows[0].grabbed_amount_before, row.amount);
        if grabbed + refunded > amount {
            excess.push(format!(
                "{} cents too many were paid: {grabbed} were grabbed and {refunded} refunded, of {amount}",
                grabbed + refunded - amount
            ));
        }
    }
    let select = history.dialect.statement(&format!(
        "SELECT user_id, COUNT(*), {} FROM events WHERE target_id = ? AND seq >= ? AND kind = '{Grabbed}' \
         GROUP BY user_id HAVING COUNT(*) > 1 AND MAX(seq) >= ? ORDER BY user_id",
        history.dialect.sum("amount")
    ));
    let since = rows.iter().map(|row| row.first_seq).min().unwrap_or(0);
    let repeated: Vec<(String, i64, i64)> =
        query_as(select).bind(id).bind(since).bind(first_seq).fetch_all(sql).await?;
    excess.extend(repeated.into_iter().map(|(user_id, shares, cents)| {
        format!("the user {user_id:?} got {shares} shares, of {cents} cents in all")
    }));
    Ok(excess)
}

/// `None` if there are no rows.
async fn add_up(
    sql: &mut AnyConnection,
    history: History,
    rows: &[EnvelopeRow],
) -> Result<Option<Sums>, Error> {
    let Some(row) = rows.first() else { return Ok(None) };
    let [grabbed, refunded] = [Grabbed, EnvelopeRefunded]
        .map(|kind| history.dialect.sum(&format!("CASE kind WHEN '{kind}' THEN amount END")));
    let select = history.dialect.statement(&format!(
        "SELECT COUNT(DISTINCT CASE kind WHEN '{Grabbed}' THEN user_id END), {grabbed}, \
           COUNT(CASE kind WHEN '{EnvelopeRefunded}' THEN 1 END), {refunded} \
         FROM events WHERE target_id = ? AND seq BETWEEN ? AND ?"
    ));
    let first_seq = rows.iter().fold(row.first_seq, |seq, row| seq.min(row.first_seq));
    let last_seq = rows.iter().fold(row.last_seq, |seq, row| seq.max(row.last_seq));
    let (grabbers, grabbed, refunds, refunded) = query_as(select)
        .bind(&row.envelope_id)
        .bind(first_seq)
        .bind(last_seq)
        .fetch_one(sql)
        .await?;
    Ok(Some(Sums { grabbers, grabbed, refunds, refunded }))
}
