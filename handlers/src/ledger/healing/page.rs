//! Reads the ledger a page at a time, and sorts each page into the work of the partitions that lack it.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use futures_util::FutureExt;
use ranknode_protocol::types::EventKind;
use ranknode_store::{Error, StoredRequest};
use serde::Serialize;
use sqlx::{AnyConnection, query_as};

use super::subject::{Healer, History, State};
use super::{LONG_QUERY_WAIT, Lacking};
use crate::ledger::requests::{self, Request};
use crate::ledger::{Dialect, Ledger};

/// The events of a page. A partition gets its share in one step, which must not hold up other callers long.
pub(super) const PAGE_EVENTS: i64 = 2_000;

/// The records that a pass remembers having restored. One that it has forgotten is restored again.
const REMEMBERED_RECORDS: usize = 200_000;

/// What one partition gets from one page.
#[derive(Default)]
pub(super) struct Work {
    /// The records that have their first events of this pass here.
    pub states: Vec<(&'static Healer, State)>,
    pub targets: Vec<Target>,
    pub requests: Vec<StoredRequest>,
}

/// The events of one envelope, good or board, as `replay.lua` unpacks them.
#[derive(Serialize)]
pub(super) struct Target {
    module: usize,
    id: String,
    has_row: bool,
    pub events: Vec<Event>,
}

#[derive(Serialize)]
pub(super) struct Event {
    #[serde(skip)]
    seq: i64,
    kind: EventKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    user_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hold_id: Option<String>,
    amount: i64,
    at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<serde_json::Value>,
}

pub(super) struct PageReader<'a> {
    ledger: &'a Ledger,
    history: History,
    lacking: &'a Lacking,
    /// By subject and id: the `first_seq` of each record that is restored, or `None` if it has no row.
    restored: HashMap<&'static str, HashMap<String, Option<i64>>>,
}

impl<'a> PageReader<'a> {
    pub fn new(ledger: &'a Ledger, history: History, lacking: &'a Lacking) -> Self {
        Self { ledger, history, lacking, restored: HashMap::new() }
    }

    /// By partition, what it gets of the events in `seqs`.
    pub async fn read(&mut self, seqs: RangeInclusive<i64>) -> Result<BTreeMap<u16, Work>, Error> {
        let (database, history) = (self.ledger.database(), self.history);
        let layout = self.ledger.store().layout();
        let lacks =
            |partition, seq| self.lacking.get(&partition).is_some_and(|seqs| seqs.contains(seq));
        let (mut events, requests) = database
            .within(LONG_QUERY_WAIT, |sql| select(sql, history.dialect, seqs).boxed())
            .await?;
        events.retain(|(id, event)| lacks(layout.partition_of(id), event.seq));
        if let Some((_, Event { seq, .. })) =
            events.iter().find(|(_, event)| event.kind == EventKind::Other)
        {
            return Err(Error::Setup(format!(
                "the ledger's event {seq} is of a kind that this release does not know: upgrade this node"
            )));
        }

        let mut work = BTreeMap::<u16, Work>::new();
        for request in requests {
            let partition = request.stored.partition_hash().map(|hash| hash % layout.partitions);
            if let Some(partition) = partition.filter(|&partition| lacks(partition, request.seq)) {
                work.entry(partition).or_default().requests.push(request.stored);
            }
        }
        for healer in Healer::all() {
            let mut by_id = BTreeMap::<String, Vec<Event>>::new();
            for (id, event) in
                events.extract_if(.., |(_, event)| healer.kinds.contains(&event.kind))
            {
                by_id.entry(id).or_default().push(event);
            }
            let restored = self.restored.entry(healer.name).or_default();
            if restored.len() > REMEMBERED_RECORDS {
                restored.clear();
            }
            let new_ids = by_id.keys().filter(|id| !restored.contains_key(*id)).cloned().collect();
            let mut states = database
                .within(LONG_QUERY_WAIT, |sql| (healer.states)(sql, history, new_ids))
                .await?;
            for (id, mut events) in by_id {
                let work = work.entry(layout.partition_of(&id)).or_default();
                let state = states.remove(&id);
                let first_seq = *restored
                    .entry(id.clone())
                    .or_insert(state.as_ref().map(|state| state.first_seq));
                work.states.extend(state.map(|state| (healer, state)));
                events.retain(|event| Some(event.seq) >= first_seq);
                let (module, has_row) = (healer.lua.number(), first_seq.is_some());
                work.targets.push(Target { module, id, has_row, events });
            }
        }
        Ok(work)
    }
}

/// The events in `seqs`, each with its target's id, and the request ids of the batches that start there.
async fn select(
    sql: &mut AnyConnection,
    dialect: Dialect,
    seqs: RangeInclusive<i64>,
) -> Result<(Vec<(String, Event)>, Vec<Request>), Error> {
    type Stored = (i64, String, String, Option<String>, Option<String>, i64, i64, Option<String>);

    let select = dialect.statement(
        "SELECT e.seq, kind, target_id, user_id, hold_id, amount, at_ms, details \
         FROM events e LEFT JOIN event_details d ON d.seq = e.seq \
         WHERE e.seq BETWEEN ? AND ? ORDER BY e.seq",
    );
    let rows: Vec<Stored> =
        query_as(select).bind(*seqs.start()).bind(*seqs.end()).fetch_all(&mut *sql).await?;
    let event = |(seq, kind, target_id, user_id, hold_id, amount, at, details): Stored| {
        let kind = kind.parse().unwrap_or(EventKind::Other);
        let details = details.and_then(|json| json.parse().ok());
        (target_id, Event { seq, kind, user_id, hold_id, amount, at, details })
    };
    Ok((rows.into_iter().map(event).collect(), requests::read(sql, dialect, seqs).await?))
}
