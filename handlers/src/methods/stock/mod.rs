//! The stock of goods on sale, and holds on it while buyers pay.

mod audit;
mod carts;
mod events;
mod history;
mod holds;
mod keys;
mod list;

use ranknode_macros::method;
use ranknode_protocol::params::{Change, Name, Quantity};
use ranknode_protocol::types::{Cadence, ReserveOptions, Stock, StockOptions};
use ranknode_store::{Effect, Operation, Step, lua, lua_modules};

use super::boards::zones;
use super::wallets::with_currency;
use crate::rpc::Answer;

/// The work of a step that changes a good's settings, or one hold.
const CHANGE_WORK: i64 = 4;

lua_modules!("deletions", "good_hash", "goods", "payments", "tallies");

declare_subject!(events::GoodRow, crate::admin::audit::by_revision::<audit::Good>);

static SET: Operation<Stock> = Operation::new(lua!("set"), Effect::Money);
static ADD: Operation<Stock> = Operation::new(lua!("add"), Effect::Money);
static DELETE: Operation<bool> = Operation::new(lua!("delete"), Effect::Money);
static GET: Operation<Option<Stock>> = Operation::new(lua!("get"), Effect::Read);
static RESERVE: Operation<i64> = Operation::new(lua!("reserve"), Effect::Money);
static ORDER: Operation<i64> = Operation::new(lua!("order"), Effect::Money);

/// Puts a good on sale, or changes its total or its rules. Returns the stock.
///
/// Sales are kept. An option that is left out stays as it is, and `null` removes it.
///
/// With a price, a sale, hold or cart pays from its buyer's balance when it is made. Cancelling, expiry and refunds
/// give back the price that was paid.
///
/// With a `limit_period`, the limit starts afresh at local midnight: daily, on Monday, or on the first.
///
/// Errorcodes: 5 if the total is below what is sold and held, or on a Cluster the good is in another partition than
/// its currency.
#[method(admin)]
fn set_stock(good_id: Name, total: Quantity, options: StockOptions) -> Answer<Step<Stock>> {
    let zone = options.timezone.as_ref().and_then(Option::as_deref).map(zones::find).transpose()?;
    // Each option goes as a list of one, so that Lua can tell a given null from an option that was left out.
    let timezone = options.timezone.as_ref().map(|_| [zone.as_ref().map(|(name, _)| name.clone())]);
    let period =
        options.limit_period.map(|given| [given.filter(|&period| period != Cadence::Never)]);
    let (price, currency) =
        (options.price.map(|given| [given]), options.currency.as_ref().map(|given| [given]));
    let step = SET
        .on("good_id", &good_id)
        .arg("total", total)
        .arg("per_user_limit", options.per_user_limit.map(|given| [given]))
        .arg("opens_at", options.opens_at.map(|given| [given]))
        .arg("closes_at", options.closes_at.map(|given| [given]));
    // A call with none of the later options still matches the request ids that were stored before those.
    let step = if (price, currency, period, &timezone) == (None, None, None, &None) {
        let later = ["price", "currency", "period", "timezone", "zone"];
        later.into_iter().fold(step, |step, name| step.derived(name, ())).work(CHANGE_WORK)
    } else {
        let (name, zone) = zone.map_or_else(|| zones::find("UTC"), Ok)?;
        let offsets = zones::offsets(&zone);
        let step = step.arg("price", price).arg("currency", currency).arg("period", period);
        let step = step.arg("timezone", timezone).work(CHANGE_WORK + offsets.len() as i64);
        step.derived("zone", (name, offsets))
    };
    Ok(with_currency(step, good_id, options.currency.flatten()))
}

/// Deletes a good with its buyers' counts. Returns `false` if there was none.
///
/// Its orders can no longer be refunded, and leave Redis after the retention time. A new good with the same id
/// starts afresh, and knows nothing of them.
///
/// Errorcodes: 5 while any of its units are held.
#[method(admin)]
fn delete_stock(good_id: Name) -> Step<bool> {
    DELETE.on("good_id", &good_id).work(CHANGE_WORK)
}

/// Adds units to a good's total, or takes some from it if they are negative. Returns the stock.
///
/// Unlike `SetStock`, it is right when several callers restock at once.
///
/// Errorcodes: 4 if there is no such good. 5 if the total would be below what is sold and held. 6 if it would pass
/// 2^53 - 1.
#[method(admin)]
fn add_stock(good_id: Name, units: Change) -> Step<Stock> {
    ADD.on("good_id", &good_id).arg("units", units).work(CHANGE_WORK)
}

/// Returns a good's stock, or `null`.
///
/// An expired hold counts as held until it is freed. That lags when over 1,000 expire at once, and a sale
/// that needs their units meanwhile gets errorcode 8. None is freed while writes of stock are refused.
#[method(read)]
fn get_stock(good_id: Name) -> Step<Option<Stock>> {
    GET.on("good_id", &good_id)
}

/// Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be had.
///
/// It cannot be had if the good is short, unknown or not on sale now, or the user would pass its limit or cannot
/// pay its price.
///
/// With an `order_id`, the same call again sells nothing and returns `quantity`, or 0 once all of the order is
/// refunded.
///
/// Errorcodes: 3 if the good needs a `user_id`. 5 if the `order_id` was used with another quantity or user, or for
/// a hold or a cart, or if the good's currency is in another partition.
#[method(write)]
fn reserve(good_id: Name, quantity: Quantity, options: ReserveOptions) -> Step<i64> {
    let step = match options.order_id {
        None => RESERVE.on("good_id", &good_id),
        Some(order_id) => ORDER.on("good_id", &good_id).id("order_id", order_id).work(CHANGE_WORK),
    };
    step.id("user_id", options.user_id).arg("quantity", quantity)
}
