//! What a board has paid is the sum of its claims, all of which are for final periods.

use ranknode_store::{Effect, Operation, lua};
use serde::Deserialize;

use super::events::PayoutRow;
use crate::admin::audit::{Audited, Findings, Inspection};

static INSPECT: Operation<Option<Inspection<Payout>>> =
    Operation::internal(lua!("audit"), Effect::Read);

#[derive(Deserialize)]
pub(super) struct Payout {
    paid: i64,
    ledger: Option<String>,
    revision: Option<i64>,
}

impl Audited for Payout {
    type Row = PayoutRow;

    fn inspection() -> &'static Operation<Option<Inspection<Self>>> {
        &INSPECT
    }

    fn recorded_as(&self) -> Option<(&str, i64)> {
        self.ledger.as_deref().zip(self.revision)
    }

    fn revision_of(&self, row: &PayoutRow) -> Option<i64> {
        Some(row.revision)
    }

    fn is_live(row: &PayoutRow) -> bool {
        row.paid > 0
    }

    fn check(&self, sums: Option<&[i64]>, findings: &mut Findings) {
        if let Some(&[claimed, open_claims]) = sums {
            findings.expect_equal(("paid", self.paid), ("the sum of its claims", claimed));
            if open_claims > 0 {
                findings
                    .add(format_args!("{open_claims} claims are for a period that is not final"));
            }
        }
    }

    fn compare(&self, row: &PayoutRow, findings: &mut Findings) {
        findings.expect_same("paid", self.paid, row.paid);
    }

    fn check_row(row: &PayoutRow, paid: &i64, findings: &mut Findings) {
        let left = row.paid_before.saturating_add(*paid);
        findings.expect_equal(("in SQL, paid", row.paid), ("the sum of its claims", left));
    }
}
