//! One pass over the ledger, which compares and heals any number of partitions together.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use futures_util::future::join_all;
use ranknode_store::Error;

use super::Observer;
use super::replay::{Lacking, Replay};
use super::turn::Turn;
use super::verdict::{Verdict, compare};
use crate::ledger::Ledger;
use crate::ledger::heads::Tail;

struct Pass<'a> {
    ledger: &'a Ledger,
    /// The turns that have neither ended nor failed.
    turns: Vec<Turn<'a>>,
    /// Why the last turn that failed did. One partition that is away must not keep the others from serving.
    failure: Option<Error>,
}

impl Ledger {
    /// Brings into service those of these partitions that no other healer is at work on. Returns the events that
    /// each has been given, if any. If one is left out, a later call goes on with it.
    pub(super) async fn heal(
        &self,
        partitions: &[u16],
        observer: &mut dyn Observer,
    ) -> Result<BTreeMap<u16, RangeInclusive<i64>>, Error> {
        let mut pass = Pass { ledger: self, turns: Vec::new(), failure: None };
        for begun in
            join_all(partitions.iter().map(|&partition| Turn::begin(self, partition))).await
        {
            let turn = pass.unless_failed(begun).flatten();
            pass.turns.extend(turn);
        }
        let leases = join_all(pass.turns.iter().map(Turn::keep_lease).collect::<Vec<_>>());
        let healed = tokio::select! {
            biased;
            _ = leases => BTreeMap::new(),
            healed = pass.run(observer) => healed?,
        };
        pass.failure.filter(|_| healed.is_empty()).map_or(Ok(healed), Err)
    }
}

impl Pass<'_> {
    async fn run(
        &mut self,
        observer: &mut dyn Observer,
    ) -> Result<BTreeMap<u16, RangeInclusive<i64>>, Error> {
        let ledger = self.ledger;
        ledger
            .begin_epochs(
                self.turns.iter().map(|turn| (turn.partition, turn.server_id.clone())).collect(),
            )
            .await?;
        let drained =
            join_all(self.turns.iter().map(|turn| ledger.drain_what_follows(turn.partition))).await;
        // A drainer may yet commit an entry that it read from an earlier Redis before that was serving. The end is
        // read first, so that such an entry lies behind the position that a partition is given, and so is found lacking.
        let end = ledger.database().end().await?;
        let (heads, last_erasure) =
            (ledger.database().heads().await?, ledger.last_erasure().await?);
        let last_seq = end.as_ref().map_or(0, |&(seq, _)| seq);

        let mut lacking = Lacking::new();
        for (mut turn, drained) in std::mem::take(&mut self.turns).into_iter().zip(drained) {
            let tail = heads.of(turn.partition);
            let prepared = async {
                prepare(&mut turn, &tail, drained?.is_some(), last_erasure, observer).await
            };
            match self.unless_failed(prepared.await) {
                Some(Some(position)) if position < last_seq => {
                    lacking.insert(turn.partition, position);
                    self.turns.push(turn);
                }
                Some(_) => drop(self.unless_failed(turn.release(end.as_ref()).await)),
                None => {}
            }
        }

        let mut replay =
            Replay::new(ledger.database(), ledger.store().layout(), lacking.clone(), last_seq);
        let mut page = replay.next_page().await?;
        while let Some((page_end, mut work)) = page.filter(|_| !self.turns.is_empty()) {
            let mut turns = std::mem::take(&mut self.turns);
            let steps = turns
                .iter_mut()
                .map(|turn| turn.apply(work.remove(&turn.partition).unwrap_or_default(), page_end));
            // The ledger reads the next page while Redis writes this one.
            let (next, outcomes) =
                tokio::join!(replay.next_page(), join_all(steps.collect::<Vec<_>>()));
            for (turn, outcome) in turns.into_iter().zip(outcomes) {
                if let Some(damage) = self.unless_failed(outcome) {
                    damage.iter().for_each(|cause| observer.loss(cause));
                    self.turns.push(turn);
                }
            }
            replay.show_progress(observer);
            page = next?;
        }
        replay.report_losses(observer);

        let mut healed = BTreeMap::new();
        for turn in std::mem::take(&mut self.turns) {
            let partition = turn.partition;
            if self.unless_failed(turn.release(end.as_ref()).await).is_some() {
                healed.insert(partition, lacking[&partition] + 1..=last_seq);
            }
        }
        Ok(healed)
    }

    fn unless_failed<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.failure = Some(error)).ok()
    }
}

/// Does what comes before the replay. Returns the position after which the partition lacks events, if it may.
async fn prepare(
    turn: &mut Turn<'_>,
    tail: &Tail,
    has_refused_entries: bool,
    last_erasure: i64,
    observer: &mut dyn Observer,
) -> Result<Option<i64>, Error> {
    let (ledger, mut record) = (turn.ledger, turn.read_record().await?);
    // What is left in its journal is none of the ledger's history.
    record.backlog = 0;
    let lacks_erasures = ledger.lacks_erasures(turn.partition, last_erasure).await?;
    let position = match compare(&record, tail) {
        Verdict::LacksAfter(position) => Some(position),
        _ => None,
    };
    if lacks_erasures || position.is_some_and(|position| position < tail.last_seq) {
        turn.note_going_back().await?;
    }
    if has_refused_entries {
        turn.undo_journal(record.last_seq.unwrap_or(0), observer).await?;
    }
    if lacks_erasures {
        // This comes before the replay, whose events have pseudonyms, or the ids of users who came back since.
        ledger.erase_again(turn.partition).await?;
    }
    Ok(position)
}
