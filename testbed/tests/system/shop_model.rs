//! Random calls on holds, orders and carts that share a few ids, against a plain model.

use std::collections::{BTreeMap, BTreeSet};
use std::thread::sleep;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use ranknode_testbed::{Engine, Redis, Sql, Wire};
use serde_json::{Value, json};

use crate::healing::{money_keys, wait_until_healed};
use crate::limit_periods::turn_period;
use crate::{fields, job, node_with, request};

const GOODS: [&str; 3] = ["a", "b", "c"];
const USERS: [&str; 2] = ["ann", "bob"];
const LIMIT: i64 = 25;

type Id = usize;
type Word = &'static str;
type Items = Vec<(Word, i64)>;

/// The fields of the reply that the model knows, or the error code.
type Outcome = Result<Value, u8>;

#[derive(Clone)]
struct Hold {
    origin: Word,
    user: Option<Word>,
    quantity: i64,
    refunded: i64,
    state: Word,
    is_of_deleted_good: bool,
    /// Whether the period of its good's limit has turned since it was made.
    is_past: bool,
}

impl Hold {
    fn new(origin: Word, user: Option<Word>, quantity: i64, state: Word) -> Self {
        Self {
            origin,
            user,
            quantity,
            refunded: 0,
            state,
            is_of_deleted_good: false,
            is_past: false,
        }
    }
}

#[derive(Default)]
struct Model {
    totals: BTreeMap<Word, i64>,
    holds: BTreeMap<(Word, Id), Hold>,
    /// The holds of deleted goods whose ids new goods have taken.
    replaced: BTreeMap<(Word, Id), Hold>,
    /// By id: the user, the items, and the state but for refunds.
    carts: BTreeMap<Id, (Option<Word>, Items, Word)>,
    /// The ids of the cancels that overtook their holds and carts, which the ledger never hears of.
    overtaken: BTreeSet<Id>,
}

impl Model {
    fn units(&self, good: Word, user: Option<Word>, state: Word) -> i64 {
        let holds = self.holds.iter().filter(|((of, _), hold)| *of == good && hold.state == state);
        let holds = holds.filter(|(_, hold)| !hold.is_of_deleted_good);
        let holds = holds.filter(|(_, hold)| user.is_none() || hold.user == user && !hold.is_past);
        holds.map(|(_, hold)| hold.quantity - hold.refunded).sum()
    }

    fn taken(&self, good: Word, user: Option<Word>) -> i64 {
        self.units(good, user, "held") + self.units(good, user, "confirmed")
    }

    fn stock(&self, good: Word) -> Value {
        let Some(total) = self.totals.get(good) else { return Value::Null };
        json!({ "total": total, "released": self.units(good, None, "confirmed"), "held": self.units(good, None, "held") })
    }

    fn refusal(&self, good: Word, user: Word, quantity: i64) -> Option<Word> {
        let Some(&total) = self.totals.get(good) else { return Some("unknown_good") };
        let is_over_limit = self.taken(good, Some(user)) + quantity > LIMIT;
        let is_short = self.taken(good, None) + quantity > total;
        is_over_limit.then_some("user_limit").or(is_short.then_some("sold_out"))
    }

    fn get_hold(&self, good: Word, id: Id) -> Value {
        self.holds.get(&(good, id)).map_or(Value::Null, |hold| {
            json!({ "state": hold.state, "user_id": hold.user, "quantity": hold.quantity, "refunded": hold.refunded })
        })
    }

    fn get_cart(&self, id: Id) -> Value {
        self.carts.get(&id).map_or(Value::Null, |(user, items, state)| {
            let is_refunded = |&(good, _): &(Word, i64)| {
                let hold =
                    self.holds.get(&(good, id)).unwrap_or_else(|| &self.replaced[&(good, id)]);
                (hold.origin, hold.state) == ("cart", "refunded")
            };
            let state = if *state == "confirmed" && items.iter().all(is_refunded) {
                "refunded"
            } else {
                state
            };
            json!({ "state": state, "user_id": user, "items": json_of(items) })
        })
    }

    fn add_stock(&mut self, good: Word, units: i64) -> Outcome {
        if self.totals.get(good).ok_or(4)? + units < self.taken(good, None) {
            return Err(5);
        }
        *self.totals.get_mut(good).unwrap() += units;
        Ok(self.stock(good))
    }

    /// Makes the good if there is none, and otherwise leaves it as it is. Only `c` has a limit that turns.
    fn ensure_good(&mut self, good: Word) -> (Word, Value, Outcome) {
        let total = *self.totals.entry(good).or_insert(40);
        self.replaced.extend(
            self.holds.extract_if(.., |(of, _), hold| *of == good && hold.is_of_deleted_good),
        );
        let options =
            json!({ "per_user_limit": LIMIT, "limit_period": (good == "c").then_some("monthly") });
        ("SetStock", json!([good, total, options]), Ok(self.stock(good)))
    }

    fn delete_good(&mut self, good: Word) -> Outcome {
        if self.units(good, None, "held") > 0 {
            return Err(5);
        }
        let was_there = self.totals.remove(good).is_some();
        for (_, hold) in self.holds.iter_mut().filter(|((of, _), _)| *of == good) {
            hold.is_of_deleted_good |= was_there;
        }
        Ok(was_there.into())
    }

    /// Cancels what is held of a good, and deletes it.
    fn retire(&mut self, wire: &mut Wire, good: Word) {
        for ((_, id), hold) in self
            .holds
            .clone()
            .into_iter()
            .filter(|((of, _), hold)| *of == good && hold.state == "held")
        {
            match hold.origin {
                "cart" => check(wire, "CancelCart", json!([id]), self.move_cart(id, "cancelled")),
                _ => check(
                    wire,
                    "CancelHold",
                    json!([good, id]),
                    self.move_hold(good, id, "cancelled"),
                ),
            }
        }
        check(wire, "DeleteStock", json!([good]), self.delete_good(good));
    }

    fn turn_limit(&mut self, wire: &mut Wire, redis: &Redis, id: Id) {
        turn_period(redis, "c");
        self.holds
            .iter_mut()
            .filter(|((of, _), _)| *of == "c")
            .for_each(|(_, hold)| hold.is_past = true);
        check(wire, "AddStock", json!(["c", 1]), self.add_stock("c", 1));
        let params = json!(["c", 1, { "user_id": "cy", "order_id": id }]);
        check(wire, "Reserve", params, self.make("order", "c", id, "cy", 1));
    }

    /// The error of a call that needs a hold, where there is none.
    fn missing(&self, good: Word, id: Id) -> u8 {
        if self.replaced.contains_key(&(good, id)) { 5 } else { 4 }
    }

    /// `Hold`, or `Reserve` with an order's id.
    fn make(&mut self, origin: Word, good: Word, id: Id, user: Word, quantity: i64) -> Outcome {
        let state = if origin == "order" { "confirmed" } else { "held" };
        let new = Hold::new(origin, Some(user), quantity, state);
        match (self.refusal(good, user, quantity), self.holds.get_mut(&(good, id))) {
            (Some(_), None) if origin == "order" => return Ok(json!(0)),
            (Some(reason), None) => return Ok(json!({ "state": "refused", "reason": reason })),
            (None, None) => drop(self.holds.insert((good, id), new)),
            (_, Some(hold)) if hold.origin != origin => return Err(5),
            (_, Some(hold)) if hold.quantity == 0 => {
                (hold.user, hold.quantity) = (new.user, quantity);
            }
            (_, Some(hold)) if (hold.user, hold.quantity) != (new.user, quantity) => return Err(5),
            (_, Some(_)) => {}
        }
        let is_refunded = self.holds[&(good, id)].state == "refunded";
        Ok(if origin == "order" {
            json!(if is_refunded { 0 } else { quantity })
        } else {
            self.get_hold(good, id)
        })
    }

    /// Confirms, cancels, or with the state `held` extends.
    fn move_hold(&mut self, good: Word, id: Id, state: Word) -> Outcome {
        match self.holds.get_mut(&(good, id)) {
            None if state == "cancelled" => {
                self.overtaken.insert(id);
                self.holds.insert((good, id), Hold::new("hold", None, 0, state));
            }
            None => return Err(self.missing(good, id)),
            Some(hold) if hold.origin == "cart" => return Err(5),
            Some(hold) if hold.state == "held" => hold.state = state,
            Some(_) => {}
        }
        Ok(self.get_hold(good, id))
    }

    fn refund(&mut self, good: Word, id: Id, quantity: Option<i64>, restock: bool) -> Outcome {
        let missing = self.missing(good, id);
        let hold = self.holds.get_mut(&(good, id)).ok_or(missing)?;
        if ["confirmed", "refunded"].contains(&hold.state) {
            let refunded = quantity.map_or(hold.quantity, |units| hold.refunded + units);
            if refunded > hold.quantity || hold.is_of_deleted_good && hold.state == "confirmed" {
                return Err(5);
            } else if !restock {
                self.totals.entry(good).and_modify(|total| *total -= refunded - hold.refunded);
            }
            hold.refunded = refunded;
            hold.state = if refunded == hold.quantity { "refunded" } else { "confirmed" };
        }
        Ok(self.get_hold(good, id))
    }

    fn hold_cart(&mut self, id: Id, user: Word, items: Items) -> Outcome {
        let state = match self.carts.get(&id) {
            None => "held",
            Some((_, stored, _)) if stored.is_empty() => "cancelled",
            Some((buyer, stored, _)) => {
                let is_same = *buyer == Some(user)
                    && BTreeSet::from_iter(stored) == BTreeSet::from_iter(&items);
                return if is_same { Ok(self.get_cart(id)) } else { Err(5) };
            }
        };
        if items.iter().any(|&(good, _)| self.holds.contains_key(&(good, id))) {
            return Err(5);
        }
        for &(good, quantity) in items.iter().filter(|_| state == "held") {
            if let Some(reason) = self.refusal(good, user, quantity) {
                return Ok(
                    json!({ "state": "refused", "reason": reason, "refused_good_id": good }),
                );
            }
        }
        for &(good, quantity) in &items {
            self.holds.insert((good, id), Hold::new("cart", Some(user), quantity, state));
        }
        self.carts.insert(id, (Some(user), items, state));
        Ok(self.get_cart(id))
    }

    fn move_cart(&mut self, id: Id, to: Word) -> Outcome {
        if to == "cancelled" && !self.carts.contains_key(&id) {
            self.overtaken.insert(id);
            self.carts.insert(id, (None, Vec::new(), to));
        }
        let (_, items, state) = self.carts.get_mut(&id).ok_or(4)?;
        if *state == "held" {
            *state = to;
            items.iter().for_each(|&(good, _)| self.holds.get_mut(&(good, id)).unwrap().state = to);
        }
        Ok(self.get_cart(id))
    }

    /// Makes a random call on the model. Returns its method, its parameters and its outcome.
    fn step(&mut self, id: Id, random: &mut StdRng) -> (Word, Value, Outcome) {
        // Most calls on an id agree on its user and quantity, as repeats do.
        let user = USERS[(id + usize::from(random.random_ratio(1, 8))) % 2];
        let quantity = (id as i64 + i64::from(random.random_ratio(1, 8))) % 3 + 1;
        let (good, options) = (*GOODS.choose(random).unwrap(), json!({ "user_id": user }));
        match random.random_range(0..23) {
            0 => {
                let units = random.random_range(-4..9);
                ("AddStock", json!([good, units]), self.add_stock(good, units))
            }
            1..3 => (
                "Hold",
                json!([good, id, quantity, options]),
                self.make("hold", good, id, user, quantity),
            ),
            3 => {
                let params = json!([good, quantity, { "user_id": user, "order_id": id }]);
                ("Reserve", params, self.make("order", good, id, user, quantity))
            }
            4..6 => ("ConfirmHold", json!([good, id]), self.move_hold(good, id, "confirmed")),
            6 => ("CancelHold", json!([good, id]), self.move_hold(good, id, "cancelled")),
            7 => ("ExtendHold", json!([good, id, 1_000]), self.move_hold(good, id, "held")),
            8..13 => {
                let units = random.random::<bool>().then(|| random.random_range(1..3));
                let restock = random.random_ratio(4, 5);
                let params = json!([good, id, { "quantity": units, "restock": restock }]);
                ("RefundHold", params, self.refund(good, id, units, restock))
            }
            13..17 => {
                let items: Items =
                    GOODS.sample(random, 1 + id % 3).map(|&good| (good, quantity)).collect();
                ("HoldCart", json!([id, json_of(&items), options]), self.hold_cart(id, user, items))
            }
            17..20 => ("ConfirmCart", json!([id]), self.move_cart(id, "confirmed")),
            20 => ("CancelCart", json!([id]), self.move_cart(id, "cancelled")),
            21 if random.random() => self.ensure_good(good),
            21 => ("DeleteStock", json!([good]), self.delete_good(good)),
            _ => ("ExtendCart", json!([id, 1_000]), self.move_cart(id, "held")),
        }
    }

    /// Makes a hold and two carts with a life of a second, extends one cart, and lets the others expire.
    fn let_some_expire(&mut self, wire: &mut Wire, [hold, cart, extended]: [Id; 3]) {
        let (items, options) =
            (vec![("a", 1), ("b", 1)], json!({ "user_id": "cy", "ttl_seconds": 1 }));
        for good in ["a", "b"] {
            check(wire, "AddStock", json!([good, 3]), self.add_stock(good, 3));
        }
        wire.pipeline([
            ("Hold", json!(["a", hold, 1, options])),
            ("HoldCart", json!([cart, json_of(&items), options])),
            ("HoldCart", json!([extended, json_of(&items), options])),
            ("ExtendCart", json!([extended, 900])),
        ]);
        sleep(Duration::from_millis(1_050));
        self.make("hold", "a", hold, "cy", 1).and(self.move_hold("a", hold, "expired")).unwrap();
        self.hold_cart(cart, "cy", items.clone()).and(self.move_cart(cart, "expired")).unwrap();
        self.hold_cart(extended, "cy", items).unwrap();
    }

    fn compare(&self, wire: &mut Wire, ids: impl Iterator<Item = Id>) {
        for id in ids {
            check(wire, "GetCart", json!([id]), Ok(self.get_cart(id)));
            for good in GOODS {
                check(wire, "GetHold", json!([good, id]), Ok(self.get_hold(good, id)));
            }
        }
        for good in GOODS {
            check(wire, "GetStock", json!([good]), Ok(self.stock(good)));
        }
    }
}

fn json_of(items: &Items) -> Value {
    items.iter().map(|(good, quantity)| json!({ "good_id": good, "quantity": quantity })).collect()
}

#[track_caller]
fn check(wire: &mut Wire, method: &str, params: Value, expected: Outcome) {
    let call = request(method, params);
    let reply = wire.exchange(&call);
    let value = &reply["data"][0];
    let is_right = match &expected {
        Err(code) => reply["errorcode"] == *code,
        Ok(Value::Object(known)) => {
            known.iter().all(|(name, field)| fields(value, name)[0] == *field)
        }
        Ok(known) => reply["errorcode"] == 0 && value == known,
    };
    assert!(is_right, "{call} got {reply}, but the model has {expected:?}");
}

#[test]
fn holds_orders_and_carts_live_as_the_model_does_and_are_healed_to_the_same() {
    const ROUNDS: usize = 4;
    const IDS_PER_ROUND: usize = 40;

    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let (mut wire, mut model, random) =
        (node.wire(), Model::default(), &mut StdRng::seed_from_u64(14));
    for good in GOODS {
        model.totals.insert(good, 10);
    }
    let (mut snapshots, mut seen) = (vec![None], BTreeSet::new());
    for first in (0..ROUNDS).map(|round| round * IDS_PER_ROUND) {
        for (method, params, outcome) in GOODS.map(|good| model.ensure_good(good)) {
            check(&mut wire, method, params, outcome);
        }
        model.let_some_expire(&mut wire, [first, first + 1, first + 2]);
        model.turn_limit(&mut wire, &redis, first + 3);
        for step in 0..900 {
            if step == 500 && first > 0 {
                model.retire(&mut wire, GOODS[first / IDS_PER_ROUND - 1]);
            }
            let (method, params, outcome) = model
                .step(random.random_range(first.saturating_sub(9)..first + IDS_PER_ROUND), random);
            let words = outcome.iter().flat_map(|value| [&value["state"], &value["reason"]]);
            seen.extend(words.filter_map(|word| Some(format!("{method} {}", word.as_str()?))));
            check(&mut wire, method, params, outcome);
        }
        model.compare(&mut wire, 0..first + IDS_PER_ROUND);
        snapshots.push(Some(redis.snapshot()));
    }
    for case in [
        "HoldCart sold_out",
        "HoldCart user_limit",
        "HoldCart cancelled",
        "Hold unknown_good",
        "ConfirmCart expired",
        "ConfirmCart refunded",
    ] {
        assert!(seen.contains(case), "the calls never met this: {case}");
    }

    node.wait_until_drained();
    let recorded_keys = |redis: &Redis| {
        let mut keys = money_keys(redis);
        keys.retain(|key, _| !model.overtaken.iter().any(|id| key.ends_with(&format!(":{id}"))));
        BTreeSet::from_iter(keys)
    };
    let keys = recorded_keys(&redis);
    for snapshot in &snapshots[..3] {
        job("audit", &redis, &sql).succeeded();
        redis.restore(snapshot.as_deref());
        wait_until_healed(&mut wire);
        let healed = recorded_keys(&redis);
        assert!(healed == keys, "{:?}", Vec::from_iter(healed.symmetric_difference(&keys)));
    }
}
