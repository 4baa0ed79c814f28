//! Lists what the two sides of a fork gave twice, and makes the ledger's rows show both sides.
//!
//! Both jobs read only the ledger, so a dry run lists what a real one would.

use std::collections::{BTreeSet, HashMap};

use futures_util::FutureExt;
use ranknode_store::Error;
use sqlx::{query_as, query_scalar};

use super::plan::Plan;
use crate::ledger::forks::{self, Fork};
use crate::ledger::healing::seq_ranges::SeqRanges;
use crate::ledger::healing::subject::{Healer, kind_list};
use crate::ledger::healing::{LONG_QUERY_WAIT, Observer};
use crate::ledger::{Database, Ledger, requests};

/// The events that one query looks through.
const PAGE_EVENTS: i64 = 10_000;

/// The records whose rows are merged in one transaction, during which no event can be recorded.
const MERGED_AT_ONCE: usize = 16;

pub(super) async fn list(
    database: &Database,
    plan: &Plan,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    let (history, Some(first_seq)) = (plan.history, plan.history.unmerged_from) else {
        return Ok(());
    };
    for healer in Healer::all() {
        for id in contested_ids(database, plan, healer).await? {
            let name = format!("{} {id:?}", healer.name);
            let excess = database
                .within(LONG_QUERY_WAIT, |sql| (healer.excess)(sql, history, id, first_seq));
            for description in excess.await? {
                observer.loss(&format!("{name}: {description}"));
            }
        }
    }
    list_repeated_requests(database, plan, first_seq, observer).await
}

/// To be called once Redis has both sides, since from then on its own snapshots keep the rows right.
pub(super) async fn merge_rows(ledger: &Ledger, plan: &Plan) -> Result<(), Error> {
    let Some(last_fork) = plan.forks.iter().map(|fork| fork.seq).max() else { return Ok(()) };
    let (database, history) = (ledger.database(), plan.history);
    for healer in Healer::all() {
        for ids in contested_ids(database, plan, healer).await?.chunks(MERGED_AT_ONCE) {
            let (ledger_id, ids) = (ledger.id().await?.clone(), ids.to_vec());
            database
                .within(LONG_QUERY_WAIT, |sql| (healer.merge_rows)(sql, history, ledger_id, ids))
                .await?;
        }
    }
    forks::mark_merged(ledger, last_fork).await
}

fn lost_sides(plan: &Plan) -> SeqRanges {
    plan.forks.iter().map(Fork::missing).collect()
}

/// The subject's records that moved on the side that Redis lacked. No other can have been given twice.
async fn contested_ids(
    database: &Database,
    plan: &Plan,
    healer: &Healer,
) -> Result<Vec<String>, Error> {
    let text = format!(
        "SELECT DISTINCT target_id FROM events WHERE seq BETWEEN ? AND ? AND kind IN {}",
        kind_list(healer.kinds)
    );
    let mut ids = BTreeSet::<String>::new();
    for seqs in lost_sides(plan).pages(PAGE_EVENTS) {
        let select = query_scalar::<_, String>(database.dialect.statement(&text));
        let select = select.bind(*seqs.start()).bind(*seqs.end());
        ids.extend(
            database
                .within(LONG_QUERY_WAIT, |sql| async { Ok(select.fetch_all(sql).await?) }.boxed())
                .await?,
        );
    }
    Ok(ids.into_iter().collect())
}

/// Lists the request ids that ran twice, because the retry reached a Redis that had lost the first try.
async fn list_repeated_requests(
    database: &Database,
    plan: &Plan,
    first_seq: i64,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    let (dialect, lost) = (database.dialect, lost_sides(plan));
    // By key: the last event of its first run, and when it expired.
    let mut first_runs = HashMap::<String, (i64, i64)>::new();
    let since = SeqRanges::from_iter([first_seq..=database.identify().await?.last_seq]);
    for seqs in since.pages(PAGE_EVENTS) {
        let page =
            database.within(LONG_QUERY_WAIT, |sql| requests::read(sql, dialect, seqs).boxed());
        for request in page.await? {
            match first_runs.get(&request.stored.key) {
                Some(&(earlier_seq, expired_at_ms)) if request.at_ms < expired_at_ms => {
                    observer.loss(&describe_repeat(database, earlier_seq, request.seq).await?);
                }
                _ if lost.contains(request.seq) => {
                    first_runs
                        .insert(request.stored.key, (request.seq, request.stored.expires_at_ms));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

async fn describe_repeat(database: &Database, earlier_seq: i64, seq: i64) -> Result<String, Error> {
    let select = database
        .dialect
        .statement("SELECT kind, target_id, user_id, amount FROM events WHERE seq = ?");
    let select = query_as(select).bind(seq);
    let (kind, target_id, user_id, amount): (String, String, Option<String>, i64) = database
        .within(LONG_QUERY_WAIT, |sql| async { Ok(select.fetch_one(sql).await?) }.boxed())
        .await?;
    let user = user_id.map(|id| format!(" for {id:?}")).unwrap_or_default();
    Ok(format!(
        "one request id made the events {earlier_seq} and {seq}: {kind}, {amount} of {target_id:?}{user}"
    ))
}
