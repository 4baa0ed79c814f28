//! Work that every node does when it starts, and again from time to time.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use ranknode_store::Error;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::backend::Backend;

/// A chore is repeated, since Redis may go back to a time before it was done.
const INTERVAL: Duration = Duration::from_secs(600);
const RETRY_INTERVAL: Duration = Duration::from_secs(30);

/// How long a node puts off serving for the first round, which a partition that is away would hold up.
const FIRST_ROUND_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Chore(pub fn(&Backend) -> BoxFuture<'_, Result<(), Error>>);

inventory::collect!(Chore);

pub(super) async fn start(backend: &Arc<Backend>, upkeep: &mut JoinSet<()>) {
    let first_rounds = inventory::iter::<Chore>.into_iter().map(|Chore(chore)| {
        let (backend, (first_round, ended)) = (backend.clone(), oneshot::channel::<()>());
        upkeep.spawn(async move {
            let mut outcome = chore(&backend).await;
            drop(first_round);
            loop {
                // What keeps a chore from Redis or the ledger is logged where that fails.
                sleep(if outcome.is_ok() { INTERVAL } else { RETRY_INTERVAL }).await;
                outcome = chore(&backend).await;
            }
        });
        ended
    });
    let first_rounds = join_all(first_rounds);
    let _ = timeout(FIRST_ROUND_WAIT, first_rounds).await;
}
