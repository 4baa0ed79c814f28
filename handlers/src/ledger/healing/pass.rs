//! One pass over the ledger, which heals any number of held partitions together.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join_all, try_join_all};
use ranknode_store::{Error, Head, Healing};
use sqlx::{AnyConnection, query_as};
use tokio::time::sleep;

use super::page::{PAGE_EVENTS, PageReader, Work};
use super::seq_ranges::SeqRanges;
use super::subject::History;
use super::turn::Turn;
use super::{Lacking, Observer};
use crate::ledger::heads::QUERY_WAIT;
use crate::ledger::{Dialect, Ledger};

struct Pass<'a> {
    ledger: &'a Ledger,
    /// The turns that have not failed.
    turns: Vec<Turn<'a>>,
    /// Why the last turn that failed did. One partition that is away must not keep the others held.
    failure: Option<Error>,
}

impl Ledger {
    /// Heals and releases those of the `held` partitions that no other healer is at work on. Returns what
    /// the healed ones lacked. If any stays held, a later call goes on with it.
    pub(crate) async fn heal(
        &self,
        held: &[u16],
        observer: &mut dyn Observer,
    ) -> Result<Lacking, Error> {
        let mut pass = Pass { ledger: self, turns: Vec::new(), failure: None };
        for begun in join_all(held.iter().map(|&partition| Turn::begin(self, partition))).await {
            let turn = pass.unless_failed(begun).flatten();
            pass.turns.extend(turn);
        }
        let partitions: Vec<_> = pass.turns.iter().map(|turn| turn.partition).collect();
        let mut healed = Lacking::new();
        if !partitions.is_empty() {
            tokio::select! {
                outcome = pass.run(observer) => healed = outcome?,
                () = Turn::keep_leases(self, partitions) => {}
            }
        }
        pass.failure.filter(|_| healed.is_empty()).map_or(Ok(healed), Err)
    }
}

impl Pass<'_> {
    async fn run(&mut self, observer: &mut dyn Observer) -> Result<Lacking, Error> {
        let (ledger, id) = (self.ledger, self.ledger.id().await?);
        let heads = ledger.database().heads(id).await?;
        let (end, last_event) = durable_end(ledger).await?.unzip();
        let end = end.unwrap_or(0);
        let lacking_of = |turn: &Turn| {
            let position = turn.record.last_seq.unwrap_or(end);
            let is_behind = head_seq(&heads, turn.partition) > position;
            (is_behind || turn.record.healing == Some(Healing::All)).then(|| {
                (turn.partition, SeqRanges::missing_in(&turn.record).with(position + 1..=end))
            })
        };
        let mut lacking: Lacking = self.turns.iter().filter_map(lacking_of).collect();
        let has_nothing_to_get = |turn: &mut Turn| !lacking.contains_key(&turn.partition);
        for turn in self.turns.extract_if(.., has_nothing_to_get).collect::<Vec<_>>() {
            self.unless_failed(turn.release(None).await);
        }
        // The events have pseudonyms, so a user whom Redis still knew by id could claim a prize again.
        let repetitions =
            try_join_all(lacking.keys().map(|&partition| ledger.erase_again(partition))).await?;
        self.replay(&lacking, observer).await?;
        for repetition in repetitions {
            if self.turns.iter().any(|turn| turn.partition == repetition.partition) {
                repetition.finish(ledger).await?;
            }
        }

        // A drainer that had read from the lost Redis may have committed more meanwhile.
        let (heads, mut released) = (ledger.database().heads(id).await?, Vec::new());
        for turn in std::mem::take(&mut self.turns) {
            let partition = turn.partition;
            if head_seq(&heads, partition) <= end
                && self.unless_failed(turn.release(last_event.as_deref()).await).is_some()
            {
                released.push(partition);
            }
        }
        lacking.retain(|partition, seqs| released.contains(partition) && !seqs.is_empty());
        Ok(lacking)
    }

    async fn replay(
        &mut self,
        lacking: &Lacking,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let ledger = self.ledger;
        let mut history = ledger.history().await?;
        // A partition can lack the other side of a fork again, after that has been merged once.
        let first_missing = |turn: &Turn| SeqRanges::missing_in(&turn.record).first_after(0);
        history.unmerged_from =
            self.turns.iter().filter_map(first_missing).chain(history.unmerged_from).min();

        let all: SeqRanges = lacking.values().flat_map(SeqRanges::ranges).collect();
        let mut reader = PageReader::new(ledger, history, lacking);
        let (mut pages, mut done) = (all.pages(PAGE_EVENTS).collect::<Vec<_>>().into_iter(), 0);
        let mut read_next = async || match pages.next() {
            Some(seqs) => reader.read(seqs.clone()).await.map(|work| Some((seqs, work))),
            None => Ok(None),
        };
        let mut next = read_next().await?;
        while let Some((seqs, work)) = next.filter(|_| !self.turns.is_empty()) {
            // The ledger reads the next page while Redis writes this one.
            let (read, ()) =
                tokio::join!(read_next(), self.apply(work, *seqs.end(), history, observer));
            next = read?;
            done += seqs.count() as u64;
            observer.progress(done, all.count());
        }
        Ok(())
    }

    async fn apply(
        &mut self,
        mut work: BTreeMap<u16, Work>,
        last_seq: i64,
        history: History,
        observer: &mut dyn Observer,
    ) {
        let mut turns = std::mem::take(&mut self.turns);
        let steps = turns.iter_mut().map(|turn| {
            turn.apply(work.remove(&turn.partition).unwrap_or_default(), last_seq, history)
        });
        let outcomes = join_all(steps.collect::<Vec<_>>()).await;
        for (turn, outcome) in turns.into_iter().zip(outcomes) {
            if let Some(damage) = self.unless_failed(outcome) {
                for cause in damage {
                    observer.loss(&format!("not healed: {:?}", String::from_utf8_lossy(&cause)));
                }
                self.turns.push(turn);
            }
        }
    }

    fn unless_failed<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.failure = Some(error)).ok()
    }
}

fn head_seq(heads: &BTreeMap<u16, Head>, partition: u16) -> i64 {
    heads.get(&partition).map_or(0, |head| head.last_seq)
}

/// The number and the id of the ledger's last event, once a crash of the database can no longer undo it.
async fn durable_end(ledger: &Ledger) -> Result<Option<(i64, String)>, Error> {
    let (database, dialect) = (ledger.database(), ledger.database().dialect);
    let (end, flush_delay) =
        database.within(QUERY_WAIT, |sql| read_end(sql, dialect).boxed()).await?;
    if let Some(((seq, id), delay)) = end.clone().zip(flush_delay) {
        sleep(delay).await;
        if database.seq_of(id).await? != Some(seq) {
            return Err(Error::Ledger("the database lost its last commits in a crash".into()));
        }
    }
    Ok(end)
}

async fn read_end(
    sql: &mut AnyConnection,
    dialect: Dialect,
) -> Result<(Option<(i64, String)>, Option<Duration>), Error> {
    let select = "SELECT seq, event_id FROM events WHERE seq = (SELECT MAX(seq) FROM events)";
    let end = query_as(select).fetch_optional(&mut *sql).await?;
    Ok((end, dialect.flush_events_read(sql).await?))
}
