//! All that differs between the three databases.

use sqlx::migrate::Migrator;
use sqlx::{AssertSqlSafe, migrate};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Sqlite,
    MySql,
    Postgres,
}

impl Dialect {
    pub(super) fn migrator(self) -> Migrator {
        match self {
            Self::Sqlite => migrate!("src/ledger/migrations/sqlite"),
            Self::MySql => migrate!("src/ledger/migrations/mysql"),
            Self::Postgres => migrate!("src/ledger/migrations/postgres"),
        }
    }

    /// Makes commits durable, and has the server end a drainer that went silent holding the lock.
    pub(super) fn session_settings(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -8192"
            }
            Self::MySql => "SET SESSION wait_timeout = 60",
            Self::Postgres => "SET idle_in_transaction_session_timeout = '60s'",
        }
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

    /// A sum as a 64-bit integer, which the servers would make a decimal.
    pub fn sum(self, terms: &str) -> String {
        let integer = if self == Self::MySql { "SIGNED" } else { "BIGINT" };
        format!("CAST(COALESCE(SUM({terms}), 0) AS {integer})")
    }
}
