//! Takes a user's id out of Redis. The method `EraseUser` drives this, and so does the ledger when Redis has
//! gone back to before an erasure.
//!
//! Nothing indexes records by user, which would slow every write. So an erasure walks a partition's keys in
//! small steps, and has each subject treat its own. How far it has come is stored in that partition, and so
//! survives a crash of the node, and goes back in time together with the data.

pub(crate) mod search;

use ranknode_protocol::CallError;
use ranknode_store::script::Module;
use ranknode_store::{Effect, Operation, Store, key_families, lua, lua_constants, lua_libraries};
use serde::Serialize;

/// A pseudonym is this and 32 random hexadecimal digits.
const PSEUDONYM_START: &str = "erased-";

key_families! {
    erasure_progress: "ranknode:erasure-progress:", Hash, Local;
    erasures: "ranknode:erasures", Hash, Everywhere;
}

lua_constants!("constants", { PSEUDONYM_START = PSEUDONYM_START, FINISHED = "finished" });
lua_libraries!("pseudonyms");

// The walk loads the subjects' modules by number, which the linker cannot follow. It is therefore declared as
// maintenance, whose permission check covers every command, and `walk.lua` itself asks whether it may write.
static WALK: Operation<bool> = Operation::internal(lua!("walk"), Effect::Maintenance);
static FORGET: Operation<bool> = Operation::internal(lua!("forget"), Effect::Write);

/// How a subject erases a user, which it submits to the inventory.
pub(crate) struct Eraser {
    /// Its visitors, as `walk.lua` describes them.
    pub lua: Module,
    /// The table of the ledger that names users, if it has one.
    pub table: Option<UserColumn>,
}

inventory::collect!(Eraser);

/// A column that has users' ids, and an index.
#[derive(Clone, Copy)]
pub(crate) struct UserColumn {
    pub table: &'static str,
    pub id_column: &'static str,
    pub user_column: &'static str,
}

/// One walk over a partition's keys.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// Fails with `Conflict` if the user has anything that is still open.
    Check,
    Erase,
    /// Repeats an erasure after Redis has gone back in time. What is still open moves to the pseudonym too,
    /// since the ledger may have the events that ended it.
    EraseAgain,
    /// Follows `EraseAgain` once Redis has the ledger's events, and deletes the pseudonym's scores that are
    /// still open.
    DropOpen,
}

/// The erasure of one user.
#[derive(Serialize)]
pub(crate) struct Erasure<'a> {
    /// Names the key that stores its progress. The job's first step in a partition stores its pseudonym
    /// there, and later steps use that one, whichever node takes them.
    pub job: &'a str,
    /// Empty to go on with a repetition that has begun, whose progress has what it needs.
    pub user_id: &'a str,
    pub pseudonym: &'a str,
}

impl Erasure<'_> {
    /// Takes one step of a stage in a partition. Returns whether that stage is finished there.
    pub async fn step(
        &self,
        store: &Store,
        partition: u16,
        stage: Stage,
    ) -> Result<bool, CallError> {
        let step = WALK.within(partition).arg("erasure", self).arg("stage", stage);
        store.ask(step.arg("modules", modules()).alone()).await
    }

    pub async fn finish(
        &self,
        store: &Store,
        partition: u16,
        stage: Stage,
    ) -> Result<(), CallError> {
        while !self.step(store, partition, stage).await? {}
        Ok(())
    }

    /// Deletes its progress in every partition.
    pub async fn forget(&self, store: &Store) -> Result<(), CallError> {
        store.ask_all(|partition| FORGET.within(partition).arg("job", self.job)).await.map(drop)
    }
}

pub(crate) fn new_pseudonym() -> String {
    format!("{PSEUDONYM_START}{:032x}", rand::random::<u128>())
}

fn modules() -> Vec<usize> {
    inventory::iter::<Eraser>.into_iter().map(|eraser| eraser.lua.number()).collect()
}
