use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{HoldState, RefusalReason};
use crate::params::options::Object;
use crate::params::{Name, Param, Positive};
use crate::{CallError, Time};

/// Holds on several goods, which are made, confirmed, cancelled and expired together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Cart")]
#[non_exhaustive]
pub struct Cart {
    /// The cart's id, which is also the `hold_id` of each item.
    pub cart_id: String,
    /// The buyer.
    pub user_id: Option<String>,
    /// What it holds. Empty for a cancel whose cart has not arrived.
    pub items: Vec<CartItem>,
    /// Where the cart is in its life. It is `confirmed` until all of it is refunded.
    pub state: HoldState,
    /// Why it was refused, if it was.
    pub reason: Option<RefusalReason>,
    /// The first good that could not be had, if it was refused.
    pub refused_good_id: Option<String>,
    /// When it expires, if it is still held then. Null if it never held anything.
    pub expires_at: Option<Time>,
}

/// Some units of one good.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "CartItem")]
#[non_exhaustive]
pub struct CartItem {
    /// The good.
    pub good_id: String,
    /// The units.
    #[schemars(range(min = 1))]
    pub quantity: i64,
}

impl CartItem {
    /// An item for `HoldCart`.
    pub fn new(good_id: impl Into<Name>, quantity: i64) -> Self {
        Self { good_id: good_id.into().to_string(), quantity }
    }
}

impl Param for CartItem {
    fn parse(json: &str) -> Result<Self, CallError> {
        let item = Object::parse(json, &["good_id", "quantity"])?;
        Ok(Self::new(
            item.required::<Name>("good_id")?,
            item.required::<Positive>("quantity")?.get(),
        ))
    }
}
