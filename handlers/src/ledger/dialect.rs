//! All that differs between the three databases.

use ranknode_store::Error;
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
    /// Makes the commits of SQLite and PostgreSQL durable, and has a server disconnect a drainer that hangs
    /// while it holds the ledger's lock, since every node's movements wait for that.
    pub(super) fn session_settings(self) -> &'static str {
        match self {
            Self::Sqlite => {
                // A large commit fits in the cache, and several share the copying of the log to the file.
                // What is deleted is overwritten, so that an erased id does not stay in the file.
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384; \
                 PRAGMA wal_autocheckpoint = 8192; PRAGMA secure_delete = ON"
            }
            Self::MySql => "SET SESSION wait_timeout = 10",
            // The values other than "off" all wait for the local disk, and are the operator's choice about standbys.
            Self::Postgres => {
                "SET idle_in_transaction_session_timeout = '10s'; SELECT set_config('synchronous_commit', \
                 COALESCE(NULLIF(current_setting('synchronous_commit'), 'off'), 'on'), false)"
            }
        }
    }

    /// Refuses a server that would report a commit before it is on disk. No MySQL session can set that for itself.
    pub async fn require_durable(self, sql: &mut AnyConnection) -> Result<(), Error> {
        if self == Self::MySql {
            MySqlFlush::of(sql).await?;
        }
        Ok(())
    }

    /// Has the transaction's commit wait until every commit that it has seen is on disk. Only MySQL can show
    /// one earlier.
    pub async fn make_durable(self, sql: &mut Transaction<'_, Any>) -> Result<(), Error> {
        // InnoDB flushes at a commit only if that has changed a row. Nobody else sees this one or waits for it.
        const CHANGE_A_ROW: &str = "INSERT INTO event_details (seq, details) \
            VALUES (-CAST(CONNECTION_ID() AS SIGNED), ''); \
            DELETE FROM event_details WHERE seq = -CAST(CONNECTION_ID() AS SIGNED)";

        if self == Self::MySql && MySqlFlush::of(sql).await? == MySqlFlush::BeforeReply {
            sql.execute(CHANGE_A_ROW).await?;
        }
        Ok(())
    }

    /// Waits until the events that `sql` has read are on disk.
    pub async fn flush_events_read(self, sql: &mut AnyConnection) -> Result<(), Error> {
        if self == Self::MySql {
            let mut sql = sql.begin().await?;
            self.make_durable(&mut sql).await?;
            sql.commit().await?;
        }
        Ok(())
    }

    /// What the operator should know, if PostgreSQL's settings keep commits from the disk.
    pub(super) async fn durability_warning(
        self,
        sql: &mut AnyConnection,
    ) -> Result<Option<String>, Error> {
        const FSYNC: &str = "SELECT current_setting('fsync')";
        let is_off = self == Self::Postgres
            && query_scalar::<_, String>(FSYNC).fetch_one(sql).await? == "off";
        Ok(is_off.then(|| {
            "PostgreSQL has fsync off, so a power cut can lose events: turn it on".to_owned()
        }))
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
    pub fn or_update(self, key: &str, changing: &[&str]) -> String {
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
}

/// When a MySQL server has a commit on disk.
#[derive(PartialEq)]
enum MySqlFlush {
    /// Its binary log is flushed first, and a crash is mended from that.
    BeforeVisible,
    /// Before the session that commits is answered, but after other sessions can read its changes.
    BeforeReply,
}

impl MySqlFlush {
    /// It fails if that is any later.
    async fn of(sql: &mut AnyConnection) -> Result<Self, Error> {
        const SETTINGS: &str = "SELECT CAST(@@innodb_flush_log_at_trx_commit AS SIGNED), \
            CAST(@@log_bin AS SIGNED), CAST(@@sync_binlog AS SIGNED)";

        let (at_commit, log_bin, sync_binlog): (i64, i64, i64) =
            query_as(SETTINGS).fetch_one(sql).await?;
        // With a binary log, a crash also undoes a commit that is not flushed to that log.
        match (at_commit, log_bin, sync_binlog) {
            (1 | 3, 1, 1) => Ok(Self::BeforeVisible),
            (1, 0, _) | (3, _, _) => Ok(Self::BeforeReply),
            _ => Err(Error::LedgerRefusal(
                "MySQL does not flush each commit, so a crash could take back a sale: run SET GLOBAL \
                 innodb_flush_log_at_trx_commit = 1, GLOBAL sync_binlog = 1, and put both in its option file"
                    .to_owned(),
            )),
        }
    }
}
