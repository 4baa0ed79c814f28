//! Lets the drainers of all of a node's partitions share a transaction, and so one flush of the disk.
//!
//! There is no timer. A drainer that finds no commit under way makes one at once, for every delivery that waits.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use parking_lot::Mutex;
use ranknode_store::Error;
use tokio::sync::oneshot;

use super::Ledger;
use super::recording::{self, Delivery, Recorded};

/// How long one transaction may take.
const COMMIT_WAIT: Duration = Duration::from_secs(30);

/// A commit that has taken this long has stalled, and movements are refused until it ends.
const STALL: Duration = Duration::from_secs(3);

/// A transaction takes no further delivery once it has this many events.
const MOST_EVENTS: i64 = 20_000;

type Sender = oneshot::Sender<Result<Recorded, Error>>;

#[derive(Default)]
pub(super) struct Commits {
    waiting: Mutex<Vec<(Delivery, Sender)>>,
    /// Held while a transaction is made. Otherwise they would wait for each other in SQL, each with a connection.
    turn: tokio::sync::Mutex<()>,
    began_at: Mutex<Option<Instant>>,
}

impl Commits {
    pub fn why_stalled(&self) -> Option<String> {
        let waited =
            self.began_at.lock().map(|at| at.elapsed()).filter(|&waited| waited > STALL)?;
        // A commit that was cancelled has left its time behind, but has given up its turn.
        self.turn.try_lock().err()?;
        Some(format!("a commit has been waiting for {} s", waited.as_secs()))
    }

    fn take_group(&self) -> (Vec<Delivery>, Vec<Sender>) {
        let (mut partitions, mut events) = (Vec::new(), 0);
        let fits = |(delivery, _): &mut (Delivery, Sender)| {
            let fits = events < MOST_EVENTS && !partitions.contains(&delivery.partition);
            events += delivery.entries.iter().map(|entry| entry.count).sum::<i64>();
            partitions.push(delivery.partition);
            fits
        };
        self.waiting.lock().extract_if(.., fits).unzip()
    }
}

impl Ledger {
    pub(super) async fn commit(&self, delivery: Delivery) -> Result<Recorded, Error> {
        let (commits, (sender, mut outcome)) = (&self.0.commits, oneshot::channel());
        commits.waiting.lock().push((delivery, sender));
        loop {
            tokio::select! {
                biased;
                outcome = &mut outcome => {
                    return outcome.unwrap_or_else(|_| Err(Error::Ledger("a commit was interrupted".to_owned())));
                }
                _turn = commits.turn.lock() => self.commit_group().await,
            }
        }
    }

    async fn commit_group(&self) {
        let (deliveries, senders) = self.0.commits.take_group();
        let deliveries: Arc<[_]> = deliveries.into();
        let failure = match self.record(deliveries.clone(), 0..deliveries.len()).await {
            Ok(outcomes) => {
                return senders
                    .into_iter()
                    .zip(outcomes)
                    .for_each(|(to, outcome)| drop(to.send(Ok(outcome))));
            }
            Err(failure) => failure,
        };
        for (index, sender) in senders.into_iter().enumerate() {
            drop(
                sender.send(match &failure {
                    Error::Ledger(cause) => Err(Error::Ledger(cause.clone())),
                    // The fault may lie with one delivery, which must not keep the others from the ledger.
                    _ => self
                        .record(deliveries.clone(), index..index + 1)
                        .await
                        .map(|mut outcomes| outcomes.remove(0)),
                }),
            );
        }
    }

    async fn record(
        &self,
        deliveries: Arc<[Delivery]>,
        chosen: std::ops::Range<usize>,
    ) -> Result<Vec<Recorded>, Error> {
        self.require_not_known_gone_back()?;
        let (id, database) = (self.id().await?.clone(), self.database());
        let dialect = database.dialect;
        *self.0.commits.began_at.lock() = Some(Instant::now());
        let outcome = database.within(COMMIT_WAIT, |sql| {
            async move { recording::record(sql, dialect, &id, &deliveries[chosen]).await }.boxed()
        });
        let outcome = outcome.await;
        *self.0.commits.began_at.lock() = None;
        outcome
    }
}
