//! The audit of envelopes. It checks that an envelope's amount is what was grabbed, plus what
//! remains, plus what was refunded.

use ranknode_store::{Effect, Operation, lua};
use serde::Deserialize;

use super::events::EnvelopeRow;
use super::history::Cents;
use crate::admin::audit::{Audited, Findings, Inspection};

static INSPECT: Operation<Option<Inspection<Envelope>>> =
    Operation::internal(lua!("audit"), Effect::Read);

#[derive(Deserialize)]
pub(super) struct Envelope {
    amount: i64,
    count: i64,
    grabbed_count: i64,
    remaining: i64,
    refunded: i64,
    state: String,
    created_at: i64,
    currency: Option<String>,
    ledger: Option<String>,
    revision: Option<i64>,
    shares: i64,
    grabs: i64,
    listed_grabs: i64,
    has_deadline: bool,
}

impl Audited for Envelope {
    type Row = EnvelopeRow;

    fn inspection() -> &'static Operation<Option<Inspection<Self>>> {
        &INSPECT
    }

    fn recorded_as(&self) -> Option<(&str, i64)> {
        self.ledger.as_deref().zip(self.revision)
    }

    fn revision_of(&self, row: &EnvelopeRow) -> Option<i64> {
        (row.created_at_ms == self.created_at).then_some(row.revision)
    }

    fn is_live(row: &EnvelopeRow) -> bool {
        row.state == "open"
    }

    fn check(&self, sums: Option<&[i64]>, findings: &mut Findings) {
        if let Some(&[in_shares, grabbed]) = sums {
            let parts = grabbed.saturating_add(self.remaining).saturating_add(self.refunded);
            findings
                .expect_equal(("amount", self.amount), ("grabbed + remaining + refunded", parts));
            findings
                .expect_equal(("remaining", self.remaining), ("the sum of its shares", in_shares));
        }
        let grabbed_count = ("grabbed_count", self.grabbed_count);
        findings.expect_equal(grabbed_count, ("the number of its grabs", self.grabs));
        findings
            .expect_equal(grabbed_count, ("the length of its list of grabs", self.listed_grabs));
        if self.state == "open" {
            // An earlier release could merge two histories, and leave fewer cents than shares.
            let left = (self.count - self.grabs).clamp(0, self.remaining.max(0));
            findings
                .expect_equal(("the number of its shares", self.shares), ("count - grabs", left));
            if !self.has_deadline {
                findings.add("it is open, but missing from the deadlines");
            }
        }
    }

    fn compare(&self, row: &EnvelopeRow, findings: &mut Findings) {
        findings.expect_same("amount", self.amount, row.amount);
        findings.expect_same("count", self.count, row.count);
        findings.expect_same("grabbed_count", self.grabbed_count, row.grabbed_count);
        findings.expect_same("remaining", self.remaining, row.remaining);
        findings.expect_same("refunded", self.refunded, row.refunded);
        findings.expect_same("state", &self.state, &row.state);
        findings.expect_same("currency", &self.currency, &row.currency);
    }

    fn check_row(row: &EnvelopeRow, sums: &Cents, findings: &mut Findings) {
        let Cents { grabs, grabbed, refunded, created } = *sums;
        // An envelope that is older than the ledger has no `envelope_created` event.
        if created != 0 {
            findings.expect_equal(("in SQL, amount", row.amount), ("what was put in", created));
        }
        let parts = [row.grabbed_amount_before, grabbed, row.remaining, row.refunded];
        findings.expect_equal(
            ("in SQL, amount", row.amount),
            ("grabbed + remaining + refunded", parts.into_iter().fold(0, i64::saturating_add)),
        );
        findings.expect_equal(
            ("in SQL, grabbed_count", row.grabbed_count),
            ("the number of its grabs", row.grabbed_count_before.saturating_add(grabs)),
        );
        findings
            .expect_equal(("in SQL, refunded", row.refunded), ("the sum of its refunds", refunded));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_must_be_the_sum_of_its_events_and_of_what_came_before_the_ledger() {
        let row = EnvelopeRow {
            amount: 90,
            grabbed_count: 2,
            refunded: 30,
            grabbed_count_before: 1,
            grabbed_amount_before: 25,
            ..EnvelopeRow::default()
        };
        let mismatches = |grabbed| {
            let mut findings = Findings::default();
            Envelope::check_row(
                &row,
                &Cents { grabs: 1, grabbed, refunded: 30, created: 0 },
                &mut findings,
            );
            findings.0
        };
        assert_eq!(mismatches(35), [""; 0]);
        assert_eq!(
            mismatches(34),
            ["in SQL, amount is 90, but grabbed + remaining + refunded is 89"]
        );
    }
}
