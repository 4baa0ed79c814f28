//! Tells the prizes of teams from those of users, since an event has either one's id as its `user_id`.

use std::collections::BTreeSet;

use futures_util::FutureExt;
use ranknode_protocol::params::Name;
use ranknode_store::{Effect, Error, Operation, Store, lua};
use serde::Deserialize;

use super::events::PayoutRow;
use crate::erasure::renaming::Namesakes;
use crate::ledger::events::Event;
use crate::recovery::subject::Subject;

static MEMBERS: Operation<Option<(i64, bool)>> = Operation::internal(lua!("teams"), Effect::Read);

inventory::submit!(Namesakes(|store, events| prizes_of_teams(store, events).boxed()));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    /// When its board was made.
    created_at: i64,
    is_team: bool,
}

/// The board decides, since `UpdateBoard` may have changed it. The event does only if that board is gone.
async fn prizes_of_teams(store: &Store, events: &[Event]) -> Result<Vec<i64>, Error> {
    let prizes = || events.iter().filter(|event| PayoutRow::KINDS.contains(&event.kind));
    let mut seqs = Vec::new();
    for name in prizes().map(|event| &event.target_id).collect::<BTreeSet<_>>() {
        let board = store.ask(MEMBERS.on("name", &Name::from(name))).await?;
        for event in prizes().filter(|event| event.target_id == *name) {
            let details: Details = event.details();
            let is_team = match board {
                Some((created_at, has_teams)) if created_at == details.created_at => has_teams,
                _ => details.is_team,
            };
            seqs.extend(is_team.then_some(event.seq));
        }
    }
    Ok(seqs)
}
