//! Carts: holds on several goods that stand or fall together. One call in Redis changes them all, so they
//! must be in one partition.

use ranknode_macros::method;
use ranknode_protocol::params::{Name, Seconds};
use ranknode_protocol::types::{Cart, CartItem, HoldOptions};
use ranknode_protocol::{CallError, ErrorCode, limits};
use ranknode_store::{Effect, Layout, Operation, Step, lua, lua_constants, lua_modules};

use super::CHANGE_WORK;
use super::holds::life_seconds;
use crate::admin::backup::together::Dependent;
use crate::rpc::Answer;

/// The work of a step on a cart that is stored, whose size the node does not know.
const CART_WORK: i64 = 8 * CHANGE_WORK;

lua_constants!("limits", { ITEMS = limits::CART_ITEMS });
lua_modules!("cart_hash", "carts", "heal");

static HOLD: Operation<Cart> = Operation::new(lua!("hold"), Effect::Money);
static CONFIRM: Operation<Cart> = Operation::new(lua!("confirm"), Effect::Money);
static CANCEL: Operation<Cart> = Operation::new(lua!("cancel"), Effect::Money);
static EXTEND: Operation<Cart> = Operation::new(lua!("extend"), Effect::Money);
static GET: Operation<Option<Cart>> = Operation::new(lua!("get"), Effect::Read);
static HELD_GOODS: Operation<Vec<Vec<String>>> =
    Operation::internal(lua!("held_goods"), Effect::Read);

inventory::submit!(Dependent {
    families: &["cart"],
    dependencies: |partition, _, ids| HELD_GOODS.within(partition).arg("ids", ids)
});

/// Sets aside every item or none, until they are confirmed or cancelled, or their time runs out. Returns the cart.
///
/// It takes 1 to 100 items, each good once. Each becomes a hold with the cart's id, which `GetHold` and
/// `RefundHold` work on. If any cannot be had the cart's state is `refused`, and nothing is stored. The same call
/// again returns the cart's present state.
///
/// On a Cluster, give the cart and its goods the same tag, as in `{shop}cart-1` and `{shop}sword`.
///
/// Errorcodes: 3 if a good needs a `user_id`. 5 if the id was used with other items or another user, or for a hold
/// or an order, or on a Cluster a good is in another partition than the cart.
#[method(write)]
fn hold_cart(cart_id: Name, items: Vec<CartItem>, options: HoldOptions) -> Answer<Step<Cart>> {
    require_valid(&items)?;
    let (life, work) = (life_seconds(&options), items.len() as i64 * CHANGE_WORK);
    let step = HOLD.on("cart_id", &cart_id).id("user_id", options.user_id);
    let step = step.arg("items", &items).arg("life_seconds", life).work(work);
    Ok(step.requiring(move |layout| require_one_partition(layout, &cart_id, &items)))
}

/// Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets `expired`.
///
/// Errorcodes: 4 if there is no such cart.
#[method(write)]
fn confirm_cart(cart_id: Name) -> Step<Cart> {
    CONFIRM.on("cart_id", &cart_id).work(CART_WORK)
}

/// Frees all of a cart if it is held. Returns the cart as it then is.
///
/// A cancel that overtakes its cart makes that cart `cancelled` when it arrives.
///
/// Errorcodes: 5 if the currency that paid for it is in another partition. 6 if the buyer's balance is above 2^62.
#[method(write)]
fn cancel_cart(cart_id: Name) -> Step<Cart> {
    CANCEL.on("cart_id", &cart_id).work(CART_WORK)
}

/// Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as it then is.
///
/// Errorcodes: 4 if there is no such cart.
#[method(write)]
fn extend_cart(cart_id: Name, ttl_seconds: Seconds) -> Step<Cart> {
    EXTEND.on("cart_id", &cart_id).arg("life_seconds", ttl_seconds).work(CART_WORK)
}

/// Returns a cart, or `null`.
#[method(read)]
fn get_cart(cart_id: Name) -> Step<Option<Cart>> {
    GET.on("cart_id", &cart_id).work(CART_WORK)
}

fn require_valid(items: &[CartItem]) -> Result<(), CallError> {
    let mismatch =
        |cause: String| Err(ErrorCode::ParameterNotMatch.because(format!("items: {cause}")));
    if !(1..=limits::CART_ITEMS).contains(&items.len()) {
        return mismatch(format!(
            "expected 1 to {} items, got {}",
            limits::CART_ITEMS,
            items.len()
        ));
    }
    for (place, CartItem { good_id, .. }) in items.iter().enumerate() {
        if let Some(earlier) = items[..place].iter().position(|item| item.good_id == *good_id) {
            return mismatch(format!("item {place}: the good {good_id:?} is item {earlier} too"));
        }
    }
    Ok(())
}

fn require_one_partition(
    layout: Layout,
    cart_id: &Name,
    items: &[CartItem],
) -> Result<(), CallError> {
    let partition = layout.partition_of(cart_id.as_str());
    let Some(place) = items.iter().position(|item| layout.partition_of(&item.good_id) != partition)
    else {
        return Ok(());
    };
    let cure = layout
        .placing
        .cure("give the cart and its goods the same tag, as in {shop}cart-1 and {shop}sword");
    Err(ErrorCode::Conflict.because(format!(
        "items: item {place}: the good {:?} is in another partition than the cart: {cure}",
        items[place].good_id
    )))
}
