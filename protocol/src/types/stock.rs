use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Cadence;
use crate::Time;
use crate::params::options::{choice, options};
use crate::params::{Count, Name, PageSize, Positive, Seconds};

/// The stock of a good. Its total is what is sold, plus what is held, plus what is available.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Stock")]
#[non_exhaustive]
pub struct Stock {
    /// The good's id.
    pub good_id: String,
    /// The units put on sale.
    pub total: i64,
    /// The units sold, less those refunded. Despite its name, it does not count holds that were freed.
    pub released: i64,
    /// The units in holds that are not yet confirmed.
    pub held: i64,
    /// The units that can still be had.
    pub available: i64,
    /// The most that one user may buy and hold.
    pub per_user_limit: Option<i64>,
    /// When the sale opens.
    pub opens_at: Option<Time>,
    /// When the sale closes.
    pub closes_at: Option<Time>,
    /// Only for a good with a price: what each unit costs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<i64>,
    /// Only for a good with a price: the currency of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// Only if the per-user limit starts afresh: how often it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit_period: Option<Cadence>,
    /// Only with `limit_period`: the time zone at whose midnight that happens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
}

/// A page of goods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "StockPage")]
#[non_exhaustive]
pub struct StockPage {
    /// The goods, by id.
    pub stocks: Vec<Stock>,
    /// The cursor of the next page. Null at the end.
    pub next: Option<String>,
}

/// Units set aside while a buyer pays. An order and each item of a cart are holds too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Hold")]
#[non_exhaustive]
pub struct Hold {
    /// The good.
    pub good_id: String,
    /// The hold's id, such as an order number.
    pub hold_id: String,
    /// The buyer.
    pub user_id: Option<String>,
    /// The units. 0 for a cancel whose hold has not arrived.
    pub quantity: i64,
    /// Where the hold is in its life.
    pub state: HoldState,
    /// Why it was refused, if it was.
    pub reason: Option<RefusalReason>,
    /// When it expires, if it is still held then. Null if it never held anything.
    pub expires_at: Option<Time>,
    /// The units that have been refunded.
    #[serde(default)]
    pub refunded: i64,
    /// Only if it was paid for from a balance: what each unit cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<i64>,
    /// Only if it was paid for from a balance: the currency of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

/// Some of a good's held holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Holds")]
#[non_exhaustive]
pub struct Holds {
    /// How many there are in all.
    pub total: i64,
    /// The holds asked for, by rising deadline.
    pub entries: Vec<Hold>,
}

choice! {
    /// Where a hold is in its life.
    HoldState {
        /// Its units are set aside.
        Held = "held",
        /// Its units are sold, and not all of them are refunded.
        Confirmed = "confirmed",
        /// `CancelHold` freed its units.
        Cancelled = "cancelled",
        /// Its time ran out, which freed its units.
        Expired = "expired",
        /// `RefundHold` took all its sold units back.
        Refunded = "refunded",
        /// The units could not be had. A refusal is not stored.
        Refused = "refused",
        _ => Other,
    }
}

choice! {
    /// Why a hold was refused.
    RefusalReason {
        /// Too few units are available.
        SoldOut = "sold_out",
        /// The user would pass the good's limit.
        UserLimit = "user_limit",
        /// The sale has not opened, or has closed.
        NotOpen = "not_open",
        /// There is no such good.
        UnknownGood = "unknown_good",
        /// The buyer's balance does not cover the price.
        InsufficientFunds = "insufficient_funds",
        _ => Other,
    }
}

options! {
    /// The options of `SetStock`. One that is left out stays as it is, and `null` removes it.
    #[schemars(extend("x-removable" = ["per_user_limit", "opens_at", "closes_at", "price", "currency", "limit_period", "timezone"]))]
    StockOptions {
        /// The most that one user may buy and hold.
        per_user_limit: Option<Positive>,
        /// When the sale opens.
        opens_at: Option<Time>,
        /// When the sale closes.
        closes_at: Option<Time>,
        /// What each unit costs its buyer's balance. It needs `currency`, and removing either removes both.
        price: Option<Positive>,
        /// The currency of the price.
        currency: Option<Name>,
        /// Makes `per_user_limit` hold for each day, week or month. It needs that limit, and is removed with it.
        limit_period: Option<Cadence>,
        /// The IANA time zone of `limit_period`, such as `Asia/Shanghai`. `UTC` by default.
        timezone: Option<String>,
    }
}

options! {
    /// The options of `Reserve`.
    ReserveOptions {
        /// The buyer. A good with a price or a per-user limit needs one.
        user_id: Name,
        /// Stores the sale as a confirmed hold with this id, which can be looked up and refunded.
        order_id: Name,
    }
}

options! {
    /// The options of `Hold` and `HoldCart`.
    HoldOptions {
        /// The buyer. A good with a price or a per-user limit needs one.
        user_id: Name,
        /// How long the units are held. 15 minutes by default.
        ttl_seconds: Seconds,
    }
}

options! {
    /// The options of `RefundHold`.
    RefundOptions {
        /// The units to refund. All that are left by default.
        quantity: Positive,
        /// Whether the units go back on sale, as they do by default. If not, the good's total falls by as many.
        restock: bool,
        /// Refunds only if exactly this many units have been refunded so far. So two people who act on one
        /// complaint refund it once.
        if_refunded: Count,
    }
}

options! {
    /// The options of `ListStock`.
    ListStockOptions {
        /// What the ids must start with.
        prefix: String,
        /// The `next` of the page before.
        cursor: String,
        /// The most rows. 100 by default.
        count: PageSize,
    }
}
