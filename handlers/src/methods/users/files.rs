//! Takes erased ids out of a private store's files, which keep the old values of everything.

use std::time::Duration;

use futures_util::FutureExt;
use jiff::Timestamp;
use ranknode_protocol::limits::REQUEST_TTL_SECONDS;
use ranknode_store::{Error, Store};

use crate::ledger::Ledger;
use crate::rpc::backend::Backend;
use crate::rpc::chores::Chore;

/// A stored reply may name the user until it expires, so the files are rewritten again and again for this long.
const REWRITTEN_FOR: Duration = Duration::from_secs(REQUEST_TTL_SECONDS as u64 + 3_600);

inventory::submit!(Chore(|backend| rewrite_after_recent_erasure(backend).boxed()));

/// The files of any other store are its operator's.
pub(super) async fn rewrite(store: Store, ledger: Option<Ledger>) -> Result<(), Error> {
    let work = async {
        store.discard_old_versions().await?;
        match ledger {
            Some(ledger) => ledger.database().discard_old_versions().await,
            None => Ok(()),
        }
    };
    let outcome = if store.config().is_private() { work.await } else { Ok(()) };
    outcome.inspect_err(|error| {
        tracing::warn!("an erased id may still be in the store's files: {error}");
    })
}

async fn rewrite_after_recent_erasure(
    Backend { store, ledger, .. }: &Backend,
) -> Result<(), Error> {
    let since = Some((Timestamp::now() - REWRITTEN_FOR).as_millisecond());
    if store.config().is_private()
        && store.read_records().await?.iter().any(|record| record.erased_at > since)
    {
        rewrite(store.clone(), ledger.clone()).await?;
    }
    Ok(())
}
