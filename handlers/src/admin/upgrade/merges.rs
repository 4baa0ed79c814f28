//! Refuses a store whose Redis lost events of the ledger and moved on without them.
//!
//! The earlier release's `recover` merges the two histories. It opens only its own format, so a refusal leaves
//! the store in that format.

use ranknode_store::{Effect, Error, Operation, Store, lua};
use serde::Deserialize;
use sqlx::query_as;

use crate::ledger::events::event_id;
use crate::ledger::{Ledger, QUERY_WAIT, schema};

static INSPECT: Operation<Inspection> = Operation::internal(lua!("inspect"), Effect::Read);
static LET_BACK_IN: Operation<bool> = Operation::internal(lua!("let_back_in"), Effect::Write);

/// What a partition says of itself.
#[derive(Deserialize)]
struct Inspection {
    /// Whether an upgrade has changed more than its format, and so has passed this check before.
    is_past_undoing: bool,
    /// Whether it knows that it has moved on without some events.
    has_diverged: bool,
    /// If it lacks the ledger's head, the name of the newest batch that waits in its journal.
    batch_without_head: Option<String>,
}

pub(super) async fn require_none(store: &Store, ledger: Option<&Ledger>) -> Result<(), Error> {
    if !needs_merge(store, ledger).await? {
        return Ok(());
    }
    store.ask_all(|partition| LET_BACK_IN.within(partition)).await?;
    Err(Error::Setup(schema::NEEDS_MERGE.into()))
}

/// Nodes of the earlier release may be draining meanwhile. The order of the reads makes sure that a fork which
/// they record is seen, either in the journal or in the table.
async fn needs_merge(store: &Store, ledger: Option<&Ledger>) -> Result<bool, Error> {
    let (mut database, mut heads) = (None, Vec::<(i64, String, String, i64)>::new());
    if let Some(ledger) = ledger
        && ledger.database().identify().await?.schema_version >= schema::FIRST_WITH_HEADS
    {
        let select = query_as("SELECT partition_number, batch, stream_id, last_seq FROM heads");
        heads = ledger.database().fetch(QUERY_WAIT, select).await?;
        database = Some(ledger.database());
    }
    let inspect = |partition| {
        INSPECT
            .within(partition)
            .arg("head", heads.iter().find(|head| head.0 == i64::from(partition)))
    };
    let partitions = store.ask_all(inspect).await?;
    // The earlier release could no longer open the store, so a refusal would leave no way on.
    if partitions.iter().any(|partition| partition.is_past_undoing) {
        return Ok(false);
    } else if partitions.iter().any(|partition| partition.has_diverged) {
        return Ok(true);
    }
    let Some(database) = database else { return Ok(false) };
    for batch in partitions.iter().filter_map(|partition| partition.batch_without_head.as_ref()) {
        // If the ledger has that batch, the partition is merely behind, and a node heals it.
        if database.seqs_of(vec![event_id(batch, 1)]).await?.is_empty() {
            return Ok(true);
        }
    }
    let unmerged = query_as::<_, (i64,)>("SELECT seq FROM forks WHERE is_merged = 0 LIMIT 1");
    Ok(!database.fetch(QUERY_WAIT, unmerged).await?.is_empty())
}
