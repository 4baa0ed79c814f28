//! Callers that move money, stock and prizes. Each call is retried until its outcome is known, so their log says
//! exactly what the ledger must have.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use ranknode_client::types::EventKind::{self, *};
use ranknode_client::{Client, Error, Request};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::caller::{request, request_id};
use crate::history::Movement;
use crate::money::{bank_tag, currency_of, price_of};

/// How many of the newest goods and envelopes are traded.
const ON_OFFER: usize = 24;

/// Each has two currencies.
const BANKS: usize = 8;

/// The users who keep coming back, so that many calls race for one balance.
const REGULARS: usize = 40;

pub const HOLD_SECONDS: i64 = 3;

/// A buyer's pause between trades while the run is ahead of its pace. More events would only make healing slow.
const PAUSE: Duration = Duration::from_millis(600);

/// Late in a long run, on a busy machine, healing an empty Redis can take minutes.
pub const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// What the check puts in place of any pseudonym.
pub const ERASED: &str = "erased-";

/// A call that moved something, by its reply.
pub struct Acknowledged {
    pub request: Request,
    pub reply: Value,
    pub movement: Movement,
}

pub struct Market {
    pub client: Client,
    pub is_ending: AtomicBool,
    /// Buyers go at full speed up to this many movements.
    pace: AtomicUsize,
    pub log: Mutex<Vec<Acknowledged>>,
    /// The further events of those calls, which are those of the second items of carts and of atomic calls.
    pub implied: Mutex<Vec<Movement>>,
    /// The ids of the newest offers. Each is both a good and an envelope, and has a second good for carts.
    offers: Mutex<VecDeque<String>>,
    serial: AtomicU64,
}

/// It has the offer's tag, which puts it in the same partition.
pub fn second_good(offer: &str) -> String {
    format!("{offer}-gem")
}

/// Half of these ids have a currency.
fn new_id(name: &str, random: &mut StdRng) -> String {
    if random.random() {
        bank_tag(random.random_range(0..BANKS)) + name
    } else {
        format!("{{{name}}}")
    }
}

impl Market {
    pub async fn connect(addresses: &[String]) -> Self {
        let builder =
            addresses.iter().fold(Client::builder(), |builder, address| builder.address(address));
        let (is_ending, pace, log, implied, offers, serial) = Default::default();
        Self {
            client: builder.deadline(LONGEST_WAIT).connect().await.unwrap(),
            is_ending,
            pace,
            log,
            implied,
            offers,
            serial,
        }
    }

    pub fn acknowledged(&self) -> usize {
        self.log.lock().len()
    }

    /// Returns once this many movements have been acknowledged in all.
    pub fn trade_up_to(&self, movements: usize) {
        self.pace.store(movements, Relaxed);
        let started = Instant::now();
        while self.acknowledged() < movements {
            assert!(started.elapsed() < LONGEST_WAIT, "calls no longer succeed");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn wait_for_trade(&self) {
        self.trade_up_to(self.acknowledged() + 500);
    }

    /// Sells a good of its own and gives money to a user who is about to be erased, and returns that user.
    pub async fn sell_to_leaver(&self) -> String {
        let id = format!("leaver{}", self.serial.fetch_add(1, Relaxed));
        let (stock, user) = (self.call("SetStock", json!([id, 1])).await, format!("{id}-user"));
        self.note(stock, StockSet, &id, None, None, 1);
        let sale = self.call("Reserve", json!([id, 1, { "user_id": user }])).await;
        self.note(sale, Reserved, &id, Some(ERASED), None, 1);
        for currency in (0..BANKS).filter_map(|bank| currency_of(&bank_tag(bank))) {
            let credit = self.call("Credit", json!([user, currency, 9])).await;
            self.note(credit, Credited, &currency, Some(ERASED), None, 9);
        }
        user
    }

    pub fn erase(&self, user: String) -> impl Future<Output = ()> + use<> {
        let client = self.client.clone();
        async move { while !client.erase_user(&user).await.unwrap().done {} }
    }

    pub async fn trade(self: Arc<Self>, seed: u64) {
        let mut random = StdRng::seed_from_u64(seed);
        while !self.is_ending.load(Relaxed) {
            if self.acknowledged() >= self.pace.load(Relaxed) {
                sleep(PAUSE.mul_f64(2.0 * rand::random::<f64>())).await;
            }
            let offer = self.offers.lock().get(random.random_range(0..ON_OFFER)).cloned();
            let (name, units) =
                (format!("n{}", self.serial.fetch_add(1, Relaxed)), random.random_range(1..4));
            let regular = format!("regular-{}", random.random_range(0..REGULARS));
            let (trade, funds) = (random.random_range(0..100), random.random_range(5..40));
            // Buyers get a little money first, and a few then have too little.
            match (&offer, trade) {
                (Some(id), 2..30) => self.change_balance("Credit", &regular, id, funds / 2).await,
                (Some(id), 30..38 | 70..) => self.change_balance("Credit", &name, id, funds).await,
                _ => {}
            }
            match (offer, trade) {
                (None, _) | (_, 0) => {
                    self.offer(new_id(&name, &mut random), &regular, random.random()).await;
                }
                (_, 1) => self.win_prizes(&new_id(&name, &mut random)).await,
                (_, 2) => self.replace_good(&name, &regular).await,
                (Some(id), 3..10) => self.reserve_and_grab(&id, &regular, units).await,
                (Some(id), 10..30) => self.reserve(&id, &regular, units).await,
                (Some(id), 30..38) => self.order(&id, &name, units).await,
                (Some(id), 38..46) => self.change_balance("Debit", &regular, &id, 20 * funds).await,
                (Some(id), 46..70) => self.grab(&id, &regular, random.random_ratio(1, 4)).await,
                (Some(id), 70..82) => {
                    self.change_balance("Credit", &name, &second_good(&id), funds / 2).await;
                    self.hold_cart(&id, &name, units, random.random_range(0..4)).await;
                }
                (Some(id), _) => self.hold(&id, &name, units, random.random_range(0..4)).await,
            }
        }
    }

    /// Credits or debits the currency of `offer`, if it has one.
    async fn change_balance(&self, method: &str, user: &str, offer: &str, amount: i64) {
        let Some(currency) = currency_of(offer) else { return };
        let (change, kind) = (
            self.call(method, json!([user, currency, amount])).await,
            if method == "Credit" { Credited } else { Debited },
        );
        self.note(change, kind, &currency, Some(user), None, amount);
    }

    async fn offer(&self, id: String, sender: &str, expires_soon: bool) {
        let second = second_good(&id);
        for (good, total) in [(&id, 100), (&second, 60)] {
            let (currency, price) = price_of(good).unzip();
            let stock = self
                .call("SetStock", json!([good, total, { "price": price, "currency": currency }]))
                .await;
            self.note(stock, StockSet, good, None, None, total);
        }
        let added = self.call("AddStock", json!([second, 40])).await;
        self.note(added, StockSet, &second, None, None, 100);
        self.change_balance("Credit", sender, &id, 5_000).await;
        let life = expires_soon.then_some(HOLD_SECONDS);
        let envelope = match currency_of(&id) {
            Some(currency) => {
                self.call(
                    "SendEnvelope",
                    json!([id, sender, currency, 5_000, 30, { "ttl_seconds": life }]),
                )
                .await
            }
            None => {
                self.call("CreateEnvelope", json!([id, 5_000, 30, { "sender_id": sender }])).await
            }
        };
        self.note(envelope, EnvelopeCreated, &id, Some(sender), None, 5_000);
        let mut offers = self.offers.lock();
        offers.push_front(id);
        offers.truncate(ON_OFFER);
    }

    /// Sells a good up to a user's limit, deletes it, and sells a new one with its id to the same user.
    async fn replace_good(&self, id: &str, user: &str) {
        let rules = json!({ "per_user_limit": 3, "limit_period": "monthly" });
        for units in [3, 2] {
            let stock = self.call("SetStock", json!([id, 9, rules])).await;
            self.note(stock, StockSet, id, None, None, 9);
            // A sale of 0 is noted too, so that the check finds it missing.
            let sale = self.call("Reserve", json!([id, units, { "user_id": user }])).await;
            self.note(sale, Reserved, id, Some(user), None, units);
            if units == 3 {
                self.note(
                    self.call("DeleteStock", json!([id])).await,
                    StockDeleted,
                    id,
                    None,
                    None,
                    3,
                );
            }
        }
    }

    /// Boards are not in the ledger, so a rollback can take this one away at any step.
    async fn win_prizes(&self, board: &str) {
        let options =
            json!({ "rewards": [{ "to_rank": 9, "amount": 70 }], "currency": currency_of(board) });
        self.call("CreateBoard", json!([board, options])).await;
        for member in ["one", "two"] {
            self.call("SubmitScore", json!([board, member, 1])).await;
        }
        self.call("FinalizeBoard", json!([board])).await;
        for member in ["one", "two", "one"] {
            let claim = self.call("ClaimReward", json!([board, member])).await;
            let claim = claim.filter(|(_, claim)| claim["first"] == true);
            self.note(claim, RewardClaimed, board, Some(member), None, 70);
        }
    }

    async fn reserve(&self, id: &str, user: &str, units: i64) {
        let sale = self.call("Reserve", json!([id, units, { "user_id": user }])).await;
        self.note(sale.filter(|(_, sold)| *sold != 0), Reserved, id, Some(user), None, units);
    }

    /// The envelope runs out before the good does, and the sale must then be undone.
    async fn reserve_and_grab(&self, id: &str, user: &str, units: i64) {
        let calls = json!([
            { "func_name": "Reserve", "params": [id, units, { "user_id": user }] },
            { "func_name": "Grab", "params": [user, id] },
        ]);
        let both = self.call("Atomic", json!([calls])).await;
        let share = both.as_ref().map(|(_, values)| values[1].as_i64().unwrap());
        self.implied.lock().extend(
            share.map(|share| (Grabbed.as_str(), id.into(), Some(user.into()), None, share)),
        );
        self.note(both, Reserved, id, Some(user), None, units);
    }

    /// Buys, and returns one unit.
    async fn order(&self, id: &str, name: &str, units: i64) {
        let sale =
            self.call("Reserve", json!([id, units, { "user_id": name, "order_id": name }])).await;
        self.note(sale.filter(|(_, sold)| *sold != 0), Reserved, id, Some(name), Some(name), units);
        let refund = self.call("RefundHold", json!([id, name, { "quantity": 1 }])).await;
        self.note(refund, HoldRefunded, id, Some(name), Some(name), 1);
    }

    async fn hold_cart(&self, id: &str, name: &str, units: i64, ending: usize) {
        let (cart, goods) = (format!("{id}-{name}"), [id.to_owned(), second_good(id)]);
        let items = goods.map(|good| json!({ "good_id": good, "quantity": units }));
        let steps = [
            (
                "HoldCart",
                json!([cart, items, { "user_id": name, "ttl_seconds": HOLD_SECONDS - 1 }]),
                "held",
                HoldCreated,
            ),
            ("ExtendCart", json!([cart, HOLD_SECONDS]), "held", HoldExtended),
            ("CancelCart", json!([cart]), "cancelled", HoldCancelled),
            ("ConfirmCart", json!([cart]), "confirmed", HoldConfirmed),
        ];
        for &step in [&[0, 1][..], &[0, 2], &[0, 3], &[0, 1, 3]][ending] {
            let (method, params, state, kind) = steps[step].clone();
            let step = self.call(method, params).await;
            let step =
                step.filter(|(_, cart)| cart["state"] == state && cart["expires_at"].is_string());
            if step.is_none() {
                return;
            }
            self.note(step, kind, id, Some(name), Some(&cart), units);
            let second =
                (kind.as_str(), second_good(id), Some(name.into()), Some(cart.clone()), units);
            self.implied.lock().push(second);
        }
    }

    async fn grab(&self, id: &str, user: &str, tries_again: bool) {
        for _ in 0..=u8::from(tries_again) {
            let grab = self.call("Grab", json!([user, id])).await;
            let share = grab.as_ref().map_or(0, |(_, share)| share.as_i64().unwrap());
            self.note(grab.filter(|_| share > 0), Grabbed, id, Some(user), None, share);
        }
    }

    async fn hold(&self, id: &str, name: &str, units: i64, ending: usize) {
        let (confirm, cancel) = (
            ("ConfirmHold", "confirmed", HoldConfirmed),
            ("CancelHold", "cancelled", HoldCancelled),
        );
        let endings =
            [&[][..], &[cancel], &[confirm], &[confirm, ("RefundHold", "refunded", HoldRefunded)]];
        let mut params = json!([id, name, units, { "user_id": name, "ttl_seconds": HOLD_SECONDS }]);
        for &(method, state, kind) in [("Hold", "held", HoldCreated)].iter().chain(endings[ending])
        {
            let step = self.call(method, std::mem::replace(&mut params, json!([id, name]))).await;
            let step = step.filter(|(_, hold)| hold["state"] == state && hold["quantity"] == units);
            if step.is_none() {
                return;
            }
            self.note(step, kind, id, Some(name), Some(name), units);
        }
    }

    /// `None` if it is refused, as the refund of an order that was sold out is.
    async fn call(&self, method: &str, params: Value) -> Option<(Request, Value)> {
        let id = request_id(self.serial.fetch_add(1, Relaxed));
        let request = request(method, &params).with_request_id(id).with_request_ttl(7_200);
        match self.client.call(request.clone()).await {
            Err(Error::Refused(_)) => None,
            reply => Some((request, reply.unwrap().parse().unwrap())),
        }
    }

    fn note(
        &self,
        call: Option<(Request, Value)>,
        kind: EventKind,
        target: &str,
        user: Option<&str>,
        hold: Option<&str>,
        amount: i64,
    ) {
        let movement = (
            kind.as_str(),
            target.to_owned(),
            user.map(str::to_owned),
            hold.map(str::to_owned),
            amount,
        );
        self.log.lock().extend(call.map(|(request, reply)| Acknowledged {
            request,
            reply,
            movement,
        }));
    }
}
