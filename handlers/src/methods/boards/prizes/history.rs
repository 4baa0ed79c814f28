//! What a board's events come to: what it has paid, and the winners of each final period.
//!
//! Only the events since the board was last deleted count.

use std::collections::BTreeMap;

use ranknode_protocol::types::EventKind::{self, BoardDeleted, RewardClaimed, RewardDue};
use ranknode_store::modules::Module;
use ranknode_store::{Error, lua};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::events::PayoutRow;
use crate::erasure::Eraser;
use crate::ledger::events::Event;
use crate::recovery::subject::{Subject, Totals};

/// What `heal.lua` restores.
#[derive(Serialize)]
struct PayoutTotals {
    board: String,
    paid: i64,
    revision: i64,
    /// The part of `paid` that has no events.
    paid_before_ledger: i64,
}

/// What `heal.lua` replays.
#[derive(Default, Serialize)]
pub(crate) struct Parts {
    /// The time of the last deletion, which came before the events of these periods.
    deleted_at: Option<i64>,
    periods: BTreeMap<i64, Period>,
}

#[derive(Default, Serialize)]
struct Period {
    /// When its board was made, and when that ended if all of it is final.
    created_at: i64,
    ends_at: Option<i64>,
    /// A time by which the period is no longer kept.
    gone_at: Option<i64>,
    rewards: Option<String>,
    /// Whether its winners are teams.
    is_team: bool,
    /// Set if any `reward_due` is among the events: the time of their list, and the places that they span.
    begun_at: Option<i64>,
    first_place: Option<i64>,
    next_place: Option<i64>,
    /// Whether the list's last winner is among them.
    is_whole: bool,
    prizes: BTreeMap<String, Prize>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
struct Prize {
    rank: i64,
    amount: i64,
    /// The winner's index in the ranking. A claim that is older than lists of winners has none.
    place: Option<i64>,
    /// Whether its `reward_due` is among the events.
    is_new: bool,
    claimed_at: Option<i64>,
}

/// What `winners.lua` gives the event of a prize.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    number: i64,
    rank: i64,
    place: Option<i64>,
    created_at: i64,
    ends_at: Option<i64>,
    gone_at: Option<i64>,
    rewards: Option<String>,
    begun_at: Option<i64>,
    is_last: bool,
    is_team: bool,
    /// Set if the prize was credited when it became due.
    currency: Option<String>,
}

impl Subject for PayoutRow {
    const NAME: &str = "payouts";
    const KINDS: &[EventKind] = &[RewardDue, RewardClaimed, BoardDeleted];
    const HEALER: Module = lua!("heal");
    const ERASER: Eraser = Eraser { lua: super::super::ERASE, rows: None };
    const MORE_COLUMNS: &str = ", (SELECT COALESCE(MAX(seq), 0) FROM events \
        WHERE target_id = r.board AND kind = 'board_deleted') AS deleted_seq";

    /// The change of what the board has paid.
    type Sums = i64;
    type Parts = Parts;

    fn apply(event: &Event, paid: &mut i64, parts: &mut Parts) {
        if event.kind == BoardDeleted {
            *paid = paid.saturating_sub(event.amount);
            *parts = Parts { deleted_at: Some(event.at_ms), periods: BTreeMap::new() };
            return;
        }
        let details: Details = event.details();
        let period = parts.periods.entry(details.number).or_default();
        (period.created_at, period.ends_at, period.gone_at) =
            (details.created_at, details.ends_at, details.gone_at);
        period.is_team = details.is_team;
        period.rewards = details.rewards.or(period.rewards.take());
        let prize = period.prizes.entry(event.user_id.clone().unwrap_or_default()).or_default();
        (prize.rank, prize.amount, prize.place) = (details.rank, event.amount, details.place);
        if event.kind == RewardClaimed || details.currency.is_some() {
            *paid = paid.saturating_add(event.amount);
            prize.claimed_at = Some(event.at_ms);
        }
        if event.kind == RewardDue {
            prize.is_new = true;
            (period.begun_at, period.is_whole) = (details.begun_at, details.is_last);
            period.first_place = period.first_place.or(details.place);
            period.next_place = details.place.map(|place| place + 1);
        }
    }

    fn totals(self, selected: &AnyRow) -> Result<Totals, Error> {
        let deleted_seq: i64 = selected.try_get("deleted_seq")?;
        let Self { board, paid, revision, paid_before, .. } = self;
        let paid_before_ledger = if deleted_seq == 0 { paid_before } else { 0 };
        let older_than_ledger = (paid_before_ledger > 0).then(|| {
            format!(
                "prizes of {paid_before} in all were claimed before the ledger, and by whom is lost"
            )
        });
        let totals = PayoutTotals { board, paid, revision, paid_before_ledger };
        Ok(Totals { older_than_ledger, ..Totals::new(deleted_seq, || totals) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recovery::subject::fold;

    const FIRST: &str =
        r#"reward_due ann - 500 {"number":7,"rank":1,"place":0,"begun_at":3,"rewards":"1:500 "}"#;
    const LAST: &str =
        r#"reward_due bob - 100 {"number":7,"rank":1,"place":20,"begun_at":3,"is_last":true}"#;
    const CLAIM: &str = r#"reward_claimed ann - 500 {"number":7,"rank":1,"place":0}"#;

    fn after(events: &[&str]) -> (i64, Parts) {
        let events: Vec<_> =
            (1..).zip(events).map(|(at, words)| Event::from_words(at, words)).collect();
        fold::<PayoutRow>(&events)
    }

    #[test]
    fn a_prize_is_paid_by_its_claim_and_not_by_being_due() {
        let (paid, parts) = after(&[FIRST, CLAIM, LAST]);
        let Period { prizes, rewards, .. } = &parts.periods[&7];
        assert_eq!(
            (paid, rewards.as_deref(), prizes["bob"].claimed_at),
            (500, Some("1:500 "), None)
        );
        assert_eq!(
            prizes["ann"],
            Prize { rank: 1, amount: 500, place: Some(0), is_new: true, claimed_at: Some(2) }
        );
    }

    #[test]
    fn a_prize_with_a_currency_is_paid_by_being_due() {
        let (paid, parts) = after(&[&FIRST.replace('{', r#"{"currency":"coins","#)]);
        let Prize { is_new, claimed_at, .. } = parts.periods[&7].prizes["ann"];
        assert_eq!((paid, is_new, claimed_at), (500, true, Some(1)));
    }

    #[test]
    fn a_list_is_whole_only_with_its_last_winner() {
        let list = |events: &[&str]| {
            let Period { begun_at, next_place, is_whole, .. } = after(events).1.periods[&7];
            (begun_at, next_place, is_whole)
        };
        assert_eq!(list(&[FIRST, CLAIM]), (Some(3), Some(1), false));
        assert_eq!(list(&[FIRST, LAST, CLAIM]), (Some(3), Some(21), true));
        assert_eq!(list(&[CLAIM]), (None, None, false));
    }

    #[test]
    fn a_deletion_ends_all_that_came_before_it() {
        let (paid, parts) = after(&[FIRST, CLAIM, "board_deleted - - 500", LAST]);
        assert_eq!((paid, parts.deleted_at), (0, Some(3)));
        assert!(parts.periods[&7].prizes.keys().eq(["bob"]));
    }
}
