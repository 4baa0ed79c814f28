//! Wallets: each user's balance of each currency. Envelopes, goods and boards pay through `balances.lua`.

mod audit;
mod events;
mod history;
mod renaming;

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use ranknode_macros::method;
use ranknode_protocol::params::{Name, Positive};
use ranknode_protocol::types::BalanceOptions;
use ranknode_protocol::{CallError, ErrorCode, Json, limits};
use ranknode_store::{
    Effect, Layout, Operation, Step, decode, key_families, lua, lua_constants, lua_modules,
};

use crate::admin::backup::together::Dependent;
use crate::rpc::declaration::TokenName;
use crate::rpc::{Answer, Call};
use events::Balance;

/// The work of changing one balance.
const CHANGE_WORK: i64 = 2;

/// The work of listing a partition's currencies, of which there are seldom more than this.
const LIST_WORK: i64 = 64;

key_families! {
    balances: "ranknode:balances:", Hash, ById;
    currencies: "ranknode:currencies", Hash, ByMember;
}

lua_constants!("limits", { CURRENCIES = limits::CURRENCIES });
lua_modules!("balances", "currencies");

declare_subject!(events::BalanceRow, audit::run);

static CREDIT: Operation<i64> =
    Operation::rendered_by(lua!("credit"), Effect::Money, render_balance);
static DEBIT: Operation<i64> = Operation::rendered_by(lua!("debit"), Effect::Money, render_balance);
static GET: Operation<BTreeMap<String, i64>> =
    Operation::rendered_by(lua!("get"), Effect::Read, render_balances);
static LIST: Operation<Vec<String>> = Operation::internal(lua!("list"), Effect::Read);
static CURRENCIES_OF: Operation<Vec<Vec<String>>> =
    Operation::internal(lua!("currencies_of"), Effect::Read);

inventory::submit!(Dependent {
    families: &["board", "envelope", "good", "hold"],
    dependencies: |partition, family, ids| {
        CURRENCIES_OF.within(partition).arg("family", family).arg("ids", ids)
    },
});

/// Adds to a user's balance of a currency, which needs no creating. Returns the new balance.
///
/// The call is not in the admin log: its `credited` event has the name of the caller's token. Each call adds more,
/// so retry it only with its request id.
///
/// Errorcodes: 5 while the user is being erased. 6 if the balance would pass 2^53 - 1, or the partition has 10,000
/// currencies.
#[method(admin, unlogged)]
fn credit(
    caller: TokenName,
    user_id: Name,
    currency: Name,
    amount: Positive,
    options: BalanceOptions,
) -> Step<i64> {
    change(&CREDIT, caller, user_id, &currency, amount, options)
}

/// Takes from a user's balance of a currency. Returns the new balance.
///
/// Each call takes more, so retry it only with its request id.
///
/// Errorcodes: 5 if the balance is too small. The text gives the balance.
#[method(write)]
fn debit(
    caller: TokenName,
    user_id: Name,
    currency: Name,
    amount: Positive,
    options: BalanceOptions,
) -> Step<i64> {
    change(&DEBIT, caller, user_id, &currency, amount, options)
}

/// Returns a user's balance of each of these currencies, with 0 for none.
///
/// On a Cluster it reads each partition apart, and within `Atomic` the currencies must be in one.
#[method(read, step = read_balances)]
async fn get_balances(
    call: Call,
    user_id: Name,
    currencies: Vec<Name>,
) -> Answer<BTreeMap<String, i64>> {
    let (layout, mut by_partition) = (call.store().layout(), BTreeMap::<u16, Vec<Name>>::new());
    for currency in currencies {
        by_partition.entry(layout.partition_of(currency.as_str())).or_default().push(currency);
    }
    let reads = by_partition
        .into_values()
        .map(move |currencies| call.clone().run_by_ids(read_balances(user_id.clone(), currencies)));
    let reads: Vec<_> = reads.collect();
    Ok(try_join_all(reads).await?.into_iter().flatten().collect())
}

/// Lists, by name, the currencies in which anyone has had a balance.
#[method(read)]
async fn list_currencies(call: Call) -> Answer<Vec<String>> {
    let steps = call.store().partitions().map(|partition| LIST.within(partition).work(LIST_WORK));
    let mut currencies = call.read_all(steps).await?.concat();
    currencies.sort();
    Ok(currencies)
}

/// Has the step on the record `id` refused unless its currency, if it has one, is in the same partition.
pub(super) fn with_currency<T>(step: Step<T>, id: Name, currency: Option<Name>) -> Step<T> {
    match currency {
        Some(currency) => step.requiring(move |layout| require_together(layout, &id, &currency)),
        None => step,
    }
}

fn require_together(layout: Layout, id: &Name, currency: &Name) -> Result<(), CallError> {
    if layout.partition_of(id.as_str()) == layout.partition_of(currency.as_str()) {
        return Ok(());
    }
    let cure =
        layout.placing.cure("give both the same tag, as in {gold}sword and gold or {gold}coins");
    let (id, currency) = (id.as_str(), currency.as_str());
    Err(ErrorCode::Conflict
        .because(format!("the currency {currency:?} is in another partition than {id:?}: {cure}")))
}

fn change(
    operation: &'static Operation<i64>,
    TokenName(caller): TokenName,
    user_id: Name,
    currency: &Name,
    amount: Positive,
    options: BalanceOptions,
) -> Step<i64> {
    let step = operation.on("currency", currency).id("user_id", user_id).arg("amount", amount);
    step.arg("reason", options.reason).derived("caller", caller).work(CHANGE_WORK)
}

fn read_balances(user_id: Name, currencies: Vec<Name>) -> Step<BTreeMap<String, i64>> {
    let step = match currencies.first() {
        Some(first) => GET.beside(first),
        None => GET.on_first(),
    };
    let step =
        step.id("user_id", user_id).arg("currencies", &currencies).rows(currencies.len() as i64);
    step.requiring(move |layout| {
        currencies
            .iter()
            .try_for_each(|currency| require_together(layout, &currencies[0], currency))
    })
}

fn render_balance(packed: &[u8]) -> Result<Json, CallError> {
    Json::of(&decode::<Balance>(packed)?.0)
}

fn render_balances(packed: &[u8]) -> Result<Json, CallError> {
    let pairs = decode::<Vec<(String, Balance)>>(packed)?.into_iter();
    Json::of(&BTreeMap::from_iter(pairs.map(|(currency, balance)| (currency, balance.0))))
}
