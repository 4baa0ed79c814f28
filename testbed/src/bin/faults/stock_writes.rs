//! The writes of the mix that move stock.

use rand::RngExt;
use rand::seq::index;
use ranknode_client::types::EventKind::{self, *};
use ranknode_client::types::HoldState::{self, Cancelled, Confirmed, Expired, Refunded};
use serde_json::{Value, json};

use crate::caller::{GOODS, SHOP_GOODS, good_id, shop_tag};
use crate::writes::Caller;

/// A hold, an order or a cart.
struct Purchase {
    id: String,
    user: String,
    /// Each good, with its units.
    items: Vec<(String, i64)>,
}

impl Caller {
    /// Each caller raises the total of one good, so goods keep selling out.
    pub async fn restock(&mut self) -> Option<()> {
        let (good, units) = (good_id(self.index), self.random.random_range(1..30));
        let total = self.shared.history.lock().goods[&good].0 + units;
        let (method, amount) =
            if self.random.random() { ("SetStock", total) } else { ("AddStock", units) };
        self.shared.write(method, json!([good, amount])).await?;
        let mut history = self.shared.history.lock();
        history.expect_event(StockSet, &good, None, None, total);
        history.goods.get_mut(&good)?.0 = total;
        Some(())
    }

    /// Sells a good of its own up to a limit, refunds some with no restock, and deletes it. A second good with the
    /// same id must sell to that user again.
    pub async fn retire_good(&mut self) -> Option<()> {
        let (good, user) = (self.unique_name(), self.any_user());
        let rules = json!({ "per_user_limit": 3, "limit_period": "monthly" });
        let order = json!({ "user_id": user, "order_id": "o" });
        let steps = [
            ("SetStock", json!([good, 5, rules]), vec![(StockSet, 5)], json!(5)),
            ("Reserve", json!([good, 3, order]), vec![(Reserved, 3)], json!(5)),
            (
                "RefundHold",
                json!([good, "o", { "quantity": 1, "restock": false }]),
                vec![(HoldRefunded, 1), (StockSet, 4)],
                json!(4),
            ),
            ("DeleteStock", json!([good]), vec![(StockDeleted, 2)], Value::Null),
        ];
        for (method, params, events, total) in
            steps.into_iter().cycle().take(self.random.random_range(4..=8))
        {
            let reply = self.shared.write(method, params).await?;
            let mut history = self.shared.history.lock();
            history.problems.extend(
                (reply == 0 || reply == false)
                    .then(|| format!("{method} of {good} changed nothing")),
            );
            history.expect_read("GetStock", json!([good]), "/total", total);
            for (kind, amount) in events {
                let is_of_order = matches!(kind, Reserved | HoldRefunded);
                history.expect_event(
                    kind,
                    &good,
                    is_of_order.then_some(&user),
                    is_of_order.then_some("o"),
                    amount,
                );
            }
        }
        Some(())
    }

    fn any_purchase(&mut self, goods: usize) -> Purchase {
        let first = self.random.random_range(0..GOODS / SHOP_GOODS) * SHOP_GOODS;
        let goods = index::sample(&mut self.random, SHOP_GOODS, goods).into_iter();
        let items =
            goods.map(|good| (good_id(first + good), self.random.random_range(1..5))).collect();
        Purchase { id: shop_tag(first) + &self.unique_name(), user: self.any_user(), items }
    }

    pub async fn reserve(&mut self) -> Option<()> {
        let Purchase { user, mut items, .. } = self.any_purchase(1);
        let (good, quantity) = items.remove(0);
        if self.shared.write("Reserve", json!([good, quantity, { "user_id": user }])).await? != 0 {
            let mut history = self.shared.history.lock();
            history.expect_event(Reserved, &good, Some(&user), None, quantity);
            history.goods.get_mut(&good)?.1 += quantity;
        }
        Some(())
    }

    pub async fn order(&mut self) -> Option<()> {
        let order = self.any_purchase(1);
        let ((good, quantity), options) =
            (&order.items[0], json!({ "user_id": order.user, "order_id": order.id }));
        self.shared
            .write("Reserve", json!([good, quantity, options]))
            .await
            .filter(|sold| *sold != 0)?;
        self.note(&order, Reserved, Confirmed);
        self.refund_some(&order).await
    }

    pub async fn hold(&mut self) -> Option<()> {
        let hold = self.any_purchase(1);
        let (good, quantity) = &hold.items[0];
        self.hold_and_finish(&hold, "Hold", json!([good, hold.id]), json!(quantity)).await
    }

    pub async fn hold_cart(&mut self) -> Option<()> {
        let size = self.random.random_range(2..=SHOP_GOODS);
        let cart = self.any_purchase(size);
        let items = cart
            .items
            .iter()
            .map(|(good, quantity)| json!({ "good_id": good, "quantity": quantity }));
        self.hold_and_finish(&cart, "Cart", json!([cart.id]), items.collect()).await
    }

    /// `noun` ends the names of the methods, and `ids` are the parameters that they all start with.
    async fn hold_and_finish(
        &mut self,
        purchase: &Purchase,
        noun: &str,
        ids: Value,
        wanted: Value,
    ) -> Option<()> {
        let with = |more: &[Value]| Value::from([ids.as_array().unwrap(), more].concat());
        let (method, options) = (
            if noun == "Cart" { "HoldCart" } else { "Hold" },
            json!({ "user_id": purchase.user, "ttl_seconds": 2 }),
        );
        self.shared
            .write(method, with(&[wanted, options]))
            .await
            .filter(|made| made["state"] != "refused")?;
        self.note(purchase, HoldCreated, HoldState::Held);
        if self.random.random_ratio(1, 4) {
            let extended = self.shared.write(&format!("Extend{noun}"), with(&[json!(3)])).await;
            if extended.is_some_and(|extended| extended["state"] == "held") {
                self.note(purchase, HoldExtended, HoldState::Held);
            }
        }
        let (verb, event, state) = match self.random.random_range(0..4) {
            0 => (None, HoldExpired, Expired),
            1 => (Some("Cancel"), HoldCancelled, Cancelled),
            _ => (Some("Confirm"), HoldConfirmed, Confirmed),
        };
        let reply = match verb {
            Some(verb) => self.shared.write(&format!("{verb}{noun}"), ids).await,
            None => None,
        };
        if reply.is_none_or(|reply| reply["state"] != state.as_str()) {
            self.note(purchase, HoldExpired, Expired);
            return None;
        }
        self.note(purchase, event, state);
        if state == Confirmed { self.refund_some(purchase).await } else { None }
    }

    /// Refunds the first item in up to two parts.
    async fn refund_some(&mut self, Purchase { id, user, items }: &Purchase) -> Option<()> {
        let (good, mut left) = items[0].clone();
        for _ in 0..self.random.random_range(0..3) {
            let quantity = self.random.random::<bool>().then(|| self.random.random_range(1..=left));
            self.shared.write("RefundHold", json!([good, id, { "quantity": quantity }])).await?;
            let (units, mut history) = (quantity.unwrap_or(left), self.shared.history.lock());
            history.expect_event(HoldRefunded, &good, Some(user), Some(id), units);
            history.goods.get_mut(&good)?.1 -= units;
            left -= units;
            if left == 0 {
                history.holds.insert((good, id.clone()), Refunded);
                break;
            }
        }
        Some(())
    }

    /// Notes that each item has had this event, and is in this state.
    fn note(&self, Purchase { id, user, items }: &Purchase, event: EventKind, state: HoldState) {
        let mut history = self.shared.history.lock();
        for (good, quantity) in items {
            history.expect_event(event, good, Some(user), Some(id), *quantity);
            history.holds.insert((good.clone(), id.clone()), state);
            history.goods.get_mut(good).unwrap().1 +=
                if state == Confirmed { *quantity } else { 0 };
        }
    }
}
