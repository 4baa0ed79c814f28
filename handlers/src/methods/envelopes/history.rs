//! What an envelope's events come to: its cents and its grabs.

use std::collections::BTreeMap;

use futures_util::FutureExt;
use ranknode_protocol::types::EventKind::{self, EnvelopeCreated, EnvelopeRefunded, Grabbed};
use ranknode_protocol::types::Split;
use ranknode_store::modules::Module;
use ranknode_store::{Error, Layout, lua};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::events::EnvelopeRow;
use super::{StoredOptions, split};
use crate::erasure::Eraser;
use crate::ledger::events::Event;
use crate::recovery::subject::{Subject, Totals};

/// What events put into an envelope and take out of it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Cents {
    pub created: i64,
    pub grabs: i64,
    pub grabbed: i64,
    pub refunded: i64,
}

/// What `heal.lua` replays.
#[derive(Default, Serialize)]
pub(crate) struct Parts {
    /// Whether the event that makes the envelope is among them.
    is_new: bool,
    is_refunded: bool,
    /// Each has its user, its cents and its time, in their order.
    grabs: Vec<(String, i64, i64)>,
}

/// What `heal.lua` restores.
#[derive(Serialize)]
struct EnvelopeTotals {
    row: EnvelopeRow,
    /// The time of its last event.
    moved_at: i64,
    /// How it is split. If its first event has no details, Redis may still know.
    split: Option<&'static str>,
    /// Its bounds and metadata, if it has any.
    options: Option<StoredOptions>,
    /// The shares that are left, cut afresh in each way that it may be split.
    shares: BTreeMap<&'static str, Vec<i64>>,
}

/// The details of an `envelope_created` event.
#[derive(Deserialize)]
struct Details {
    split: Split,
    #[serde(flatten)]
    options: StoredOptions,
}

impl Subject for EnvelopeRow {
    const NAME: &str = "envelope";
    const KINDS: &[EventKind] = &[EnvelopeCreated, Grabbed, EnvelopeRefunded];
    const HEALER: Module = lua!("heal");
    const ERASER: Eraser = Eraser {
        lua: lua!("erase"),
        rows: Some(|renaming, sql, _| {
            renaming.in_table(sql, "envelopes", "envelope_id", "sender_id").boxed()
        }),
    };
    const MORE_COLUMNS: &str = ", COALESCE((SELECT at_ms FROM events WHERE seq = r.last_seq), 0) AS moved_at_ms, \
        (SELECT details FROM event_details WHERE seq = (SELECT MIN(e.seq) FROM events e \
          WHERE e.target_id = r.envelope_id AND e.seq >= r.first_seq AND e.kind = 'envelope_created')) AS first_details";

    type Sums = Cents;
    type Parts = Parts;

    fn apply(event: &Event, cents: &mut Cents, parts: &mut Parts) {
        let sum = match event.kind {
            EnvelopeCreated => {
                parts.is_new = true;
                &mut cents.created
            }
            Grabbed => {
                cents.grabs += 1;
                parts.grabs.push((
                    event.user_id.clone().unwrap_or_default(),
                    event.amount,
                    event.at_ms,
                ));
                &mut cents.grabbed
            }
            _ => {
                parts.is_refunded = true;
                &mut cents.refunded
            }
        };
        *sum = sum.saturating_add(event.amount);
    }

    fn totals(self, selected: &AnyRow) -> Result<Totals, Error> {
        let details = selected.try_get::<Option<String>, _>("first_details")?;
        let details = details.and_then(|json| serde_json::from_str::<Details>(&json).ok());
        let Self { grabbed_count_before: grabs, grabbed_amount_before: cents, first_seq, .. } =
            self;
        let older_than_ledger = (grabs > 0 && self.state == "open").then(|| {
            format!(
                "{grabs} shares of {cents} cents in all were grabbed before the ledger; they stay taken, but who has \
                 them is lost"
            )
        });
        let (rows, moved_at) = (self.shares_left() + 1, selected.try_get("moved_at_ms")?);
        Ok(Totals {
            rows,
            older_than_ledger,
            needs: self.currency.clone().filter(|_| self.state == "open"),
            ..Totals::new(first_seq, move || self.with_shares(details, moved_at))
        })
    }

    fn losses(_: &str, _: &Parts, has_row: bool, _: Layout) -> Vec<(String, Option<String>)> {
        let loss =
            "it is a bare list, so the ledger has its grabs but not the shares that are left";
        Vec::from_iter((!has_row).then(|| (String::new(), Some(loss.to_owned()))))
    }
}

impl EnvelopeRow {
    fn shares_left(&self) -> i64 {
        (self.count - self.grabbed_count).min(self.remaining).max(0)
    }

    fn with_shares(self, details: Option<Details>, moved_at: i64) -> EnvelopeTotals {
        let (known, options) = details.map(|details| (details.split, details.options)).unzip();
        let (options, left) = (options.unwrap_or_default(), self.shares_left());
        let cut = |split: Split| {
            let shares = (left > 0).then(|| {
                // An earlier release could merge two histories, after which what is left may not fit the bounds.
                let bounds = options.bounds().widened_for(self.remaining, left);
                split::shares(split, self.remaining, left, bounds, &mut rand::rng())
            });
            (split.as_str(), shares.and_then(Result::ok).unwrap_or_default())
        };
        let ways = known.map_or(vec![Split::Random, Split::Equal], |split| vec![split]);
        let shares = ways.into_iter().map(cut).collect();
        EnvelopeTotals {
            row: self,
            moved_at,
            split: known.map(Split::as_str),
            options: options.if_any(),
            shares,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recovery::subject::fold;

    #[test]
    fn cents_are_summed_by_kind_and_grabs_keep_their_order() {
        let words = [
            "envelope_created host - 90",
            "grabbed bob - 50",
            "grabbed ann - 10",
            "envelope_refunded host - 30",
        ];
        let events: Vec<_> =
            (1..).zip(words).map(|(at, words)| Event::from_words(at, words)).collect();
        let (cents, parts) = fold::<EnvelopeRow>(&events);
        assert_eq!(cents, Cents { created: 90, grabs: 2, grabbed: 60, refunded: 30 });
        assert_eq!(
            (parts.is_new, parts.grabs),
            (true, vec![("bob".into(), 50, 2), ("ann".into(), 10, 3)])
        );
        assert!(!fold::<EnvelopeRow>(&events[1..]).1.is_new);
    }

    #[test]
    fn what_is_left_is_cut_within_the_bounds_or_in_both_ways_if_the_split_is_unknown() {
        let row =
            || EnvelopeRow { count: 5, grabbed_count: 2, remaining: 30, ..EnvelopeRow::default() };
        let details = serde_json::from_str(r#"{"split":"random","min_share":10}"#).unwrap();
        assert_eq!(row().with_shares(details, 0).shares, BTreeMap::from([("random", vec![10; 3])]));
        let shares = row().with_shares(None, 0).shares;
        assert_eq!((&shares["equal"], shares["random"].iter().sum()), (&vec![10; 3], 30));
    }
}
