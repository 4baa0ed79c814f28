//! One attempt to run a batch on one connection, and what is known afterwards of whether it ran.

use std::time::Duration;

use bytes::Bytes;
use redis::{RedisError, Value, cmd};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use crate::connection::Connection;
use crate::library;
use crate::packing::take;
use crate::shared::Shared;

/// What the runner answers.
pub(crate) struct Run {
    /// The calls' notes and values.
    pub results: Bytes,
    pub report: Report,
}

/// What the runner says of a run as a whole, in the order that `runner.lua` packs it.
#[derive(Default)]
pub(crate) struct Report {
    /// The run wrote, so `WAIT` tells whether the replicas have it.
    pub has_written: bool,
    /// The journal entry that the ledger must have before any movement is answered. Empty if there is none.
    pub awaited_entry: String,
    pub trouble: Trouble,
}

/// The part of a report that a run leaves out if all is well.
#[derive(Default, Deserialize)]
pub(crate) struct Trouble {
    /// The results are those of an earlier attempt, and there is no write for `WAIT` to wait for.
    is_unconfirmable: bool,
    /// The key that remembers this writer's last batch holds something else.
    pub is_writer_damaged: bool,
    /// The run found that Redis has lost the partition's data.
    pub was_emptied: bool,
    /// Why the run could not write. Empty if it could.
    pub write_refusal: String,
    /// A failure that the run passed over, such as a damaged hold that was due. Empty if there was none.
    pub skipped_failure: ByteBuf,
}

/// Why an attempt gave no results that can be acknowledged.
pub(crate) enum Failure {
    /// Redis did not run it.
    NotRun(RedisError),
    /// Redis lacks the library, and has refused to load it.
    NotLoaded(RedisError),
    /// It may have run, or may still.
    Unanswered(RedisError),
    /// It ran, but only this many replicas are known to have it.
    Unconfirmed(Run, u16),
    /// The runner itself failed, perhaps after some of the calls.
    Crashed(String),
}

impl Failure {
    /// The same failure of something that goes ahead of a batch, which therefore has not run.
    pub fn before_the_batch(self) -> Self {
        match self {
            Self::Unanswered(error) => Self::NotRun(error),
            other => other,
        }
    }
}

impl Run {
    pub fn met_replica(&self) -> bool {
        self.report.trouble.write_refusal.starts_with("READONLY")
    }

    /// Waits up to `wait` until `needed` replicas have the run's writes.
    pub async fn confirm(
        self,
        connection: &mut Connection,
        needed: u16,
        wait: Duration,
    ) -> Result<Self, Failure> {
        let replicas = if self.report.trouble.is_unconfirmable {
            0
        } else if self.report.has_written && needed > 0 {
            let millis = wait.as_millis() as u64;
            connection
                .query(cmd("WAIT").arg(needed).arg(millis))
                .await
                .map_err(Failure::Unanswered)?
        } else {
            needed
        };
        if replicas < needed { Err(Failure::Unconfirmed(self, replicas)) } else { Ok(self) }
    }
}

/// Runs a batch's `header` and `contents`.
pub(crate) async fn run(
    shared: &Shared,
    connection: &mut Connection,
    declared_key: &str,
    header: &[u8],
    contents: &[u8],
) -> Result<Run, Failure> {
    match library::run(shared, connection, declared_key, header, contents).await? {
        Value::BulkString(cause) => Err(Failure::Crashed(String::from_utf8_lossy(&cause).into())),
        reply => parse(reply).ok_or_else(|| Failure::Crashed("its reply is malformed".into())),
    }
}

fn parse(reply: Value) -> Option<Run> {
    let Value::Array(parts) = reply else { return None };
    let [Value::BulkString(report), Value::BulkString(results)] =
        <[Value; 2]>::try_from(parts).ok()?
    else {
        return None;
    };
    let fields = &mut &report[..];
    let (has_written, awaited_entry) = (take(fields)?, take(fields)?);
    let trouble = take::<Option<_>>(fields)?.unwrap_or_default();
    Some(Run { results: results.into(), report: Report { has_written, awaited_entry, trouble } })
}
