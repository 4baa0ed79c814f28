//! Reads the ledger a page at a time, and sorts each page into the work of the partitions that lack it.
//!
//! It only reads, so `recover --dry-run` is this without a turn to give the work to.

use std::collections::{BTreeMap, HashMap};

use futures_util::FutureExt;
use ranknode_protocol::types::EventKind;
use ranknode_store::{Error, Layout, StoredRequest};

use super::Observer;
use super::subject::{Healer, Totals, parted_from};
use crate::ledger::events::{Event, PAGE_EVENTS, RecordId};
use crate::ledger::{Database, LONG_QUERY_WAIT, requests};

/// The records of a subject that a replay remembers having restored. One that it forgets is restored again.
const REMEMBERED_RECORDS: usize = 200_000;

/// By partition, the position after which it lacks its events.
pub(super) type Lacking = BTreeMap<u16, i64>;

/// What one partition gets from one page.
#[derive(Default)]
pub(super) struct Work {
    /// The records that have their first events of this replay here.
    pub totals: Vec<(&'static Healer, Totals)>,
    /// The packed parts of each record.
    pub parts: Vec<Vec<u8>>,
    pub events: usize,
    pub requests: Vec<StoredRequest>,
    /// Whether the partition has had these events before.
    pub is_repeat: bool,
}

pub(super) struct Replay<'a> {
    database: &'a Database,
    layout: Layout,
    lacking: Lacking,
    /// The number of the last event before the replay, of the last that has been read, and of the last of all.
    start: i64,
    read: i64,
    end: i64,
    /// By subject and id: the `first_seq` of each record that is restored, or `None` if it has no row.
    restored: HashMap<&'static str, HashMap<RecordId, Option<i64>>>,
    /// By subject, id and part: what cannot be brought back.
    losses: BTreeMap<(&'static str, RecordId, String), String>,
}

impl<'a> Replay<'a> {
    pub fn new(database: &'a Database, layout: Layout, lacking: Lacking, end: i64) -> Self {
        let start = lacking.values().copied().min().unwrap_or(end);
        Self {
            database,
            layout,
            lacking,
            start,
            read: start,
            end,
            restored: HashMap::new(),
            losses: BTreeMap::new(),
        }
    }

    /// How many events it reads in all.
    pub fn length(&self) -> u64 {
        self.end.abs_diff(self.start)
    }

    /// The number of the next page's last event, and by partition, what it gets of that page.
    pub async fn next_page(&mut self) -> Result<Option<(i64, BTreeMap<u16, Work>)>, Error> {
        let seqs = self.read + 1..=self.end.min(self.read + PAGE_EVENTS);
        if seqs.is_empty() {
            return Ok(None);
        }
        let (database, layout, page_end) = (self.database, self.layout, *seqs.end());
        let mut events = database.events(seqs.clone()).await?;
        events.retain(|event| self.lacks(layout.partition_of(&event.target_id), event.seq));
        let mut work = self.work_for(events).await?;
        let requests = database
            .within(LONG_QUERY_WAIT, |sql| requests::read(sql, database.dialect, seqs).boxed());
        for request in requests.await? {
            let partition = request.stored.partition_hash().map(|hash| hash % layout.partitions);
            if let Some(partition) =
                partition.filter(|&partition| self.lacks(partition, request.seq))
            {
                work.entry(partition).or_default().requests.push(request.stored);
            }
        }
        self.read = page_end;
        Ok(Some((page_end, work)))
    }

    /// By partition, what it gets of these events.
    pub async fn work_for(&mut self, mut events: Vec<Event>) -> Result<BTreeMap<u16, Work>, Error> {
        if let Some(Event { seq, .. }) = events.iter().find(|event| event.kind == EventKind::Other)
        {
            return Err(Error::Setup(format!(
                "the ledger's event {seq} is of a kind that this release does not know: upgrade this node"
            )));
        }
        let (dialect, mut work) = (self.database.dialect, BTreeMap::<u16, Work>::new());
        for healer in Healer::all() {
            let by_id = healer.take_own(&mut events);
            let restored = self.restored.entry(healer.name).or_default();
            if restored.len() > REMEMBERED_RECORDS {
                restored.clear();
            }
            let new_ids = by_id.keys().filter(|id| !restored.contains_key(*id)).cloned().collect();
            let mut new_totals = self
                .database
                .within(LONG_QUERY_WAIT, |sql| (healer.totals)(sql, dialect, new_ids))
                .await?;
            for (id, mut events) in by_id {
                let (partition, mut totals) =
                    (self.layout.partition_of(&id.target_id), new_totals.remove(&id));
                let first_seq = *restored
                    .entry(id.clone())
                    .or_insert(totals.as_ref().map(|totals| totals.first_seq));
                events.retain(|event| Some(event.seq) >= first_seq);
                let (parts, mut losses) =
                    (healer.fold)(&id.target_id, &events, first_seq.is_some(), self.layout);
                if let Some(totals) =
                    totals.as_mut().filter(|_| self.lacking.get(&partition) == Some(&0))
                {
                    losses.push((String::new(), totals.older_than_ledger.take()));
                }
                let needs = totals.as_ref().and_then(|totals| totals.needs.as_deref());
                losses
                    .extend(needs.and_then(|needs| parted_from(needs, &id.target_id, self.layout)));
                for (part, loss) in losses {
                    match loss {
                        Some(loss) => self.losses.insert((healer.name, id.clone(), part), loss),
                        None => self.losses.remove(&(healer.name, id.clone(), part)),
                    };
                }
                let work = work.entry(partition).or_default();
                work.totals.extend(totals.map(|totals| (healer, totals)));
                work.parts.push(parts);
                work.events += events.len();
            }
        }
        Ok(work)
    }

    pub fn show_progress(&self, observer: &mut dyn Observer) {
        observer.progress(self.read.abs_diff(self.start), self.length());
    }

    pub fn report_losses(self, observer: &mut dyn Observer) {
        for ((subject, id, _), loss) in self.losses {
            observer.loss(&format!("{subject} {id}: {loss}"));
        }
    }

    fn lacks(&self, partition: u16, seq: i64) -> bool {
        self.lacking.get(&partition).is_some_and(|&position| seq > position)
    }
}

impl Healer {
    /// Takes this subject's events out of `events`, by the ids of their records.
    pub(super) fn take_own(&self, events: &mut Vec<Event>) -> BTreeMap<RecordId, Vec<Event>> {
        let mut by_id = BTreeMap::<RecordId, Vec<Event>>::new();
        for event in events.extract_if(.., |event| self.kinds.contains(&event.kind)) {
            let user_id = event.user_id.as_ref().filter(|_| self.is_per_user).cloned();
            by_id
                .entry(RecordId { target_id: event.target_id.clone(), user_id })
                .or_default()
                .push(event);
        }
        by_id
    }
}
