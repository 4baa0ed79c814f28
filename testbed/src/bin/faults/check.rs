//! Checks the store and the ledger against the history. Every acknowledged write must be there
//! exactly once, and nothing else may be.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use ranknode_client::types::{EnvelopeState, Event, EventKind, PeriodOptions};
use ranknode_client::{Client, Error, ErrorCode};
use ranknode_testbed::PATIENCE;
use serde_json::Value;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::caller::{Shared, request};
use crate::history::History;
use crate::money;
use crate::rig::Store;

/// The wait before checking. It covers the longest life of an envelope or a hold, and the longest
/// that the rig delays a batch.
const SETTLE_WAIT: Duration = Duration::from_secs(5);

/// The events that a follower has read.
pub struct Feed {
    events: Vec<Event>,
    cursor: Option<String>,
}

impl Feed {
    async fn read_to_end(&mut self, client: &Client) {
        loop {
            let page = client.read_events(self.cursor.as_deref(), 5_000).await.unwrap();
            self.cursor = Some(page.next);
            if page.events.is_empty() {
                return;
            }
            self.events.extend(page.events);
        }
    }
}

/// Reads the ledger while the faults go on, as a wallet would.
pub async fn follow(shared: Arc<Shared>) -> Feed {
    let mut feed = Feed { events: Vec::new(), cursor: None };
    while !shared.is_ending.load(Relaxed) {
        feed.read_to_end(&shared.long_deadline_client).await;
        sleep(Duration::from_millis(50)).await;
    }
    feed
}

/// Returns the problems, and the number of events.
pub async fn against_store(
    shared: &Shared,
    store: &Store,
    follower: JoinHandle<Feed>,
) -> (Vec<String>, usize) {
    sleep(SETTLE_WAIT).await;
    let mut check = Check {
        client: &shared.long_deadline_client,
        history: std::mem::take(&mut shared.history.lock()),
    };
    check.players().await;
    check.envelopes().await;
    check.stock().await;
    check.boards().await;
    check.facts().await;
    let events = check.ledger(store, follower.await.unwrap()).await;
    (check.history.problems, events)
}

struct Check<'a> {
    client: &'a Client,
    history: History,
}

impl Check<'_> {
    fn expect<T: PartialEq + Debug>(&mut self, subject: impl Debug, stored: T, told: T) {
        if stored != told {
            self.history
                .problems
                .push(format!("{subject:?}: found {stored:?}, but callers were told {told:?}"));
        }
    }

    async fn players(&mut self) {
        for (id, (acknowledged, in_doubt)) in std::mem::take(&mut self.history.points) {
            let player = self.client.get_player(id).await.unwrap().unwrap();
            let points = (player.lv - 1) * 100 + player.exp;
            self.expect(
                ("points of player", id),
                points,
                points.clamp(acknowledged, acknowledged + in_doubt),
            );
        }
    }

    async fn envelopes(&mut self) {
        for (id, (amount, shares)) in std::mem::take(&mut self.history.envelopes) {
            let envelope = self.client.get_envelope(&id).await.unwrap().unwrap();
            let grabs = self.client.list_grabs(&id, 0, 100).await.unwrap().entries;
            let refund = amount - shares.values().sum::<i64>();
            let stored: BTreeMap<_, _> =
                grabs.into_iter().map(|grab| (grab.user_id, grab.amount.unwrap())).collect();
            self.expect(("shares of", &id), stored, shares);
            self.expect(
                ("remaining and refunded of", &id),
                (envelope.remaining, envelope.refunded),
                (0, refund),
            );
            if envelope.state != EnvelopeState::Emptied {
                self.history.expect_event(
                    EventKind::EnvelopeRefunded,
                    &id,
                    Some("sender"),
                    None,
                    refund,
                );
            }
        }
    }

    async fn stock(&mut self) {
        for ((good, id), state) in std::mem::take(&mut self.history.holds) {
            let hold = self.client.get_hold(&good, &id).await.unwrap();
            self.expect(("hold", id), hold.map(|hold| hold.state), Some(state));
        }
        for (good, (total, sold)) in std::mem::take(&mut self.history.goods) {
            let stock = self.client.get_stock(&good).await.unwrap().unwrap();
            let stored = [stock.total, stock.released, stock.held, stock.available];
            self.expect(
                ("total, released, held and available of", good),
                stored,
                [total, sold, 0, total - sold],
            );
        }
    }

    async fn boards(&mut self) {
        for (member, score) in std::mem::take(&mut self.history.scores) {
            let page =
                self.client.get_around("sums", &member, 1, PeriodOptions::default()).await.unwrap();
            self.expect(
                ("score of", member),
                page.entries.first().map(|entry| entry.score),
                Some(score),
            );
        }
        let periods = self.client.list_periods("days").await.unwrap();
        let stored =
            periods.into_iter().filter(|period| period.is_final).map(|period| period.period);
        let told = std::mem::take(&mut self.history.final_days);
        self.expect("final days", stored.collect::<HashSet<_>>(), told.into_iter().collect());
    }

    async fn facts(&mut self) {
        for ((method, params), (pointer, told)) in std::mem::take(&mut self.history.facts) {
            let value = match self.client.call(request(method, &params.parse().unwrap())).await {
                Err(Error::Refused(error)) if error.code == ErrorCode::NotFound => Value::Null,
                value => value.unwrap().parse().unwrap(),
            };
            self.expect((method, params), value.pointer(pointer).unwrap_or(&Value::Null), &told);
        }
    }

    async fn ledger(&mut self, store: &Store, mut feed: Feed) -> usize {
        let started = Instant::now();
        while self.client.status().await.unwrap().ledger_backlog != Some(0) {
            assert!(started.elapsed() < PATIENCE, "the ledger does not catch up");
            sleep(Duration::from_millis(100)).await;
        }
        feed.read_to_end(self.client).await;
        let mut events = feed.events;
        let ids: HashSet<_> = events.iter().map(|event| &event.event_id).collect();
        self.expect("distinct event ids", ids.len(), events.len());
        let count = events.len();
        let money = money::check(self.client, store, &mut events).await;
        println!("{money}");
        self.history.problems.extend(money.problems);

        let mut missing = std::mem::take(&mut self.history.events);
        for Event { kind, target_id, user_id, hold_id, amount, .. } in events {
            *missing.entry((kind.as_str(), target_id, user_id, hold_id, amount)).or_default() -= 1;
        }
        for (movement, count) in missing {
            self.expect(("surplus of the event", movement), -count, 0);
        }
        count
    }
}
