//! Checks the ledger against what callers were told, and Redis against the ledger's events, from which it works
//! out by itself what Redis must have.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::mem::take;
use std::thread::sleep;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use ranknode_client::Client;
use ranknode_client::types::{Event, EventKind, HoldState};
use ranknode_testbed::{Redis, wait_until};
use serde_json::{Value, json};

use super::buyers::{ERASED, HOLD_SECONDS, LONGEST_WAIT, Market, second_good};
use crate::history::Movement;
use crate::money::{self, currency_of};
use crate::rig::Rig;

/// The offers that are checked at once. Each takes a round trip for every one of its holds.
const CONCURRENT_OFFERS: usize = 64;

#[derive(Default)]
pub struct Outcome {
    pub problems: Vec<String>,
    pub events: usize,
    /// The acknowledged movements that the ledger lacks.
    pub lost: i64,
    /// The ledger's events that no caller was told of.
    pub surplus: i64,
}

/// The good, the envelope and the board with one id, as their events leave them.
#[derive(Default)]
struct Offer {
    /// The amounts of its `stock_set` events.
    totals: Vec<i64>,
    /// By user, the units of `Reserve`.
    sales: BTreeMap<String, i64>,
    holds: BTreeMap<String, Vec<Event>>,
    amount: Option<i64>,
    refunds: Vec<i64>,
    grabs: BTreeMap<String, Vec<i64>>,
    /// By member, the prizes that were won and those that were paid, on the board with this id.
    dues: BTreeMap<String, Vec<i64>>,
    claims: BTreeMap<String, Vec<i64>>,
}

/// Waits until every partition is healed, the last holds and short-lived envelopes have expired, and all is drained.
pub fn wait_until_quiet(rig: &Rig) {
    let (started, mut wire) = (Instant::now(), rig.nodes[0].0.wire());
    let last_deadline = Timestamp::now().as_millisecond() + 1_000 * HOLD_SECONDS;
    // The buyers have waited only for the partitions that they were trading in.
    let is_healed = |status: Value| {
        let is_healing =
            status["alerts"].as_array().unwrap().iter().any(|alert| alert["kind"] == "healing");
        !is_healing && status["ledger_backlog"] == 0
    };
    while !is_healed(wire.ok("Status", json!([]))) {
        assert!(started.elapsed() < LONGEST_WAIT, "healing does not end");
        sleep(Duration::from_millis(200));
    }
    let has_expired_all = |master: &Redis| {
        let count = |key: &String| master.run::<i64>(&format!("ZCOUNT {key} -inf {last_deadline}"));
        master.run::<Vec<String>>("KEYS *-deadlines").iter().all(|key| count(key) == 0)
    };
    wait_until("the last expiries", || rig.store.masters().into_iter().all(has_expired_all));
    rig.nodes[0].0.wait_until_drained();
}

pub async fn against_ledger(rig: &Rig, market: &Market) -> Outcome {
    let (client, mut events) = (&market.client, all_events(&market.client).await);
    let mut outcome = Outcome { events: events.len(), ..Outcome::default() };
    let money = money::check(client, &rig.store, &mut events).await;
    println!("{money}");
    outcome.problems = money.problems;
    let (mut offers, mut surplus) =
        (BTreeMap::<String, Offer>::new(), HashMap::<Movement, i64>::new());
    for mut event in events {
        event.user_id = event.user_id.map(without_pseudonym);
        offers.entry(event.target_id.clone()).or_default().add(&event);
        let Event { kind, target_id, user_id, hold_id, amount, .. } = event;
        // No reply tells of these. They are checked with the holds, envelopes and prizes that they belong to.
        if !matches!(
            kind,
            EventKind::HoldExpired | EventKind::EnvelopeRefunded | EventKind::RewardDue
        ) {
            *surplus.entry((kind.as_str(), target_id, user_id, hold_id, amount)).or_default() += 1;
        }
    }
    let (log, implied) = (take(&mut *market.log.lock()), take(&mut *market.implied.lock()));
    for movement in log.iter().map(|call| call.movement.clone()).chain(implied) {
        *surplus.entry(movement).or_default() -= 1;
    }
    for (movement, count) in surplus.into_iter().filter(|&(_, count)| count != 0) {
        (outcome.lost, outcome.surplus) =
            (outcome.lost - count.min(0), outcome.surplus + count.max(0));
        outcome.problems.push(format!("the ledger has {count:+} of {movement:?}"));
    }

    let mut buyers = rig.store.hashes("ranknode:buyers:");
    let mut prizes = rig.store.hashes::<String>("ranknode:claims:0:");
    let checks = offers.iter().map(|(id, offer)| {
        let (prizes, buyers) = (prizes.remove(id), buyers.remove(id));
        async move {
            let mut found = Outcome::default();
            found.prizes(id, offer, prizes.unwrap_or_default());
            found.stock(client, id, offer, buyers.unwrap_or_default()).await;
            found.envelope(client, id, offer).await;
            found.problems
        }
    });
    outcome.problems.extend(stream::iter(checks).buffered(CONCURRENT_OFFERS).concat().await);
    outcome.expect("the buyers and prizes of unknown offers", (buyers.len(), prizes.len()), (0, 0));

    for calls in log.chunks(1_000) {
        let replies = join_all(calls.iter().map(|call| client.call(call.request.clone()))).await;
        for (call, reply) in calls.iter().zip(replies) {
            let reply = reply.ok().map(|reply| reply.parse::<Value>().unwrap());
            outcome.expect(("retry of", &call.movement), reply.as_ref(), Some(&call.reply));
        }
    }
    *market.log.lock() = log;
    rig.nodes[0].0.wait_until_drained();
    outcome.expect("events after the retries", all_events(client).await.len(), outcome.events);
    outcome.problems.extend(rig.wrong_alerts(&["redis_went_back"]));
    outcome.problems.extend(rig.audit());
    outcome
}

fn without_pseudonym(user: String) -> String {
    if user.starts_with(ERASED) { ERASED.to_owned() } else { user }
}

async fn all_events(client: &Client) -> Vec<Event> {
    let (mut events, mut cursor) = (Vec::new(), None::<String>);
    loop {
        let page = client.read_events(cursor.as_deref(), 10_000).await.unwrap();
        if page.events.is_empty() {
            return events;
        }
        events.extend(page.events);
        cursor = Some(page.next);
    }
}

impl Offer {
    fn add(&mut self, event: &Event) {
        let user = event.user_id.clone().unwrap_or_default();
        if let Some(hold_id) = &event.hold_id {
            return self.holds.entry(hold_id.clone()).or_default().push(event.clone());
        }
        match event.kind {
            EventKind::StockSet => self.totals.push(event.amount),
            EventKind::StockDeleted => *self = Self::default(),
            EventKind::Reserved => *self.sales.entry(user).or_default() += event.amount,
            EventKind::EnvelopeCreated => self.amount = Some(event.amount),
            EventKind::EnvelopeRefunded => self.refunds.push(event.amount),
            EventKind::Grabbed => self.grabs.entry(user).or_default().push(event.amount),
            EventKind::RewardDue => self.dues.entry(user).or_default().push(event.amount),
            EventKind::RewardClaimed => self.claims.entry(user).or_default().push(event.amount),
            _ => {}
        }
    }
}

impl Outcome {
    fn expect<T: PartialEq + Debug>(&mut self, subject: impl Debug, found: T, expected: T) {
        if found != expected {
            self.problems
                .push(format!("{subject:?}: found {found:?}, but the ledger says {expected:?}"));
        }
    }

    async fn stock(
        &mut self,
        client: &Client,
        id: &str,
        offer: &Offer,
        stored_buyers: BTreeMap<String, i64>,
    ) {
        let Some(&total) = offer.totals.last() else { return };
        let mut buyers = offer.sales.clone();
        for (hold_id, events) in &offer.holds {
            let units = self.hold(client, id, hold_id, events).await;
            buyers
                .extend(events[0].user_id.clone().filter(|_| units > 0).map(|user| (user, units)));
        }
        let (stock, sold) = (client.get_stock(id).await.unwrap(), buyers.values().sum());
        let found = stock.map(|stock| [stock.total, stock.released, stock.held]);
        self.expect(("total, released and held of", id), found, Some([total, sold, 0]));
        let stored_buyers =
            stored_buyers.into_iter().map(|(user, units)| (without_pseudonym(user), units));
        self.expect(("buyers of", id), stored_buyers.collect(), buyers);
        self.expect(("units oversold of", id), (sold - total).max(0), 0);
    }

    /// Returns the units that the hold's buyer must have.
    async fn hold(&mut self, client: &Client, good: &str, id: &str, events: &[Event]) -> i64 {
        use EventKind::{HoldCancelled, HoldConfirmed, HoldExpired, HoldRefunded, Reserved};

        let (has, quantity) =
            (|kind| events.iter().any(|event| event.kind == kind), events[0].amount);
        let refunds = events.iter().filter(|event| event.kind == HoldRefunded);
        let refunded = refunds.map(|event| event.amount).sum::<i64>();
        let is_sold = has(HoldConfirmed) || has(Reserved);
        let found =
            client.get_hold(good, id).await.unwrap().map(|hold| (hold.state, hold.refunded));
        let endings = [Reserved, HoldConfirmed, HoldCancelled, HoldExpired];
        let endings = events.iter().filter(|event| endings.contains(&event.kind)).count();
        let is_right = found.is_some_and(|(state, found_refunded)| {
            endings == 1
                && found_refunded == refunded
                && match state {
                    HoldState::Refunded => refunded == quantity,
                    HoldState::Confirmed => is_sold && refunded < quantity,
                    HoldState::Cancelled => has(HoldCancelled),
                    HoldState::Expired => has(HoldExpired),
                    _ => false,
                }
        });
        let kinds: Vec<_> = events.iter().map(|event| event.kind).collect();
        self.expect(("whether the state fits", good, id, found, kinds), is_right, true);
        if id.starts_with(&format!("{good}-")) {
            let cart =
                client.get_cart(id).await.unwrap().map(|cart| (cart.state, cart.items.len()));
            let other =
                client.get_hold(second_good(good), id).await.unwrap().map(|hold| (hold.state, 2));
            self.expect(
                ("the cart and its other item", id),
                [cart, other],
                [found.map(|(state, _)| (state, 2)); 2],
            );
        }
        if is_sold { quantity - refunded } else { 0 }
    }

    /// `stored` has `RANK:AMOUNT:TIME` for each winner, without the time if they have not claimed.
    fn prizes(&mut self, id: &str, offer: &Offer, stored: BTreeMap<String, String>) {
        let (mut dues, mut claims) = (BTreeMap::new(), BTreeMap::new());
        for (member, prize) in stored {
            let amount = vec![prize.split(':').nth(1).unwrap().parse::<i64>().unwrap()];
            claims.extend((!prize.ends_with(':')).then(|| (member.clone(), amount.clone())));
            dues.insert(member, amount);
        }
        let paid = if currency_of(id).is_some() { &offer.dues } else { &offer.claims };
        self.expect(("winners and claims of", id), [&dues, &claims], [&offer.dues, paid]);
    }

    async fn envelope(&mut self, client: &Client, id: &str, offer: &Offer) {
        let Some(amount) = offer.amount else { return };
        let Ok(grabs) = client.list_grabs(id, 0, 1_000).await else {
            return self.problems.push(format!("the envelope {id} is gone"));
        };
        let found =
            grabs.entries.into_iter().map(|grab| (grab.user_id, vec![grab.amount.unwrap()]));
        self.expect(("grabs of", id), &found.collect(), &offer.grabs);
        let envelope = client.get_envelope(id).await.unwrap().unwrap();
        let refunds = Vec::from_iter((envelope.refunded > 0).then_some(envelope.refunded));
        self.expect(("refunds of", id), &refunds, &offer.refunds);
        self.expect(
            ("cents not grabbed of", id),
            envelope.remaining + envelope.refunded,
            amount - offer.grabs.values().flatten().sum::<i64>(),
        );
    }
}
