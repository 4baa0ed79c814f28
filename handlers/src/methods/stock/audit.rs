//! The audit of goods. It checks that a good's total covers what is sold and what is held, and that
//! its events add up to both.

use ranknode_store::{Effect, Operation, lua};
use serde::Deserialize;

use super::events::GoodRow;
use super::history::Units;
use crate::admin::audit::{Audited, Findings, Inspection};

static INSPECT: Operation<Option<Inspection<Good>>> =
    Operation::internal(lua!("audit"), Effect::Read);

#[derive(Deserialize)]
pub(super) struct Good {
    total: i64,
    released: i64,
    held: i64,
    price: Option<i64>,
    currency: Option<String>,
    ledger: Option<String>,
    revision: Option<i64>,
}

impl Audited for Good {
    type Row = GoodRow;

    fn inspection() -> &'static Operation<Option<Inspection<Self>>> {
        &INSPECT
    }

    fn recorded_as(&self) -> Option<(&str, i64)> {
        self.ledger.as_deref().zip(self.revision)
    }

    fn revision_of(&self, row: &GoodRow) -> Option<i64> {
        Some(row.revision)
    }

    fn is_live(row: &GoodRow) -> bool {
        row.deleted_at_ms.is_none()
    }

    fn check(&self, sums: Option<&[i64]>, findings: &mut Findings) {
        let Self { total, released, held, .. } = *self;
        if released < 0 || held < 0 || released.saturating_add(held) > total {
            findings.add(format_args!(
                "total is {total}, but released is {released} and held is {held}"
            ));
        }
        if let Some(&[units, broken_carts]) = sums {
            findings.expect_equal(("held", held), ("the sum of its open holds", units));
            if broken_carts > 0 {
                findings.add(format_args!(
                    "{broken_carts} of its open holds are in carts that are not wholly held"
                ));
            }
        }
    }

    fn compare(&self, row: &GoodRow, findings: &mut Findings) {
        findings.expect_same("total", self.total, row.total);
        findings.expect_same("released", self.released, row.released);
        findings.expect_same("held", self.held, row.held);
        findings.expect_same("price", self.price, row.price);
        findings.expect_same("currency", &self.currency, &row.currency);
    }

    fn check_row(row: &GoodRow, &Units { released, held }: &Units, findings: &mut Findings) {
        let (released, held) =
            (row.released_before.saturating_add(released), row.held_before.saturating_add(held));
        findings
            .expect_equal(("in SQL, released", row.released), ("the sum of its events", released));
        findings.expect_equal(("in SQL, held", row.held), ("the sum of its events", held));
    }
}
