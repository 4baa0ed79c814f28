//! Checks that every cent and unit is accounted for: in Redis, in SQL, and between the two.
//!
//! It may run beside callers. Each record is read in one step, and its revision tells whether the
//! ledger's row is of the same moment.

mod envelopes;
mod goods;
mod subject;

use std::fmt::{Debug, Display};

use futures_util::FutureExt;
use sqlx::query_as;

use crate::{Error, Ledger, Store};
use subject::{QUERY_WAIT, Subject};

/// What an audit covered.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// The envelopes in Redis.
    pub envelopes: u64,
    /// The goods in Redis.
    pub goods: u64,
    /// The events in the ledger, if one was given.
    pub events: Option<u64>,
    /// The mismatches that were reported.
    pub mismatches: u64,
}

/// Audits a store and its ledger, and tells `report` of each mismatch.
///
/// `store` must not also serve callers, whose batches could show a record half written.
pub async fn audit(
    store: &Store,
    ledger: Option<&Ledger>,
    mut report: impl FnMut(&str),
) -> Result<Audit, Error> {
    store.require_whole()?;
    if ledger.is_none() && store.record().ledger.is_some() {
        tracing::warn!("the store has a ledger, which is not checked without --ledger");
    }
    let mut mismatches = 0;
    let mut report = |mismatch: &str| {
        mismatches += 1;
        report(mismatch);
    };
    let envelopes = envelopes::Envelope::audit(store, ledger, &mut report).await?;
    let goods = goods::Good::audit(store, ledger, &mut report).await?;
    let mut events = None;
    if let Some(ledger) = ledger {
        const COUNT: &str = "SELECT last_seq, (SELECT COUNT(*) FROM events) FROM ledger";
        let counts = ledger.database().within(QUERY_WAIT, |sql| {
            async { Ok(query_as::<_, (i64, i64)>(COUNT).fetch_one(sql).await?) }.boxed()
        });
        let (recorded, present) = counts.await?;
        if recorded != present {
            report(&format!("the ledger recorded {recorded} events, but has {present}"));
        }
        events = Some(present as u64);
    }
    Ok(Audit { envelopes, goods, events, mismatches })
}

/// The mismatches of one envelope or good.
#[derive(Default)]
struct Findings(Vec<String>);

impl Findings {
    fn add(&mut self, mismatch: impl Display) {
        self.0.push(mismatch.to_string());
    }

    /// Each side is what a value is called, and the value.
    fn expect_equal<T: PartialEq + Debug>(&mut self, one: (&str, T), other: (&str, T)) {
        if one.1 != other.1 {
            self.add(format_args!("{} is {:?}, but {} is {:?}", one.0, one.1, other.0, other.1));
        }
    }

    fn expect_same<T: PartialEq + Debug>(&mut self, field: &str, in_redis: T, in_sql: T) {
        if in_redis != in_sql {
            self.add(format_args!("{field} is {in_redis:?} in Redis, but {in_sql:?} in SQL"));
        }
    }
}
