//! What callers are shown of an event beyond its row: its period, reason and caller, and the currency that it was paid in.
//!
//! A payment comes right after the movement that causes it, so neither needs a row of details to name the other.

use std::collections::{BTreeSet, HashMap, HashSet};

use ranknode_protocol::types::Event;
use ranknode_protocol::types::EventKind::{
    self, Credited, Debited, EnvelopeCreated, EnvelopeRefunded, Grabbed, HoldRefunded,
    RewardClaimed, RewardDue,
};
use ranknode_store::Error;
use serde::Deserialize;
use sqlx::{AnyConnection, query_as};

use super::Dialect;
use super::rows::{statement_sized, tuple};

const PAYMENTS: [EventKind; 2] = [Credited, Debited];
const WITH_DETAILS: [EventKind; 5] = [Credited, Debited, HoldRefunded, RewardDue, RewardClaimed];

/// The kinds whose amount is money, which a wallet may have paid.
const PAYABLE: [EventKind; 4] = [EnvelopeCreated, Grabbed, EnvelopeRefunded, RewardDue];

#[derive(Default, Deserialize)]
struct Details {
    period: Option<String>,
    reason: Option<String>,
    caller: Option<String>,
    /// Only for a payment that the event before it has caused.
    #[serde(skip)]
    currency: Option<String>,
}

/// Takes events with their numbers.
pub(super) async fn with_details(
    sql: &mut AnyConnection,
    dialect: Dialect,
    events: Vec<(i64, Event)>,
) -> Result<Vec<Event>, Error> {
    let seqs_of = |kinds: &'static [EventKind]| {
        events.iter().filter(move |(_, event)| kinds.contains(&event.kind)).map(|&(seq, _)| seq)
    };
    let at_hand: HashSet<i64> = events.iter().map(|&(seq, _)| seq).collect();
    let following = seqs_of(&PAYABLE).map(|seq| seq + 1).filter(|seq| !at_hand.contains(seq));
    let wanted: BTreeSet<i64> = seqs_of(&WITH_DETAILS).chain(following).collect();
    let found = details_of(sql, dialect, &Vec::from_iter(wanted)).await?;

    let complete = |(seq, mut event): (i64, Event)| {
        if let Some(details) = found.get(&seq) {
            event.period.clone_from(&details.period);
            event.reason.clone_from(&details.reason);
            event.caller.clone_from(&details.caller);
        }
        if PAYABLE.contains(&event.kind) {
            event.currency = found.get(&(seq + 1)).and_then(|next| next.currency.clone());
        }
        event
    };
    Ok(events.into_iter().map(complete).collect())
}

async fn details_of(
    sql: &mut AnyConnection,
    dialect: Dialect,
    seqs: &[i64],
) -> Result<HashMap<i64, Details>, Error> {
    type Selected = (i64, String, String, Option<String>, Option<String>, Option<String>);

    let mut found = HashMap::new();
    for seqs in statement_sized(seqs) {
        let text = format!(
            "SELECT e.seq, e.kind, e.target_id, details, cause.kind, cause.target_id FROM events e \
             LEFT JOIN event_details d ON d.seq = e.seq LEFT JOIN events cause ON cause.seq = e.seq - 1 \
             WHERE e.seq IN {}",
            tuple(seqs.len())
        );
        let select = query_as::<_, Selected>(dialect.statement(&text));
        let select = seqs.iter().fold(select, |select, &seq| select.bind(seq));
        for (seq, kind, target_id, json, cause_kind, cause_id) in
            select.fetch_all(&mut *sql).await?
        {
            let mut details: Details =
                json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
            if details.reason.is_none() && kind.parse().is_ok_and(|kind| PAYMENTS.contains(&kind)) {
                details.reason = cause_kind.zip(cause_id).map(|(kind, id)| format!("{kind}:{id}"));
                details.currency = Some(target_id);
            }
            found.insert(seq, details);
        }
    }
    Ok(found)
}
