//! All that differs between the three databases.

use std::time::Duration;

use sqlx::{
    Any, AnyConnection, AssertSqlSafe, Connection, Executor, Transaction, query_as, query_scalar,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Sqlite,
    MySql,
    Postgres,
}

impl Dialect {
    /// Makes SQLite's commits durable, and has MySQL or PostgreSQL disconnect a drainer that hangs while it
    /// holds the ledger's lock.
    pub(super) fn session_settings(self) -> &'static str {
        match self {
            Self::Sqlite => {
                // A large commit fits in the cache, and several share the copying of the log to the file.
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384; \
                 PRAGMA wal_autocheckpoint = 8192"
            }
            Self::MySql => "SET SESSION wait_timeout = 60",
            Self::Postgres => "SET idle_in_transaction_session_timeout = '60s'",
        }
    }

    /// Has the transaction's commit wait until it is on disk, with every commit that it has seen. Where no
    /// session can ask for that, it returns how long after the commit the server will have flushed them.
    pub(super) async fn make_durable(
        self,
        sql: &mut Transaction<'_, Any>,
    ) -> sqlx::Result<Option<Duration>> {
        // The other settings all wait for the local disk, and are the operator's choice about standbys.
        const POSTGRES: &str = "SELECT set_config('synchronous_commit', 'on', true) \
            WHERE current_setting('synchronous_commit') = 'off'";
        // InnoDB flushes at a commit only if that has changed a row. Nobody else sees this one or waits for it.
        const CHANGE_A_ROW: &str = "INSERT INTO event_details (seq, details) \
            VALUES (-CAST(CONNECTION_ID() AS SIGNED), ''); \
            DELETE FROM event_details WHERE seq = -CAST(CONNECTION_ID() AS SIGNED)";

        match self {
            Self::Sqlite => Ok(None),
            Self::Postgres => sql.execute(POSTGRES).await.map(|_| None),
            Self::MySql => match MySqlFlush::of(sql).await? {
                MySqlFlush::BeforeVisible => Ok(None),
                MySqlFlush::BeforeReply => sql.execute(CHANGE_A_ROW).await.map(|_| None),
                MySqlFlush::Within(delay) => Ok(Some(delay)),
            },
        }
    }

    /// Waits until the events that `sql` has read are on disk, or returns how long the server may yet take.
    /// Only MySQL shows them earlier.
    pub(super) async fn flush_events_read(
        self,
        sql: &mut AnyConnection,
    ) -> sqlx::Result<Option<Duration>> {
        if self != Self::MySql {
            return Ok(None);
        }
        let mut sql = sql.begin().await?;
        let flush_delay = self.make_durable(&mut sql).await?;
        sql.commit().await?;
        Ok(flush_delay)
    }

    /// What the operator should know, if the server's settings keep commits from the disk.
    pub(super) async fn durability_warning(
        self,
        sql: &mut AnyConnection,
    ) -> sqlx::Result<Option<&'static str>> {
        Ok(match self {
            Self::Sqlite => None,
            Self::Postgres => {
                let fsync: String = query_scalar("SELECT current_setting('fsync')").fetch_one(sql).await?;
                (fsync == "off").then_some("PostgreSQL has fsync off, so a power cut can lose events: turn it on")
            }
            Self::MySql => matches!(MySqlFlush::of(sql).await?, MySqlFlush::Within(_)).then_some(
                "MySQL does not flush each commit, so events stay in Redis until it has, and a crash \
                 can outdate the cursors of followers: set innodb_flush_log_at_trx_commit and \
                 sync_binlog to 1",
            ),
        })
    }

    /// A statement of our own text, where each `?` is a parameter.
    pub fn statement(self, text: &str) -> AssertSqlSafe<String> {
        AssertSqlSafe(match self {
            Self::Postgres => {
                let numbered = |(number, part)| match number {
                    0 => String::from(part),
                    _ => format!("${number}{part}"),
                };
                text.split('?').enumerate().map(numbered).collect()
            }
            _ => text.to_owned(),
        })
    }

    /// The clause that makes an insert set `changing` in the row that has the same `key`.
    pub(super) fn or_update(self, key: &str, changing: &[&str]) -> String {
        let each = |assign: fn(&&str) -> String| changing.iter().map(assign).collect::<Vec<_>>();
        match self {
            Self::MySql => {
                let assignments = each(|column| format!("{column} = VALUES({column})"));
                format!("ON DUPLICATE KEY UPDATE {}", assignments.join(", "))
            }
            _ => {
                let assignments = each(|column| format!("{column} = excluded.{column}"));
                format!("ON CONFLICT ({key}) DO UPDATE SET {}", assignments.join(", "))
            }
        }
    }

    /// What follows a table's name to have this index used. PostgreSQL takes no hints.
    pub fn index_hint(self, index: &str) -> String {
        match self {
            Self::Sqlite => format!("INDEXED BY {index}"),
            Self::MySql => format!("FORCE INDEX ({index})"),
            Self::Postgres => String::new(),
        }
    }

    /// A sum as a 64-bit integer, which the servers would make a decimal.
    pub fn sum(self, terms: &str) -> String {
        let integer = if self == Self::MySql { "SIGNED" } else { "BIGINT" };
        format!("CAST(COALESCE(SUM({terms}), 0) AS {integer})")
    }
}

/// When a MySQL server has a commit on disk.
enum MySqlFlush {
    /// Its binary log is flushed first, and a crash is mended from that.
    BeforeVisible,
    /// Before the session that commits is answered, but after other sessions can read its changes.
    BeforeReply,
    Within(Duration),
}

impl MySqlFlush {
    async fn of(sql: &mut AnyConnection) -> sqlx::Result<Self> {
        const SETTINGS: &str = "SELECT CAST(@@innodb_flush_log_at_trx_commit AS SIGNED), \
            CAST(@@log_bin AS SIGNED), CAST(@@sync_binlog AS SIGNED), \
            CAST(@@innodb_flush_log_at_timeout AS SIGNED)";
        /// How late the timer of the server's flush may be.
        const LATE_SECONDS: u64 = 2;

        let (at_commit, log_bin, sync_binlog, timer_seconds): (i64, i64, i64, i64) =
            query_as(SETTINGS).fetch_one(sql).await?;
        // With a binary log, a crash also undoes a commit that is not flushed to that log.
        Ok(match (at_commit, log_bin, sync_binlog) {
            (1 | 3, 1, 1) => Self::BeforeVisible,
            (1, 0, _) | (3, _, _) => Self::BeforeReply,
            _ => Self::Within(Duration::from_secs(timer_seconds.unsigned_abs() + LATE_SECONDS)),
        })
    }
}
