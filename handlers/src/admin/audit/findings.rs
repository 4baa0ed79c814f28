//! What an audit finds wrong with one record.

use std::fmt::{Debug, Display};

use tokio::sync::mpsc;

use crate::ledger::events::RecordId;

/// Takes the mismatches of an audit.
pub(crate) type Report = mpsc::Sender<String>;

/// The mismatches, each as a sentence.
#[derive(Default)]
pub(crate) struct Findings(pub Vec<String>);

impl Findings {
    pub async fn send(self, report: &Report, subject: &str, id: &RecordId) {
        for mismatch in self.0 {
            // The receiver outlives the audit.
            let _ = report.send(format!("{subject} {id}: {mismatch}")).await;
        }
    }

    pub fn add(&mut self, mismatch: impl Display) {
        self.0.push(mismatch.to_string());
    }

    /// `one` and `other` are each the name that a mismatch gives a value, and that value.
    pub fn expect_equal<T: PartialEq + Debug>(&mut self, one: (&str, T), other: (&str, T)) {
        if one.1 != other.1 {
            self.add(format_args!("{} is {:?}, but {} is {:?}", one.0, one.1, other.0, other.1));
        }
    }

    pub fn expect_same<T: PartialEq + Debug>(&mut self, field: &str, in_redis: T, in_sql: T) {
        if in_redis != in_sql {
            self.add(format_args!("{field} is {in_redis:?} in Redis, but {in_sql:?} in SQL"));
        }
    }
}
