//! Which goods, envelopes and boards have a currency, and the check that no money appears or vanishes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ranknode_client::Client;
use ranknode_client::types::{Event, EventKind};

use crate::rig::Store;

/// What one unit of a good costs, in each of a bank's currencies.
const COINS: (&str, i64) = ("coins", 7);
const GEMS: (&str, i64) = ("gems", 3);

/// The tag of the ids that use the currencies of this bank.
pub fn bank_tag(number: usize) -> String {
    format!("{{bank-{number}}}")
}

/// The currency of the good, envelope or board with this id, and the price if it is a good.
pub fn price_of(id: &str) -> Option<(String, i64)> {
    let (tag, (name, price)) =
        (id.split_inclusive('}').next()?, if id.ends_with("gem") { GEMS } else { COINS });
    tag.starts_with("{bank-").then(|| (format!("{tag}{name}"), price))
}

pub fn currency_of(id: &str) -> Option<String> {
    price_of(id).map(|(currency, _)| currency)
}

/// Where the money of a currency came from, and where it is now.
#[derive(Debug, Default)]
pub struct Account {
    /// By `Credit`, and as prizes.
    credited: i64,
    in_balances: i64,
    in_envelopes: i64,
    /// By `Debit`, and on units that are sold or held.
    spent: i64,
}

#[derive(Default)]
pub struct Outcome {
    pub problems: Vec<String>,
    accounts: BTreeMap<String, Account>,
    payments: usize,
}

/// Checks Redis against all the ledger's `events`. It takes the payments out of those, and leaves the events that
/// callers are told of.
pub async fn check(client: &Client, store: &Store, events: &mut Vec<Event>) -> Outcome {
    let mut outcome = Outcome::default();
    let stored = store.hashes::<i64>("ranknode:balances:");
    if outcome.balances_after(events) != stored {
        outcome.problems.push("the balances in Redis are not those of the events".into());
    }
    outcome.take_payments(events);
    for (currency, balances) in stored {
        outcome.account(&currency).in_balances = balances.values().sum();
    }
    let mut made = BTreeSet::new();
    for Event { kind, target_id: id, amount, .. } in events.iter() {
        let Some((currency, price)) = price_of(id) else { continue };
        match kind {
            EventKind::Credited => outcome.account(id).credited += amount,
            EventKind::Debited => outcome.account(id).spent += amount,
            EventKind::RewardDue => outcome.account(&currency).credited += amount,
            EventKind::EnvelopeCreated => {
                outcome.account(&currency).in_envelopes +=
                    client.get_envelope(id).await.unwrap().unwrap().remaining;
            }
            EventKind::StockSet if made.insert(id) => {
                let stock = client.get_stock(id).await.unwrap().unwrap();
                outcome.account(&currency).spent += price * (stock.released + stock.held);
            }
            _ => {}
        }
    }
    for (currency, account) in &outcome.accounts {
        if account.credited != account.in_balances + account.in_envelopes + account.spent {
            outcome.problems.push(format!("{currency} does not add up: {account:?}"));
        }
    }
    if outcome.payments == 0 {
        outcome.problems.push("nothing was ever paid for".into());
    }
    outcome
}

/// The kind, the currency and the amount of the payment that an event must cause.
fn payment_for(Event { kind, target_id, amount, .. }: &Event) -> Option<(EventKind, String, i64)> {
    use EventKind::*;

    let (currency, price) = price_of(target_id)?;
    match kind {
        EnvelopeCreated => Some((Debited, currency, *amount)),
        Grabbed | EnvelopeRefunded | RewardDue => Some((Credited, currency, *amount)),
        Reserved | HoldCreated => Some((Debited, currency, price * amount)),
        HoldCancelled | HoldExpired | HoldRefunded => Some((Credited, currency, price * amount)),
        _ => None,
    }
}

impl Outcome {
    fn account(&mut self, currency: &str) -> &mut Account {
        self.accounts.entry(currency.to_owned()).or_default()
    }

    /// By currency and user, as Redis must have them. None may be below 0 at any event.
    fn balances_after(&mut self, events: &[Event]) -> BTreeMap<String, BTreeMap<String, i64>> {
        let mut all = BTreeMap::<String, BTreeMap<String, i64>>::new();
        for event in events {
            let change = match event.kind {
                EventKind::Credited => event.amount,
                EventKind::Debited => -event.amount,
                _ => continue,
            };
            let balances = all.entry(event.target_id.clone()).or_default();
            let balance = balances.entry(event.user_id.clone().unwrap()).or_default();
            *balance += change;
            if *balance < 0 {
                self.problems.push(format!("a balance is {balance} after {event:?}"));
            }
        }
        all.values_mut().for_each(|balances| balances.retain(|_, balance| *balance != 0));
        all.retain(|_, balances| !balances.is_empty());
        all
    }

    /// A payment that has no cause stays among the events, where it is one that no caller was told of.
    fn take_payments(&mut self, events: &mut Vec<Event>) {
        let mut rest = std::mem::take(events).into_iter().peekable();
        while let Some(event) = rest.next() {
            if let Some(due) = payment_for(&event) {
                let reason = format!("{}:{}", event.kind, event.target_id);
                let payment = rest.next_if(|next| {
                    (next.kind, next.target_id.clone(), next.amount) == due
                        && (&next.user_id, &next.hold_id) == (&event.user_id, &event.hold_id)
                        && next.reason.as_ref() == Some(&reason)
                });
                self.payments += 1;
                self.problems.extend(
                    payment.is_none().then(|| format!("{due:?} does not follow {event:?}")),
                );
            }
            // An erasure takes and gives the same, or its currency would not add up.
            events.extend((event.reason.as_deref() != Some("EraseUser")).then_some(event));
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sum = |part: fn(&Account) -> i64| self.accounts.values().map(part).sum::<i64>();
        write!(
            formatter,
            "  {} payments in {} currencies: {} credited, and {} in balances + {} in open envelopes + {} spent",
            self.payments,
            self.accounts.len(),
            sum(|account| account.credited),
            sum(|account| account.in_balances),
            sum(|account| account.in_envelopes),
            sum(|account| account.spent),
        )
    }
}
