use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::params::options::{choice, options};
use crate::params::{Name, PageSize, WaitMillis};

/// One movement of money, stock or a prize.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Event")]
#[non_exhaustive]
pub struct Event {
    /// Unique to the event, and so a follower's idempotency key.
    pub event_id: String,
    /// What happened.
    pub kind: EventKind,
    /// The envelope, the good, the board or the currency.
    pub target_id: String,
    /// The sender, grabber, buyer or winner, or whose balance it is.
    pub user_id: Option<String>,
    /// The hold, order or cart, if it concerns one.
    pub hold_id: Option<String>,
    /// Cents, units, a prize, or an amount of a currency.
    pub amount: i64,
    /// Only for an envelope or a prize that pays through wallets: the currency. The next event is the payment.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// When it happened, by Redis's clock.
    pub at: Time,
    /// Only for a prize of a board with periods: the period.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<String>,
    /// Only for `credited` and `debited`: the reason that was given, or the kind and the target of the event that
    /// is the cause, as in `grabbed:party`.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Only for a `Credit`, `Debit` or `RefundHold` under a token that has a name: that name.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
}

/// The next events of the ledger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Events")]
#[non_exhaustive]
pub struct Events {
    /// The events, in commit order.
    pub events: Vec<Event>,
    /// The cursor that reads on from here. Keep it as it is: its form may change.
    pub next: String,
}

/// A page of the events that a search found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "EventPage")]
#[non_exhaustive]
pub struct EventPage {
    /// The events, newest first.
    pub events: Vec<Event>,
    /// The cursor of the next page. Null at the end.
    pub next: Option<String>,
    /// Only while new events do not reach the ledger, so that the latest may be missing: the cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[new(default)]
    pub behind_because: Option<String>,
}

choice! {
    /// What an event records.
    EventKind {
        /// The sender put `amount` cents in an envelope.
        EnvelopeCreated = "envelope_created",
        /// The user grabbed `amount` cents.
        Grabbed = "grabbed",
        /// The envelope closed or expired, and `amount` cents go back to the sender.
        EnvelopeRefunded = "envelope_refunded",
        /// The good's total became `amount`.
        StockSet = "stock_set",
        /// The good was deleted, with `amount` units sold. Nothing is paid or taken back.
        StockDeleted = "stock_deleted",
        /// `Reserve` sold `amount` units.
        Reserved = "reserved",
        /// `amount` units were set aside.
        HoldCreated = "hold_created",
        /// `amount` held units were sold.
        HoldConfirmed = "hold_confirmed",
        /// `amount` held units were freed by a cancel.
        HoldCancelled = "hold_cancelled",
        /// `amount` held units were freed by the deadline.
        HoldExpired = "hold_expired",
        /// `amount` sold units were refunded. If they do not go back on sale, a `stock_set` follows.
        HoldRefunded = "hold_refunded",
        /// A hold of `amount` units got a later deadline.
        HoldExtended = "hold_extended",
        /// The user won a prize of `amount`. It is theirs to claim, or on a board with a currency, is credited next.
        RewardDue = "reward_due",
        /// The user claimed a prize of `amount`.
        RewardClaimed = "reward_claimed",
        /// A board was deleted with its prizes, whose claims had come to `amount`. Nothing is paid or taken back.
        BoardDeleted = "board_deleted",
        /// The user's balance of the currency rose by `amount`.
        Credited = "credited",
        /// The user's balance of the currency fell by `amount`.
        Debited = "debited",
        /// A kind from a later release, which this program may pass over.
        #[serde(other)]
        #[schemars(skip)]
        Other = "other",
    }
}

options! {
    /// The options of `ReadEvents`.
    ReadEventsOptions {
        /// How long to wait for an event at the feed's end, up to 5,000 ms. Not at all by default.
        wait_ms: WaitMillis,
    }
}

options! {
    /// The options of `ListEvents`. An event must match all that are given.
    ListEventsOptions {
        /// The sender, grabber, buyer or winner, or whose balance it is.
        user_id: Name,
        /// The envelope, the good, the board or the currency.
        target_id: Name,
        /// The hold, order or cart.
        hold_id: Name,
        /// What happened.
        kind: EventKind,
        /// At this time or later.
        since: Time,
        /// Before this time.
        until: Time,
        /// The `next` of the page before.
        cursor: String,
        /// The most rows. 100 by default.
        count: PageSize,
    }
}
