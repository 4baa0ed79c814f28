//! Refuses callers' writes while a store is exported.
//!
//! The pause is a lease that the export keeps renewing. So writes resume within 2 s of its end, even if it is
//! killed or suspended.

use std::time::Duration;

use futures_util::future::try_join_all;
use ranknode_store::{CallerId, Effect, Error, Operation, Store, lua};
use tokio::time::sleep;

pub(super) const LEASE: Duration = Duration::from_millis(1_800);
const RENEWAL_INTERVAL: Duration = Duration::from_millis(200);

static PAUSE: Operation<bool> = Operation::internal(lua!("pause"), Effect::Maintenance);

/// Runs `work` with writes paused, and fails unless they were so throughout.
pub(super) async fn during(
    store: &Store,
    work: impl Future<Output = Result<(), Error>>,
) -> Result<(), Error> {
    // With an id of its own, a renewal does not wait behind the export's reads.
    let pause = Pause { store, caller: CallerId::unique() };
    let paused_work = async {
        pause.set(LEASE).await?;
        tokio::select! { done = work => done?, lapse = pause.keep() => return Err(lapse) }
        pause.renew().await
    };
    paused_work.await.and(pause.set(Duration::ZERO).await.map(drop))
}

/// Pauses a snapshot's writes indefinitely. Reading it would otherwise expire what falls due, and so change
/// it.
pub(super) async fn for_good(snapshot: &Store) -> Result<(), Error> {
    const YEAR: Duration = Duration::from_secs(365 * 86_400);

    Pause { store: snapshot, caller: CallerId::unique() }.set(YEAR).await.map(drop)
}

struct Pause<'a> {
    store: &'a Store,
    caller: CallerId,
}

impl Pause<'_> {
    /// Returns whether every partition was still paused.
    async fn set(&self, lease: Duration) -> Result<bool, Error> {
        let step_in = |partition| PAUSE.within(partition).arg("millis", lease.as_millis() as u64);
        let asked = self
            .store
            .partitions()
            .map(|partition| self.store.ask_as(self.caller, step_in(partition)));
        Ok(!try_join_all(asked).await?.contains(&false))
    }

    async fn renew(&self) -> Result<(), Error> {
        let lapsed = || Error::Backup("writes resumed during the export: run it again".to_owned());
        self.set(LEASE).await?.then_some(()).ok_or_else(lapsed)
    }

    async fn keep(&self) -> Error {
        loop {
            sleep(RENEWAL_INTERVAL).await;
            if let Err(lapse) = self.renew().await {
                return lapse;
            }
        }
    }
}
