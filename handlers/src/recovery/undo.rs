//! Takes back the journal entries that the ledger has refused.
//!
//! This is rare, since it takes a Redis that moved on without the ledger's last events and is then used again.
//! So it is simple and not quick: each record that the entries touched is made again from all of its events.
//! An entry leaves the journal only after that, so a healer that comes later does the same again.

use ranknode_store::{Effect, Error, Operation, lua};

use super::Observer;
use super::replay::{Lacking, Replay, Work};
use super::subject::Healer;
use super::turn::Turn;
use crate::ledger::LONG_QUERY_WAIT;
use crate::ledger::events::Event;

static FORGET: Operation<bool> = Operation::internal(lua!("forget"), Effect::Maintenance);
static DROP_ENTRIES: Operation<bool> =
    Operation::internal(lua!("drop_entries"), Effect::Maintenance);

impl Turn<'_> {
    /// Empties the journal, and leaves what it touched as the ledger had it at the event `position`.
    pub(super) async fn undo_journal(
        &mut self,
        position: i64,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let (ledger, partition) = (self.ledger, self.partition);
        let (store, database) = (ledger.store(), ledger.database());
        loop {
            let (entries, mut events) = (ledger.read_journal(partition).await?, Vec::new());
            if entries.is_empty() {
                return Ok(());
            }
            for entry in &entries {
                events.append(&mut entry.events()?);
            }
            events.iter().for_each(|event| observer.loss(&describe(event)));

            // A cart spans goods, so every record is made to forget before any is replayed.
            let (mut touched, mut targets) = (Vec::new(), Vec::new());
            for healer in Healer::all() {
                let by_id = healer.take_own(&mut events);
                let ids = by_id.keys().cloned().collect();
                let rows = database
                    .within(LONG_QUERY_WAIT, |sql| (healer.totals)(sql, database.dialect, ids))
                    .await?;
                for (id, events) in by_id {
                    let (parts, _) = (healer.fold)(
                        &id.target_id,
                        &events,
                        rows.contains_key(&id),
                        store.layout(),
                    );
                    store
                        .ask(
                            self.next_step(&FORGET)
                                .bytes("target", &parts)
                                .rows(events.len() as i64),
                        )
                        .await?;
                    touched.push((healer, id));
                    targets.push(parts);
                }
            }
            let mut replay =
                Replay::new(database, store.layout(), Lacking::from([(partition, 0)]), position);
            for (healer, id) in touched {
                let mut seqs = 1..=position;
                while !seqs.is_empty() {
                    let mut page = database.events_of(&id, &mut seqs).await?;
                    page.retain(|event| healer.kinds.contains(&event.kind));
                    let work = replay.work_for(page).await?.remove(&partition).unwrap_or_default();
                    self.apply(Work { is_repeat: true, ..work }, position)
                        .await?
                        .iter()
                        .for_each(|cause| observer.loss(cause));
                }
            }
            replay.report_losses(observer);
            let targets: Vec<_> = targets.iter().map(Vec::as_slice).collect();
            let drop_entries = self.next_step(&DROP_ENTRIES).arg("count", entries.len());
            store.ask(drop_entries.byte_list("targets", &targets).alone()).await?;
        }
    }
}

fn describe(Event { kind, target_id, user_id, hold_id, amount, at_ms, .. }: &Event) -> String {
    let user = user_id.as_ref().map(|id| format!(" for {id:?}")).unwrap_or_default();
    let hold = hold_id.as_ref().map(|id| format!(" in the hold {id:?}")).unwrap_or_default();
    let time = jiff::Timestamp::from_millisecond(*at_ms).unwrap_or_default();
    format!(
        "the ledger refused this, so it is taken back: {kind}, {amount} of {target_id:?}{user}{hold}, at {time}"
    )
}
