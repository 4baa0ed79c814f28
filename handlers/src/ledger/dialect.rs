//! All that differs between the three databases.

use std::time::Duration;

use sqlx::{AnyConnection, AssertSqlSafe, Executor, query_scalar};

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

    /// Has the open transaction's commit wait for the disk. Where no session can ask for that, it returns
    /// how long after the commit the server will have flushed it.
    pub(super) async fn make_durable(
        self,
        sql: &mut AnyConnection,
    ) -> sqlx::Result<Option<Duration>> {
        // The other settings all wait for the local disk, and are the operator's choice about standbys.
        const POSTGRES: &str = "SELECT set_config('synchronous_commit', 'on', true) \
            WHERE current_setting('synchronous_commit') = 'off'";
        // With a binary log, a crash also undoes a commit that is not flushed to that log. The server's
        // flush runs on a timer, which gets 2 s to be late.
        const MYSQL: &str = "SELECT CAST(CASE WHEN @@innodb_flush_log_at_trx_commit = 3 \
            OR (@@innodb_flush_log_at_trx_commit = 1 AND (@@log_bin = 0 OR @@sync_binlog = 1)) \
            THEN 0 ELSE @@innodb_flush_log_at_timeout + 2 END AS SIGNED)";

        let seconds: i64 = match self {
            Self::Sqlite => 0,
            Self::Postgres => sql.execute(POSTGRES).await.map(|_| 0)?,
            Self::MySql => query_scalar(MYSQL).fetch_one(sql).await?,
        };
        Ok((seconds > 0).then(|| Duration::from_secs(seconds.unsigned_abs())))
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
            Self::MySql => self.make_durable(sql).await?.map(|_| {
                "MySQL does not flush each commit, so events stay in Redis until it has, and a crash \
                 can outdate the cursors of followers: set innodb_flush_log_at_trx_commit and \
                 sync_binlog to 1"
            }),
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
