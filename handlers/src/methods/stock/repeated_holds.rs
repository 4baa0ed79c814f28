//! Holds and orders that were made, ended or refunded more often than is possible, because both sides of a fork
//! moved them.
//!
//! Such a hold counts once, and its refunds add up to no more than was sold. If the sides gave its id to
//! different users or quantities, each sale counts, and nothing stays held. `heal.lua` does the same in Redis.

use std::collections::BTreeSet;

use ranknode_protocol::types::EventKind::{self, *};
use ranknode_store::Error;
use sqlx::{AnyConnection, query_as, query_scalar};

use super::events::GoodRow;
use crate::ledger::healing::subject::{History, kind_list};

const SALES: &[EventKind] = &[HoldConfirmed, Reserved];

pub(super) struct RepeatedHold {
    id: String,
    last_seq: i64,
    /// Each with its kind, user and amount.
    events: Vec<(EventKind, Option<String>, i64)>,
}

impl RepeatedHold {
    fn of_kinds(&self, kinds: &[EventKind]) -> impl Iterator<Item = (&Option<String>, i64)> {
        self.events
            .iter()
            .filter(|event| kinds.contains(&event.0))
            .map(|(_, user, units)| (user, *units))
    }

    fn units(&self, kinds: &[EventKind]) -> i64 {
        self.of_kinds(kinds).map(|(_, units)| units).sum()
    }

    /// The units, with events that have the same user and quantity counted once.
    fn distinct_units(&self, kinds: &[EventKind]) -> i64 {
        BTreeSet::from_iter(self.of_kinds(kinds)).into_iter().map(|(_, units)| units).sum()
    }

    fn is_contested(&self) -> bool {
        BTreeSet::from_iter(self.of_kinds(&[HoldCreated, Reserved])).len() > 1
    }

    /// How much the plain sums of its events are above the truth, in `released` and in `held`.
    pub fn surplus(&self) -> (i64, i64) {
        const ENDINGS: &[EventKind] = &[HoldConfirmed, HoldCancelled, HoldExpired];
        let (sold, refunded) = (self.distinct_units(SALES), self.units(&[HoldRefunded]));
        let released = self.units(SALES) - refunded - (sold - refunded).max(0);
        let is_held = self.units(ENDINGS) + sold == 0 && !self.is_contested();
        let held = match self.distinct_units(&[HoldCreated]) {
            // The hold is older than the ledger, whose row counted it as held from the start.
            0 => -self.distinct_units(ENDINGS),
            units => units * i64::from(is_held),
        };
        (released, self.units(&[HoldCreated]) - self.units(ENDINGS) - held)
    }

    /// What was given twice, if the hold has moved since the event `first_seq`.
    pub fn findings_since(&self, first_seq: i64) -> Vec<String> {
        let (id, sales) = (&self.id, self.of_kinds(SALES).count());
        let (sold, refunded) = (self.distinct_units(SALES), self.units(&[HoldRefunded]));
        let mut findings = Vec::new();
        if self.is_contested() {
            findings.push(format!(
                "the hold {id:?} was made for different users or quantities, to whom {sold} units were sold"
            ));
        } else if sales > 1 {
            findings.push(format!("the hold {id:?} was confirmed {sales} times, and counts once"));
        }
        if refunded > sold {
            findings
                .push(format!("the hold {id:?} has {sold} units, and {refunded} were refunded"));
        }
        if self.last_seq >= first_seq { findings } else { Vec::new() }
    }
}

pub(super) async fn find(
    sql: &mut AnyConnection,
    history: History,
    row: &GoodRow,
) -> Result<Vec<RepeatedHold>, Error> {
    let [made, ended] =
        [&[HoldCreated, Reserved][..], &[HoldConfirmed, HoldCancelled, HoldExpired]].map(count_of);
    let [units, refunds] = units_and_refunds(history);
    // An id that is used again after the retention time names another hold, and repeats nothing.
    let made_at =
        format!("CASE WHEN kind IN {} THEN at_ms END", kind_list(&[HoldCreated, Reserved]));
    let select = history.dialect.statement(&format!(
        "SELECT hold_id FROM events WHERE target_id = ? AND seq <= ? AND hold_id IS NOT NULL GROUP BY hold_id \
         HAVING ({made} > 1 OR {ended} > 1 OR {refunds} > {units}) \
           AND COALESCE(MAX({made_at}) - MIN({made_at}), 0) < ? ORDER BY hold_id"
    ));
    let ids = query_scalar(select).bind(&row.good_id).bind(row.last_seq).bind(history.retention_ms);
    let (ids, mut holds): (Vec<String>, _) = (ids.fetch_all(&mut *sql).await?, Vec::new());
    let hint = history.dialect.index_hint("events_by_hold");
    for id in ids {
        let select = history.dialect.statement(&format!(
            "SELECT seq, kind, user_id, amount FROM events {hint} WHERE hold_id = ? AND target_id = ? AND seq <= ?"
        ));
        let stored: Vec<(i64, String, Option<String>, i64)> = query_as(select)
            .bind(&id)
            .bind(&row.good_id)
            .bind(row.last_seq)
            .fetch_all(&mut *sql)
            .await?;
        let last_seq = stored.iter().map(|&(seq, ..)| seq).max().unwrap_or_default();
        let events = stored
            .into_iter()
            .map(|(_, kind, user, units)| (kind.parse().unwrap_or(Other), user, units));
        holds.push(RepeatedHold { id, last_seq, events: events.collect() });
    }
    Ok(holds)
}

pub(super) fn count_of(kinds: &[EventKind]) -> String {
    format!("COUNT(CASE WHEN kind IN {} THEN 1 END)", kind_list(kinds))
}

/// SQL for the units of a hold, and for those refunded, over its events.
pub(super) fn units_and_refunds(history: History) -> [String; 2] {
    let refunds = history.dialect.sum(&format!("CASE kind WHEN '{HoldRefunded}' THEN amount END"));
    // A hold that is older than the ledger can have only refunds there.
    [
        format!("COALESCE(MAX(CASE WHEN kind <> '{HoldRefunded}' THEN amount END), {refunds})"),
        refunds,
    ]
}
