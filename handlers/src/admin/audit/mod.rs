//! Checks that every cent, unit and prize is accounted for: in Redis, in SQL, and between the two.
//!
//! It may run beside callers. Each record's fields are read in one step, and its revision tells whether the
//! ledger's row is of the same moment.

mod findings;
mod inspection;
mod subject;

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use ranknode_store::{Error, Phase, Store};
use sqlx::query_as;
use tokio::sync::mpsc;

use crate::ledger::{LONG_QUERY_WAIT, Ledger};
pub(crate) use findings::{Findings, Report};
pub(crate) use inspection::Inspection;
pub(crate) use subject::{Audited, add_up, by_revision};

/// A subject's audit, which it submits to the inventory.
pub(crate) struct Auditor {
    pub name: &'static str,
    pub run: Run,
}

/// Tells its last argument of each mismatch, and returns the number of records in Redis.
type Run =
    for<'a> fn(&'a Store, Option<&'a Ledger>, &'a Report) -> BoxFuture<'a, Result<u64, Error>>;

inventory::collect!(Auditor);

/// What an audit covered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Audit {
    /// The envelopes in Redis.
    pub envelopes: u64,
    /// The goods in Redis.
    pub goods: u64,
    /// The balances in Redis, which has none that is 0.
    pub balances: u64,
    /// The events in the ledger, if one was given.
    pub events: Option<u64>,
    /// The mismatches that were reported.
    pub mismatches: u64,
}

/// Audits a store and its ledger, and tells `report` of each mismatch.
///
/// `store` must not also serve callers, since a batch that it shared with them could show a record whose
/// other keys are written only at the batch's end.
pub async fn audit(
    store: &Store,
    ledger: Option<&Ledger>,
    mut report: impl FnMut(&str),
) -> Result<Audit, Error> {
    store.require_whole()?;
    if store.read_records().await?.iter().any(|record| record.phase == Phase::Healing) {
        return Err(Error::Setup(
            "Redis is being healed from the ledger: run the audit once that has ended".into(),
        ));
    }
    let mut mismatches = 0;
    let mut report = |mismatch: &str| {
        mismatches += 1;
        report(mismatch);
    };
    let auditors: BTreeMap<_, _> =
        inventory::iter::<Auditor>.into_iter().map(|auditor| (auditor.name, auditor)).collect();
    // Mismatches come through a channel, so that `report` need not be `Send` as the auditors' futures are.
    let (sender, mut receiver) = mpsc::channel::<String>(1);
    let run_all = async move {
        let mut counts = BTreeMap::new();
        for (name, auditor) in auditors {
            counts.insert(name, (auditor.run)(store, ledger, &sender).await?);
        }
        Ok::<_, Error>(counts)
    };
    let report_all = async {
        while let Some(mismatch) = receiver.recv().await {
            report(&mismatch);
        }
    };
    let counts = tokio::join!(run_all, report_all).0?;
    let mut events = None;
    if let Some(ledger) = ledger {
        const COUNT: &str = "SELECT last_seq, (SELECT COUNT(*) FROM events) FROM ledger";
        let (recorded, present): (i64, i64) =
            ledger.database().fetch(LONG_QUERY_WAIT, query_as(COUNT)).await?[0];
        if recorded != present {
            report(&format!("the ledger recorded {recorded} events, but has {present}"));
        }
        events = Some(present as u64);
    }
    Ok(Audit {
        envelopes: counts["envelope"],
        goods: counts["good"],
        balances: counts["balances"],
        events,
        mismatches,
    })
}
