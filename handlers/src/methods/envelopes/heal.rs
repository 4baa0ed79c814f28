//! What healing needs to know of envelopes.

use std::collections::BTreeMap;

use ranknode_protocol::types::EventKind::{self, EnvelopeCreated, EnvelopeRefunded, Grabbed};
use ranknode_protocol::types::Split;
use ranknode_store::script::Module;
use ranknode_store::{Error, lua};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row, query_as};

use super::events::EnvelopeRow;
use super::{StoredOptions, merge, split};
use crate::ledger::healing::subject::{Healable, Healer, History, Loss, State};

inventory::submit!(Healer::of::<EnvelopeRow>());

/// What `heal.lua` restores.
#[derive(Serialize)]
struct EnvelopeState {
    row: EnvelopeRow,
    /// An envelope in Redis that was made before this time is another one with the same id.
    first_created_at: i64,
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

impl Healable for EnvelopeRow {
    const NAME: &str = "envelope";
    const KINDS: &[EventKind] = &[EnvelopeCreated, Grabbed, EnvelopeRefunded];
    const LUA: Module = lua!("heal");
    const MORE_COLUMNS: &str = ", COALESCE((SELECT at_ms FROM events WHERE seq = r.last_seq), 0) AS moved_at_ms, \
        (SELECT details FROM event_details WHERE seq = (SELECT MIN(e.seq) FROM events e \
          WHERE e.target_id = r.envelope_id AND e.seq >= r.first_seq AND e.kind = 'envelope_created')) AS first_details";

    fn state(rows: Vec<Self>, last: &AnyRow, history: History) -> Result<State, Error> {
        let rows = &rows[merge::first_of_latest(&rows, history)..];
        let (row, first_created_at) = (rows[rows.len() - 1].clone(), rows[0].created_at_ms);
        let first_seq = rows.iter().map(|row| row.first_seq).min().unwrap_or_default();
        let details = last.try_get::<Option<String>, _>("first_details")?;
        let details = details.and_then(|json| serde_json::from_str::<Details>(&json).ok());
        let (known, options) = details.map(|details| (details.split, details.options)).unzip();
        let options = options.unwrap_or_default();
        let moved_at = last.try_get("moved_at_ms")?;
        let left = (row.count - row.grabbed_count).min(row.remaining).max(0);
        Ok(State::new(first_seq, left + 1, move || {
            let cut = |split: Split| {
                let shares = (left > 0).then(|| {
                    // After a merge, what is left may not fit the bounds.
                    let bounds = options.bounds().widened_for(row.remaining, left);
                    split::shares(split, row.remaining, left, bounds, &mut rand::rng())
                });
                (split.as_str(), shares.and_then(Result::ok).unwrap_or_default())
            };
            let ways = known.map_or(vec![Split::Random, Split::Equal], |split| vec![split]);
            let shares = ways.into_iter().map(cut).collect();
            EnvelopeState {
                row,
                first_created_at,
                moved_at,
                split: known.map(Split::as_str),
                options: options.if_any(),
                shares,
            }
        }))
    }

    async fn merge(
        sql: &mut AnyConnection,
        history: History,
        rows: &mut [Self],
    ) -> Result<(), Error> {
        let first = merge::first_of_latest(rows, history);
        merge::merge(sql, history, &mut rows[first..]).await
    }

    async fn excess(
        sql: &mut AnyConnection,
        history: History,
        id: &str,
        rows: &[Self],
        first_seq: i64,
    ) -> Result<Vec<String>, Error> {
        merge::excess(sql, history, id, &rows[merge::first_of_latest(rows, history)..], first_seq)
            .await
    }

    async fn losses(
        sql: &mut AnyConnection,
        history: History,
        first_seq: i64,
    ) -> Result<Vec<Loss>, Error> {
        let select = history.dialect.statement(&format!(
            "SELECT target_id, MAX(seq), COUNT(*) FROM events e WHERE seq >= ? AND kind = '{Grabbed}' \
             AND NOT EXISTS (SELECT 1 FROM envelopes WHERE envelope_id = e.target_id) \
             GROUP BY target_id ORDER BY target_id"
        ));
        let bare: Vec<(String, i64, i64)> =
            query_as(select).bind(first_seq).fetch_all(&mut *sql).await?;
        let bare = bare.into_iter().map(|(id, seq, grabs)| {
            let description =
                format!("it is a bare list, so the ledger has {grabs} of its grabs but not the shares that are left");
            Loss { id, seq, description, unless_in_partition_of: None }
        });
        let mut losses: Vec<_> = bare.collect();
        if first_seq == 1 {
            let select = "SELECT envelope_id, first_seq, grabbed_count_before, grabbed_amount_before \
                FROM envelopes WHERE grabbed_count_before > 0 AND state = 'open' ORDER BY envelope_id";
            let older: Vec<(String, i64, i64, i64)> = query_as(select).fetch_all(sql).await?;
            losses.extend(older.into_iter().map(|(id, seq, grabs, cents)| {
                let description = format!(
                    "{grabs} shares of {cents} cents in all were grabbed before the ledger; they stay \
                     taken, but who has them is lost"
                );
                Loss { id, seq, description, unless_in_partition_of: None }
            }));
        }
        Ok(losses)
    }
}
