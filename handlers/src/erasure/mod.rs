//! Takes a user's id out of Redis and the ledger, and keeps it out when Redis goes back in time.
//!
//! An erasure goes through the [`Stage`]s in their order. Each can be repeated, and how far it has come is stored
//! in the partitions. So any call, on any node, goes on from where another ran out of time or crashed, and the
//! progress goes back in time together with the data.
//!
//! Nothing indexes records by user, which would slow every write. So an erasure walks a partition's keys in
//! small steps, and has each subject treat its own.

mod list;
pub(crate) mod renaming;
mod repetition;
mod search;

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use ranknode_protocol::{CallError, ErrorCode};
use ranknode_store::modules::Module;
use ranknode_store::{
    Effect, Error, Operation, Store, key_families, lua, lua_constants, lua_modules,
};
use serde::Serialize;
use tokio::time::{sleep, timeout_at};

use crate::ledger::Ledger;
use renaming::RenameRows;

/// A pseudonym is this and 32 random hexadecimal digits.
const PSEUDONYM_START: &str = "erased-";

/// How long after its deadline a call waits for a stage in the ledger, which leaves it time to answer within 8 s.
const LEDGER_WAIT: Duration = Duration::from_secs(4);

/// The pause between looks at a journal that is being drained.
const DRAIN_POLL: Duration = Duration::from_millis(25);

key_families! {
    erasure_progress: "ranknode:erasure-progress:", Hash, Local;
    erasing: "ranknode:erasing:", String, Local;
    erasures: "ranknode:erasures", Hash, Everywhere;
}

lua_constants!("constants", { PSEUDONYM_START = PSEUDONYM_START, FINISHED = "finished" });
lua_modules!("pseudonyms", "under_way");

// The walk loads the subjects' modules by names that it is given, which the linker cannot follow. It is therefore
// declared as maintenance, whose permission check covers every command, and `walk.lua` itself asks whether it
// may write.
static WALK: Operation<bool> = Operation::internal(lua!("walk"), Effect::Maintenance);
static IS_DRAINED: Operation<bool> = Operation::internal(lua!("is_drained"), Effect::Write);
static DROP_PROGRESS: Operation<bool> = Operation::internal(lua!("drop_progress"), Effect::Write);

/// How a subject erases a user.
#[derive(Clone, Copy)]
pub(crate) struct Eraser {
    /// Its visitors, as `walk.lua` describes them.
    pub lua: Module,
    /// Renames the user in a page of the subject's table, if that names users.
    pub rows: Option<RenameRows>,
}

inventory::collect!(Eraser);
inventory::submit!(Eraser { lua: lua!("erase"), rows: None });

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    /// Walks Redis, and fails with `Conflict` if the user has anything that is still open.
    Check,
    /// Walks Redis, and deletes or renames what it finds.
    Erase,
    /// Waits until the journal is rid of the events that may name the user.
    Drain,
    /// Enters the erasure in the ledger's list. That comes before any event is renamed. Healing would otherwise
    /// give Redis a claim under the pseudonym, while Redis still knew the user by id and let them claim again.
    List,
    /// Renames the user in the ledger's rows.
    Rename,
    /// Makes sure that no partition has gone back meanwhile.
    Confirm,
}

/// The erasure of one user.
#[derive(Serialize)]
pub(crate) struct Erasure<'a> {
    /// Names the key that stores its progress. The job's first step in a partition stores its pseudonym
    /// there, and later steps use that one, whichever node takes them.
    job: &'a str,
    /// Empty to go on with a repetition that has begun, whose progress has what it needs.
    user_id: &'a str,
    pseudonym: &'a str,
    /// Whether Redis has gone back to before this erasure. What is still open then moves to the pseudonym too,
    /// since the ledger has the events that ended it.
    is_repeat: bool,
}

/// How far a call has brought an erasure.
pub(crate) enum Progress {
    Done,
    Unfinished,
    /// The user has something open, and nothing has changed.
    Refused(CallError),
}

impl<'a> Erasure<'a> {
    pub fn new(user_id: &'a str, pseudonym: &'a str) -> Self {
        Self { job: pseudonym, user_id, pseudonym, is_repeat: false }
    }

    /// Goes through the stages, and begins no further step in any of them after `deadline`.
    pub async fn advance(
        &self,
        store: &Store,
        ledger: Option<&Ledger>,
        deadline: Instant,
    ) -> Result<Progress, CallError> {
        use Stage::*;

        let mut progress = Progress::Done;
        for stage in [Check, Erase, Drain, List, Rename, Confirm] {
            let outcome = match (stage, ledger) {
                (Check | Erase, _) => self.walk_all(store, stage, deadline).await,
                (_, Some(ledger)) => timeout_at(
                    (deadline + LEDGER_WAIT).into(),
                    self.in_ledger(ledger, stage, deadline),
                )
                .await
                .unwrap_or_else(|_| Err(Error::Ledger("no answer in time".to_owned())))
                .map_err(|error| ErrorCode::Unavailable.because(error.to_string())),
                (_, None) => Ok(true),
            };
            match outcome {
                Err(error) if stage == Check && error.code == ErrorCode::Conflict => {
                    progress = Progress::Refused(error);
                    break;
                }
                Err(error) if stage != Check => return Err(after_a_start(error)),
                outcome if !outcome.clone()? => return Ok(Progress::Unfinished),
                _ => {}
            }
        }
        let drop_progress = |partition| {
            DROP_PROGRESS.within(partition).arg("job", self.job).arg("user_id", self.user_id)
        };
        store.ask_all(drop_progress).await.map_err(after_a_start)?;
        Ok(progress)
    }

    /// Returns whether every partition has finished the stage.
    async fn walk_all(
        &self,
        store: &Store,
        stage: Stage,
        deadline: Instant,
    ) -> Result<bool, CallError> {
        // A refusal waits for the other partitions, so that none stores its progress after that has been deleted.
        let outcomes = join_all(
            store.partitions().map(|partition| self.walk(store, partition, stage, Some(deadline))),
        )
        .await;
        outcomes.into_iter().try_fold(true, |are_all, is_finished| Ok(are_all & is_finished?))
    }

    /// Returns whether the partition has finished the stage.
    async fn walk(
        &self,
        store: &Store,
        partition: u16,
        stage: Stage,
        deadline: Option<Instant>,
    ) -> Result<bool, CallError> {
        loop {
            let step = WALK.within(partition).arg("erasure", self).arg("stage", stage);
            let is_finished = store.ask(step.arg("modules", modules()).alone()).await?;
            if is_finished || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(is_finished);
            }
        }
    }

    /// Returns whether the stage is finished.
    async fn in_ledger(
        &self,
        ledger: &Ledger,
        stage: Stage,
        deadline: Instant,
    ) -> Result<bool, Error> {
        match stage {
            Stage::Drain => {
                let is_drained = |partition| IS_DRAINED.within(partition).arg("job", self.job);
                while ledger.store().ask_all(is_drained).await?.contains(&false) {
                    if Instant::now() >= deadline + LEDGER_WAIT / 2 {
                        return Ok(false);
                    }
                    ledger.wake_drainers();
                    sleep(DRAIN_POLL).await;
                }
                Ok(true)
            }
            Stage::List => ledger.list_erasure(self).await,
            Stage::Rename => {
                while !ledger.rename_some(self).await? {
                    if Instant::now() >= deadline {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => ledger.is_still_erased(self).await,
        }
    }
}

pub(crate) fn new_pseudonym() -> String {
    format!("{PSEUDONYM_START}{:032x}", rand::random::<u128>())
}

fn modules() -> Vec<String> {
    inventory::iter::<Eraser>.into_iter().map(|eraser| eraser.lua.full_name()).collect()
}

/// Once an erasure has taken a step, "nothing changed" would be untrue.
pub(crate) fn after_a_start(error: CallError) -> CallError {
    match error.code {
        ErrorCode::Unavailable => ErrorCode::OutcomeUnknown
            .because(format!("the erasure has begun, so call again: {}", error.message)),
        _ => error,
    }
}
