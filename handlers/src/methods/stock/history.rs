//! What a good's events come to: its units, its holds and its buyers' counts.

use std::collections::BTreeMap;

use ranknode_protocol::types::EventKind::{self, *};
use ranknode_store::modules::Module;
use ranknode_store::{Error, Layout, lua};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;

use super::events::GoodRow;
use crate::erasure::Eraser;
use crate::ledger::events::Event;
use crate::methods::boards::zones;
use crate::recovery::subject::{Subject, Totals, parted_from};

/// What `heal.lua` restores.
#[derive(Serialize)]
struct Restored {
    row: GoodRow,
    /// Those of its time zone, which an empty Redis lacks.
    offsets: Vec<(i64, i32)>,
}

/// What events add to a good's counts.
#[derive(Debug, Default, PartialEq, Serialize)]
pub(crate) struct Units {
    pub released: i64,
    pub held: i64,
}

/// What `heal.lua` is given.
#[derive(Default, Serialize)]
pub(crate) struct Parts {
    /// Whether the first `SetStock` of the good is among the events.
    is_new: bool,
    /// Whether a deletion is among them. `buyers` then has only what came after the last.
    is_deleted: bool,
    /// Whether any is of a tally after the first, or begins one.
    has_later_tally: bool,
    units: Units,
    /// By tally, where the first is 0, and then by user: the change of the units that are held or bought.
    buyers: BTreeMap<i64, BTreeMap<String, i64>>,
    holds: BTreeMap<String, Hold>,
    /// The holds whose ids later events use again, each with its id, in order. A cart may still need them.
    replaced_holds: Vec<(String, Hold)>,
}

/// A hold after its events. A field that is `None` stays as Redis has it.
#[derive(Debug, Default, PartialEq, Serialize)]
struct Hold {
    /// Set if the event that makes it is among them, so that it replaces any earlier hold with its id.
    created_at: Option<i64>,
    state: &'static str,
    user_id: Option<String>,
    quantity: i64,
    refunded: Option<i64>,
    expires_at: Option<i64>,
    origin: Option<String>,
    price: Option<i64>,
    currency: Option<String>,
    tally: Option<i64>,
    /// For a new item of a cart: its place there, and the number of items.
    cart_item: Option<i64>,
    cart_size: Option<i64>,
    /// The time from which its retention counts.
    finished_at: Option<i64>,
    /// Set if the first of the events is a refund: the units that had been refunded before it.
    refunded_before: Option<i64>,
}

/// All that the details of any of these events may have.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    is_new: bool,
    expires_at: Option<i64>,
    cart_item: Option<i64>,
    cart_size: Option<i64>,
    price: Option<i64>,
    currency: Option<String>,
    tally: Option<i64>,
    /// A refund describes the hold as it was before.
    quantity: Option<i64>,
    refunded: Option<i64>,
    origin: Option<String>,
}

impl Subject for GoodRow {
    const NAME: &str = "good";
    const KINDS: &[EventKind] = &[
        StockSet,
        StockDeleted,
        Reserved,
        HoldCreated,
        HoldConfirmed,
        HoldCancelled,
        HoldExpired,
        HoldRefunded,
        HoldExtended,
    ];
    const HEALER: Module = lua!("heal");
    const ERASER: Eraser = Eraser { lua: lua!("erase"), rows: None };

    type Sums = Units;
    type Parts = Parts;

    fn apply(event: &Event, units: &mut Units, parts: &mut Parts) {
        let (amount, details) = (event.amount, event.details::<Details>());
        let (released, held) = match event.kind {
            Reserved => (amount, 0),
            HoldCreated => (0, amount),
            HoldConfirmed => (amount, -amount),
            HoldCancelled | HoldExpired => (0, -amount),
            HoldRefunded | StockDeleted => (-amount, 0),
            _ => (0, 0),
        };
        for units in [units, &mut parts.units] {
            units.released = units.released.saturating_add(released);
            units.held = units.held.saturating_add(held);
        }
        parts.is_new |= details.is_new;
        parts.has_later_tally |= details.tally.is_some() || event.kind == StockDeleted;
        if event.kind == StockDeleted {
            (parts.is_deleted, parts.buyers) = (true, BTreeMap::new());
        } else if let Some(user_id) = &event.user_id {
            let counts = parts.buyers.entry(details.tally.unwrap_or(0)).or_default();
            let count = counts.entry(user_id.clone()).or_default();
            *count = count.saturating_add(released + held);
        }
        if let Some(hold_id) = &event.hold_id {
            if matches!(event.kind, HoldCreated | Reserved) {
                parts.replaced_holds.extend(parts.holds.remove_entry(hold_id));
            }
            parts.holds.entry(hold_id.clone()).or_default().apply(event, details);
        }
    }

    fn totals(self, _: &AnyRow) -> Result<Totals, Error> {
        let Self { released_before: sold, held_before: held, first_seq, .. } = self;
        let was_deleted = self.deleted_at_ms.or(self.first_tally).is_some();
        let older_than_ledger = (!was_deleted && (sold > 0 || held > 0 && sold == 0)).then(|| {
            format!("{sold} units were sold and {held} held before the ledger; they stay taken, but who has them is lost")
        });
        let zone = self.timezone.as_deref().and_then(|name| zones::find(name).ok());
        let offsets = zone.map(|(_, zone)| zones::offsets(&zone)).unwrap_or_default();
        Ok(Totals {
            older_than_ledger,
            needs: self.currency.clone(),
            rows: 1 + offsets.len() as i64,
            ..Totals::new(first_seq, || Restored { row: self, offsets })
        })
    }

    fn losses(
        good_id: &str,
        parts: &Parts,
        _: bool,
        layout: Layout,
    ) -> Vec<(String, Option<String>)> {
        let loss = |(id, hold): (&String, &Hold)| match (hold.state, hold.created_at) {
            ("held", None) => None,
            ("held", _) if hold.expires_at.is_none() => Some((
                id.clone(),
                Some(format!(
                    "the ledger has no deadline for the hold {id:?}; its {} units stay held",
                    hold.quantity
                )),
            )),
            ("held", _)
                if hold.cart_item.is_some()
                    && layout.partition_of(id) != layout.partition_of(good_id) =>
            {
                Some((
                    id.clone(),
                    Some(format!(
                        "the held cart {id:?} is in another partition of this store, so it cannot be confirmed; its units \
                     are freed when it expires"
                    )),
                ))
            }
            _ => Some((id.clone(), None)),
        };
        // A hold is refunded in the currency that it was paid in, whichever its good has now.
        let currencies = parts.holds.values().filter_map(|hold| hold.currency.as_deref());
        let parted = currencies.filter_map(|currency| parted_from(currency, good_id, layout));
        parts.holds.iter().filter_map(loss).chain(parted).collect()
    }
}

impl Hold {
    fn apply(&mut self, event: &Event, details: Details) {
        let Details { cart_item, cart_size, .. } = details;
        if matches!(event.kind, HoldCreated | Reserved) {
            let origin =
                if event.kind == Reserved { Some("order") } else { cart_item.and(Some("cart")) };
            let (created_at, origin) = (Some(event.at_ms), origin.map(str::to_owned));
            *self = Self { created_at, origin, cart_item, cart_size, ..Self::default() };
        }
        if self.state.is_empty() && event.kind == HoldRefunded {
            self.refunded_before = Some(details.refunded.unwrap_or(0));
        }
        self.user_id.clone_from(&event.user_id);
        self.quantity = details.quantity.unwrap_or(event.amount);
        self.expires_at = details.expires_at.or(self.expires_at);
        (self.price, self.currency, self.tally) = (details.price, details.currency, details.tally);
        self.origin = details.origin.or(self.origin.take());
        if event.kind == HoldRefunded {
            self.refunded = Some(details.refunded.unwrap_or(0).saturating_add(event.amount));
        }
        self.state = match event.kind {
            HoldCreated | HoldExtended => "held",
            HoldCancelled => "cancelled",
            HoldExpired => "expired",
            _ if self.refunded >= Some(self.quantity) => "refunded",
            _ => "confirmed",
        };
        // An item leaves Redis with its cart, so a refund does not renew its time there.
        let is_item_refund = event.kind == HoldRefunded && self.origin.as_deref() == Some("cart");
        if self.state != "held" && !is_item_refund {
            self.finished_at = Some(event.at_ms);
        }
    }
}

#[cfg(test)]
mod tests {
    use ranknode_store::Placing;

    use super::*;
    use crate::recovery::subject::fold;

    /// Each event's time is its place in the list.
    fn after(events: &[&str]) -> (Units, Parts) {
        let events: Vec<_> =
            (1..).zip(events).map(|(at, words)| Event::from_words(at, words)).collect();
        fold::<GoodRow>(&events)
    }

    #[test]
    fn units_and_buyers_follow_sales_holds_and_refunds() {
        let (units, parts) = after(&[
            "stock_set - - 50",
            "reserved ann - 2",
            "reserved - - 1",
            "hold_created ann a 3",
            "hold_confirmed ann a 3",
            r#"hold_refunded ann a 1 {"quantity":3,"refunded":0}"#,
            "hold_created bob b 4",
            "hold_extended bob b 4",
            "hold_expired bob older 5",
        ]);
        assert_eq!(units, Units { released: 5, held: -1 });
        assert_eq!(parts.buyers[&0], BTreeMap::from([("ann".into(), 4), ("bob".into(), -1)]));
        let states: Vec<_> =
            parts.holds.values().map(|hold| (hold.state, hold.created_at, hold.refunded)).collect();
        assert_eq!(
            states,
            [("confirmed", Some(4), Some(1)), ("held", Some(7), None), ("expired", None, None)]
        );
    }

    #[test]
    fn purchases_are_counted_by_tally_and_a_deletion_ends_them() {
        let events = [
            "reserved ann o 2",
            r#"reserved ann - 3 {"tally":1}"#,
            "hold_refunded ann o 1",
            "stock_deleted - - 4",
            r#"reserved ann - 5 {"tally":2}"#,
        ];
        let counts = |events: &[&str]| {
            let (units, parts) = after(events);
            let counts = parts.buyers.iter().map(|(&tally, counts)| (tally, counts["ann"]));
            (units.released, parts.is_deleted, Vec::from_iter(counts))
        };
        assert_eq!(counts(&events[..3]), (4, false, vec![(0, 1), (1, 3)]));
        assert_eq!(counts(&events), (5, true, vec![(2, 5)]));
    }

    #[test]
    fn an_id_that_is_used_again_starts_afresh() {
        let (_, parts) = after(&[
            "reserved ann h 2",
            "hold_refunded ann h 2",
            r#"hold_created bob h 1 {"expires_at":9}"#,
        ]);
        let (created_at, user_id) = (Some(3), Some("bob".into()));
        let expected = Hold {
            created_at,
            state: "held",
            user_id,
            quantity: 1,
            expires_at: Some(9),
            ..Hold::default()
        };
        assert_eq!(parts.holds["h"], expected);
    }

    #[test]
    fn a_refund_renews_the_retention_of_an_order_but_not_of_an_item_of_a_cart() {
        let (_, parts) = after(&[
            "reserved ann order 2",
            r#"hold_created ann cart 2 {"expires_at":9,"cart_item":1,"cart_size":2}"#,
            "hold_confirmed ann cart 2",
            r#"hold_refunded ann cart 2 {"quantity":2,"refunded":0,"origin":"cart"}"#,
            r#"hold_refunded ann order 1 {"quantity":2,"refunded":1,"origin":"order"}"#,
        ]);
        let ends: Vec<_> =
            parts.holds.values().map(|hold| (hold.state, hold.finished_at)).collect();
        assert_eq!(ends, [("refunded", Some(3)), ("refunded", Some(5))]);
    }

    #[test]
    fn a_hold_with_no_deadline_is_a_loss_only_while_it_is_held() {
        let layout = Layout { partitions: 1, placing: Placing::ByTag };
        let is_lost =
            |events: &[&str]| GoodRow::losses("g", &after(events).1, true, layout)[0].1.is_some();
        assert!(is_lost(&["hold_created ann h 2"]));
        assert!(!is_lost(&["hold_created ann h 2", "hold_cancelled ann h 2"]));
        assert!(!is_lost(&[r#"hold_created ann h 2 {"expires_at":9}"#]));
    }
}
