//! Holds on a good's units, while a buyer pays.

use ranknode_macros::method;
use ranknode_protocol::params::{Count, Name, Positive, Seconds};
use ranknode_protocol::types::{Hold, HoldOptions, Holds, RefundOptions};
use ranknode_store::{Effect, Operation, Step, Sweep, lua, lua_modules};

use super::CHANGE_WORK;
use crate::rpc::declaration::TokenName;

const DEFAULT_LIFE_SECONDS: i64 = 15 * 60;

lua_modules!("current", "hold_hash", "holds");

static HOLD: Operation<Hold> = Operation::new(lua!("hold"), Effect::Money);
static CONFIRM: Operation<Hold> = Operation::new(lua!("confirm"), Effect::Money);
static CANCEL: Operation<Hold> = Operation::new(lua!("cancel"), Effect::Money);
static EXTEND: Operation<Hold> = Operation::new(lua!("extend"), Effect::Money);
static REFUND: Operation<Hold> = Operation::new(lua!("refund"), Effect::Money);
static GET_HOLD: Operation<Option<Hold>> = Operation::new(lua!("get_hold"), Effect::Read);
static LIST_HOLDS: Operation<Holds> = Operation::new(lua!("list_holds"), Effect::Read);
static SWEEP: Operation<bool> = Operation::internal(lua!("sweep"), Effect::Read);

inventory::submit!(Sweep(&SWEEP));

pub(super) fn life_seconds(options: &HoldOptions) -> i64 {
    options.ttl_seconds.map_or(DEFAULT_LIFE_SECONDS, Seconds::get)
}

/// Sets units aside until they are confirmed or cancelled, or their time runs out. Returns the hold.
///
/// If they cannot be had its state is `refused`, and nothing is stored. The same call again returns the hold's
/// present state.
///
/// Errorcodes: 3 if the good needs a `user_id`. 5 if the id was used with another quantity or user, or for an order
/// or a cart, or if the good's currency is in another partition.
#[method(write)]
fn hold(good_id: Name, hold_id: Name, quantity: Positive, options: HoldOptions) -> Step<Hold> {
    let life = life_seconds(&options);
    let step = HOLD.on("good_id", &good_id).id("hold_id", hold_id).id("user_id", options.user_id);
    step.arg("quantity", quantity).arg("life_seconds", life).work(CHANGE_WORK)
}

/// Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets `expired`.
///
/// Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good was deleted.
#[method(write)]
fn confirm_hold(good_id: Name, hold_id: Name) -> Step<Hold> {
    CONFIRM.on("good_id", &good_id).id("hold_id", hold_id).work(CHANGE_WORK)
}

/// Frees a hold's units if it is held. Returns the hold as it then is.
///
/// A cancel that overtakes its hold makes that hold `cancelled` when it arrives.
///
/// Errorcodes: 5 if the hold is an item of a cart, or the currency that paid for it is in another partition. 6 if
/// the buyer's balance is above 2^62.
#[method(write)]
fn cancel_hold(good_id: Name, hold_id: Name) -> Step<Hold> {
    CANCEL.on("good_id", &good_id).id("hold_id", hold_id).work(CHANGE_WORK)
}

/// Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as it then is.
///
/// Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good was deleted.
#[method(write)]
fn extend_hold(good_id: Name, hold_id: Name, ttl_seconds: Seconds) -> Step<Hold> {
    let step = EXTEND.on("good_id", &good_id).id("hold_id", hold_id);
    step.arg("life_seconds", ttl_seconds).work(CHANGE_WORK)
}

/// Refunds units of a confirmed hold, order or item of a cart. Returns the hold as it then is.
///
/// They go back on sale unless `restock` is `false`. Each call with a `quantity` refunds more, so retry it only
/// with its request id.
///
/// A hold that is no longer held is forgotten after the retention time, 7 days by default. From then on it cannot
/// be refunded, and its id makes a new hold.
///
/// Errorcodes: 4 if there is no such hold. 5 if `quantity` is above what is left, `if_refunded` does not hold,
/// or the good was deleted. 6 if the buyer's balance is above 2^62.
#[method(write, logged)]
fn refund_hold(
    caller: TokenName,
    good_id: Name,
    hold_id: Name,
    options: RefundOptions,
) -> Step<Hold> {
    let step = REFUND.on("good_id", &good_id).id("hold_id", hold_id);
    let step = match options.restock {
        Some(false) => step.arg("quantity", options.quantity).arg("is_withdrawn", true),
        _ => step.new_arg("quantity", options.quantity).derived("is_withdrawn", false),
    };
    step.derived("if_refunded", options.if_refunded).derived("caller", caller.0).work(CHANGE_WORK)
}

/// Returns a hold, or `null`.
#[method(read)]
fn get_hold(good_id: Name, hold_id: Name) -> Step<Option<Hold>> {
    GET_HOLD.on("good_id", &good_id).id("hold_id", hold_id)
}

/// Lists up to `count` of a good's held holds from index `start`, the first to expire first.
///
/// The items of carts are among them. An unknown good has none.
#[method(read)]
fn list_holds(good_id: Name, start: Count, count: Count) -> Step<Holds> {
    let step = LIST_HOLDS.on("good_id", &good_id).arg("start", start).arg("count", count);
    step.rows(count.get())
}
