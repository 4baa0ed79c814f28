//! The mix of writes. Each caller notes in the history what it was told.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use ranknode_client::types::EventKind;
use serde_json::{Value, json};

use crate::caller::{GIFT, GOODS, PLAYERS, Shared, good_id, shop_tag};
use crate::money::currency_of;

/// The number of callers that send no request ids. Each writes to a player of its own.
const PLAIN_CALLERS: usize = 6;

const OPEN_ENVELOPES: usize = 12;

pub struct Caller {
    pub shared: Arc<Shared>,
    pub index: usize,
    pub random: StdRng,
    /// A counter that makes the ids of this caller's envelopes, holds and members unique.
    serial: u64,
}

pub async fn make(shared: Arc<Shared>, index: usize, seed: u64) {
    if index < PLAIN_CALLERS {
        let address = &shared.node_addresses[index % shared.node_addresses.len()];
        return shared.add_exp_without_ids(address, PLAYERS + index as i64).await;
    }
    let mut caller = Caller { shared, index, random: StdRng::seed_from_u64(seed), serial: 0 };
    while !caller.shared.is_ending.load(Relaxed) {
        caller.serial += 1;
        // `None` is a write that was turned away, which ends its series.
        let _: Option<()> = match caller.random.random_range(0..100) {
            0..11 => caller.add_exp().await,
            11..19 => caller.change_balance().await,
            19..25 => caller.check_in().await,
            25..50 => caller.grab().await,
            50..52 => caller.send_envelope().await,
            52..64 => caller.reserve().await,
            64..68 => caller.order().await,
            68..74 => caller.hold().await,
            74..78 => caller.hold_cart().await,
            78..82 => caller.restock().await,
            82..92 => caller.add_score().await,
            92 => caller.retire_good().await,
            93 => caller.load().await,
            94 => caller.hold_tournament().await,
            95 => caller.ban_and_erase().await,
            96 => caller.set_player().await,
            97 => caller.moderate().await,
            98 => caller.use_own_board().await,
            _ => caller.finalize().await,
        };
    }
}

impl Caller {
    pub fn unique_name(&self) -> String {
        format!("{}-{}", self.index, self.serial)
    }

    pub fn any_user(&mut self) -> String {
        format!("user-{}", self.random.random_range(0..300))
    }

    /// A new id for an envelope or a board, which has a currency if its shop's goods have.
    pub fn unique_id(&mut self) -> String {
        shop_tag(self.random.random_range(0..GOODS)) + &self.unique_name()
    }

    /// Makes a write that must return `true`. It would not if it were applied twice.
    pub async fn change(&self, method: &str, params: Value) -> Option<()> {
        if self.shared.write(method, params.clone()).await? != true {
            self.shared.history.lock().problems.push(format!("{method} {params} changed nothing"));
        }
        Some(())
    }

    async fn add_exp(&mut self) -> Option<()> {
        let (player, points) =
            (self.random.random_range(0..PLAYERS), self.random.random_range(1..150));
        match self.random.random_range(0..500) {
            // The level stays what the check expects only if every step of the curve is 100.
            0 => drop(
                self.shared
                    .write("SetLevelCurve", json!([(points % 2 == 0).then(|| vec![100; 10_000])]))
                    .await,
            ),
            1..100 => return self.gain_exp(player, points).await,
            _ => {}
        }
        self.change("AddPlayerExp", json!([player, points])).await?;
        self.shared.history.lock().points.get_mut(&player)?.0 += points;
        Some(())
    }

    async fn gain_exp(&mut self, player: i64, points: i64) -> Option<()> {
        self.shared.write("GainExp", json!([player, points])).await?;
        self.shared.history.lock().points.get_mut(&player)?.0 += points;
        Some(())
    }

    /// Gives exp and then a gift, which is often sold out. The exp, and any units added, must then be undone.
    async fn check_in(&mut self) -> Option<()> {
        let (player, points, user) = (
            self.random.random_range(0..PLAYERS),
            self.random.random_range(1..150),
            self.any_user(),
        );
        let (added, units) = (self.random.random_range(1..20), self.random.random_range(1..100));
        let calls = json!([
            { "func_name": "GainExp", "params": [player, points] },
            { "func_name": "AddStock", "params": [GIFT, added] },
            { "func_name": "Reserve", "params": [GIFT, units, { "user_id": user }] },
        ]);
        let total = self.shared.write("Atomic", json!([calls])).await?[1]["total"].as_i64()?;
        let mut history = self.shared.history.lock();
        history.points.get_mut(&player)?.0 += points;
        history.expect_event(EventKind::StockSet, GIFT, None, None, total);
        history.expect_event(EventKind::Reserved, GIFT, Some(&user), None, units);
        let (total, sold) = history.goods.get_mut(GIFT)?;
        (*total, *sold) = (*total + added, *sold + units);
        Some(())
    }

    async fn set_player(&mut self) -> Option<()> {
        let (player, name) = (-1 - self.index as i64, self.unique_name());
        let expect = |name| {
            self.shared.history.lock().expect_read(
                "GetPlayer",
                json!([player]),
                "/player_name",
                name,
            );
        };
        self.shared.write("SetPlayer", json!([player, name])).await?;
        expect(json!(name));
        if self.random.random() {
            self.change("DeletePlayer", json!([player])).await?;
            expect(Value::Null);
        }
        Some(())
    }

    /// A load that was applied twice would find nobody new.
    async fn load(&mut self) -> Option<()> {
        let (name, player) =
            (self.unique_name(), -1_000_000 * (self.index as i64) - self.serial as i64);
        let loads = [
            ("LoadScores", json!(["sums", [{ "member": name, "score": 9 }]])),
            ("LoadPlayers", json!([[{ "player_id": player, "player_name": name, "lv": 1 }]])),
        ];
        let reads = [
            ("GetRanks", json!(["sums", [name]]), "/entries/0/score", json!(9)),
            ("GetPlayer", json!([player]), "/player_name", json!(name)),
        ];
        for ((method, params), (read, ids, pointer, value)) in loads.into_iter().zip(reads) {
            let new_count = self.shared.write(method, params).await?;
            let mut history = self.shared.history.lock();
            history
                .problems
                .extend((new_count != 1).then(|| format!("{method} of {name} gave {new_count}")));
            history.expect_read(read, ids, pointer, value);
        }
        Some(())
    }

    async fn change_balance(&mut self) -> Option<()> {
        let currency = std::iter::repeat_with(|| self.random.random_range(0..GOODS))
            .find_map(|good| currency_of(&good_id(good)))?;
        let (user, amount) = (self.any_user(), self.random.random_range(1..120));
        let is_credit = self.random.random_ratio(3, 4);
        self.move_money(is_credit, &user, &currency, amount).await
    }

    async fn move_money(
        &self,
        is_credit: bool,
        user: &str,
        currency: &str,
        amount: i64,
    ) -> Option<()> {
        let (method, kind) =
            if is_credit { ("Credit", EventKind::Credited) } else { ("Debit", EventKind::Debited) };
        self.shared.write(method, json!([user, currency, amount])).await?;
        self.shared.history.lock().expect_event(kind, currency, Some(user), None, amount);
        Some(())
    }

    async fn send_envelope(&mut self) -> Option<()> {
        let (id, count) = (self.unique_id(), self.random.random_range(1..40));
        let (amount, life) =
            (self.random.random_range(count..10_000), self.random.random_range(1..4));
        let most = self.random.random::<bool>().then_some(2 * amount / count);
        let mut options = json!({ "ttl_seconds": life, "max_share": most });
        if let Some(currency) = currency_of(&id) {
            // The sender has enough only after earlier credits and refunds.
            self.move_money(true, "sender", &currency, amount / 2 + 1).await?;
            self.shared
                .write("SendEnvelope", json!([id, "sender", currency, amount, count, options]))
                .await?;
        } else {
            options["sender_id"] = "sender".into();
            self.shared.write("CreateEnvelope", json!([id, amount, count, options])).await?;
        }
        let oldest = {
            let mut history = self.shared.history.lock();
            history.expect_event(EventKind::EnvelopeCreated, &id, Some("sender"), None, amount);
            history.envelopes.insert(id.clone(), (amount, Default::default()));
            history.newest_envelopes.push_front(id);
            history.newest_envelopes.truncate(OPEN_ENVELOPES);
            history.newest_envelopes.get(OPEN_ENVELOPES - 1)?.clone()
        };
        if self.random.random() {
            self.shared.write("CloseEnvelope", json!([oldest])).await?;
        }
        Some(())
    }

    async fn grab(&mut self) -> Option<()> {
        let (user, position) = (self.any_user(), self.random.random_range(0..OPEN_ENVELOPES));
        let id = self.shared.history.lock().newest_envelopes.get(position)?.clone();
        let share = self
            .shared
            .write("Grab", json!([user, id]))
            .await?
            .as_i64()
            .filter(|&share| share > 0)?;
        let mut history = self.shared.history.lock();
        history.expect_event(EventKind::Grabbed, &id, Some(&user), None, share);
        if history.envelopes.get_mut(&id)?.1.insert(user.clone(), share).is_some() {
            history.problems.push(format!("{user} got two shares of {id}"));
        }
        Some(())
    }
}
