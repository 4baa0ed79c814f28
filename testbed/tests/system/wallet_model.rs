//! Random payments, checked against a model of balances, purchases and envelopes.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use ranknode_testbed::Wire;
use serde_json::{Value, json};

use crate::healing::wait_until_healed;
use crate::job;
use crate::wallets::with_ledger;

const USERS: [&str; 3] = ["ann", "bob", "cy"];
const CURRENCIES: [&str; 2] = ["coins", "gems"];
const GOODS: [&str; 3] = ["a", "b", "c"];

/// A price, and its currency.
type Price = (i64, &'static str);

struct Item {
    good: &'static str,
    price: Option<Price>,
    /// The units that are not yet given back.
    units: i64,
}

struct Cart {
    user: &'static str,
    is_held: bool,
    items: Vec<Item>,
}

#[derive(Default)]
struct Model {
    balances: BTreeMap<(&'static str, &'static str), i64>,
    prices: BTreeMap<&'static str, Price>,
    carts: BTreeMap<usize, Cart>,
    /// By id: the sender, the currency, and what is left.
    envelopes: BTreeMap<usize, (&'static str, &'static str, i64)>,
    refusals: usize,
}

impl Model {
    fn add(&mut self, user: &'static str, currency: &'static str, amount: i64) {
        *self.balances.entry((user, currency)).or_default() += amount;
    }

    /// Takes all of these costs or none, and returns which.
    fn pay(&mut self, user: &'static str, costs: &[Price]) -> bool {
        let before = self.balances.clone();
        costs.iter().for_each(|&(amount, currency)| self.add(user, currency, -amount));
        let is_paid = self.balances.values().all(|&balance| balance >= 0);
        if !is_paid {
            (self.balances, self.refusals) = (before, self.refusals + 1);
        }
        is_paid
    }

    fn give_back(&mut self, user: &'static str, price: Option<Price>, units: i64) {
        price.into_iter().for_each(|(price, currency)| self.add(user, currency, price * units));
    }

    fn step(&mut self, wire: &mut Wire, random: &mut StdRng, id: usize) {
        let (user, currency, good) = (
            *USERS.choose(random).unwrap(),
            *CURRENCIES.choose(random).unwrap(),
            *GOODS.choose(random).unwrap(),
        );
        let (amount, units) = (random.random_range(3..60), random.random_range(1..4));
        let cost = |item: &Item| item.price.map(|(price, currency)| (price * item.units, currency));
        let item = |good| Item { good, price: self.prices.get(good).copied(), units };
        match random.random_range(0..10) {
            0 => {
                wire.ok("Credit", json!([user, currency, amount]));
                self.add(user, currency, amount);
            }
            1 => {
                let reply = wire.call("Debit", json!([user, currency, amount]));
                assert_eq!(
                    reply["errorcode"],
                    if self.pay(user, &[(amount, currency)]) { 0 } else { 5 }
                );
            }
            2 if units == 1 => {
                wire.ok("SetStock", json!([good, 1_000_000, { "price": null }]));
                self.prices.remove(good);
            }
            2 => {
                wire.ok(
                    "SetStock",
                    json!([good, 1_000_000, { "price": amount / 3, "currency": currency }]),
                );
                self.prices.insert(good, (amount / 3, currency));
            }
            3 => {
                let (sold, costs) = (
                    wire.ok("Reserve", json!([good, units, { "user_id": user }])),
                    cost(&item(good)),
                );
                assert_eq!(sold, if self.pay(user, costs.as_slice()) { units } else { 0 });
            }
            4 => {
                let items: Vec<_> = GOODS
                    .into_iter()
                    .filter(|&other| other == good || random.random())
                    .map(item)
                    .collect();
                let wanted: Value = items
                    .iter()
                    .map(|item| json!({ "good_id": item.good, "quantity": units }))
                    .collect();
                let is_held = wire.ok("HoldCart", json!([id, wanted, { "user_id": user }]))["state"]
                    == "held";
                assert_eq!(is_held, self.pay(user, &Vec::from_iter(items.iter().filter_map(cost))));
                self.carts.extend(is_held.then_some((id, Cart { user, is_held, items })));
            }
            5 | 6 => self.go_on_with_a_cart(wire, random),
            7 => {
                let is_sent = wire.call("SendEnvelope", json!([id, user, currency, amount, 3]))["errorcode"]
                    == 0;
                assert_eq!(is_sent, self.pay(user, &[(amount, currency)]));
                self.envelopes.extend(is_sent.then_some((id, (user, currency, amount))));
            }
            _ => {
                let Some((id, (sender, currency, left))) = self.envelopes.pop_first() else {
                    return;
                };
                if units == 1 {
                    wire.ok("CloseEnvelope", json!([id]));
                    return self.add(sender, currency, left);
                }
                let share = wire.ok("Grab", json!([user, id])).as_i64().unwrap().max(0);
                self.add(user, currency, share);
                self.envelopes.insert(id, (sender, currency, left - share));
            }
        }
    }

    fn go_on_with_a_cart(&mut self, wire: &mut Wire, random: &mut StdRng) {
        let Some(&id) = self.carts.keys().choose(random) else { return };
        let mut cart = self.carts.remove(&id).unwrap();
        if cart.is_held && random.random() {
            wire.ok("CancelCart", json!([id]));
            return cart
                .items
                .iter()
                .for_each(|item| self.give_back(cart.user, item.price, item.units));
        } else if std::mem::take(&mut cart.is_held) {
            wire.ok("ConfirmCart", json!([id]));
        } else {
            wire.ok("RefundHold", json!([cart.items[0].good, id, { "quantity": 1 }]));
            self.give_back(cart.user, cart.items[0].price, 1);
            cart.items[0].units -= 1;
            cart.items.retain(|item| item.units > 0);
        }
        self.carts.extend((!cart.items.is_empty()).then_some((id, cart)));
    }
}

#[test]
fn balances_follow_the_model_through_new_prices_and_rollbacks() {
    let (mut redis, sql, _node, mut wire) = with_ledger();
    wire.pipeline(GOODS.map(|good| ("SetStock", json!([good, 1_000_000]))));
    let (mut model, mut random, mut snapshot) = (Model::default(), StdRng::seed_from_u64(27), None);
    for id in 0..1_200 {
        model.step(&mut wire, &mut random, id);
        if id % 300 == 299 {
            redis.restore(snapshot.as_deref());
            wait_until_healed(&mut wire);
        } else if id % 300 == 100 && id > 300 {
            snapshot = Some(redis.snapshot());
        }
        for (user, found) in USERS
            .into_iter()
            .zip(wire.pipeline(USERS.map(|user| ("GetBalances", json!([user, CURRENCIES])))))
        {
            for currency in CURRENCIES {
                assert_eq!(
                    found[currency],
                    model.balances.get(&(user, currency)).copied().unwrap_or(0),
                    "step {id}"
                );
            }
        }
    }
    assert!((50..450).contains(&model.refusals), "{}", model.refusals);
    job("audit", &redis, &sql).succeeded();
}
