//! The ledger's tables: which version a database has, whether it can be given a later one, and giving it.
//!
//! The version is the ledger's own, and can rise while the store's format stays. A node that is running goes on
//! when a later release adds tables, but none starts on a version that it does not know.

use std::time::Duration;

use futures_util::FutureExt;
use ranknode_store::Error;
use sqlx::migrate::{Migrate, MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, Executor, SqlStr, query_scalar};

use super::binding::{Identity, PREPARE_WAIT};
use super::failure::{MYSQL_DENIED, mysql_number};
use super::{Database, Dialect};

/// The version of the tables that this release uses, which is that of its last migration.
const VERSION: u32 = 4;

/// The migration that makes the table `heads`, which some checks read before any migration.
pub(crate) const FIRST_WITH_HEADS: u32 = 2;

/// The third migration takes the ledger to have one history.
pub(crate) const NEEDS_MERGE: &str = "Redis once lost events of the ledger and moved on without them, so the \
    store is left as it was: run the earlier release's `ranknode recover` first, and then upgrade. If the ledger \
    is lost, run that release's `ranknode replace-ledger` instead";

/// How long a migration may take. It can index every event.
const MIGRATION_WAIT: Duration = Duration::from_secs(3_600);

/// Each MySQL privilege that a migration needs, the last version that needs it, and a statement that changes
/// nothing even with it.
const MYSQL_PROBES: [(&str, u32, &str); 7] = [
    ("CREATE", 4, "CREATE TABLE ranknode_absent (a INT, a INT)"),
    ("SELECT", 4, "SELECT a FROM ranknode_absent"),
    ("INSERT", 4, "INSERT INTO ranknode_absent VALUES (1)"),
    ("UPDATE", 3, "UPDATE ranknode_absent SET a = 1"),
    ("ALTER", 4, "ALTER TABLE ranknode_absent ADD a INT"),
    ("INDEX", 2, "CREATE INDEX absent ON ranknode_absent (a)"),
    ("CREATE VIEW", 1, "CREATE VIEW ranknode_probe AS SELECT a FROM ranknode_absent"),
];

impl Database {
    /// Gives the database this release's tables, unless it has them.
    pub async fn migrate(&self) -> Result<(), Error> {
        let dialect = self.dialect;
        self.within(MIGRATION_WAIT, |sql| migrate(sql, dialect).boxed()).await
    }

    /// Refuses a database that lacks some of this release's tables and cannot be given them. It changes nothing.
    pub async fn require_migratable(&self, identity: &Identity) -> Result<(), Error> {
        if identity.has_current_tables() {
            return Ok(());
        }
        let (dialect, present) = (self.dialect, identity.schema_version);
        self.within(PREPARE_WAIT, |sql| require_migratable(sql, dialect, present).boxed()).await
    }
}

impl Identity {
    pub fn has_current_tables(&self) -> bool {
        self.schema_version == VERSION
    }
}

/// The version that the database has, which is 0 if it has no ledger. It needs no right to change anything.
pub(super) async fn version(sql: &mut AnyConnection, dialect: Dialect) -> Result<u32, Error> {
    let count_tables = match dialect {
        Dialect::Sqlite => "SELECT COUNT(*) FROM sqlite_master WHERE name = '_sqlx_migrations'",
        Dialect::Postgres => "SELECT COUNT(to_regclass('_sqlx_migrations'))",
        Dialect::MySql => {
            "SELECT COUNT(*) FROM information_schema.tables \
             WHERE table_schema = DATABASE() AND table_name = '_sqlx_migrations'"
        }
    };
    if query_scalar::<_, i64>(count_tables).fetch_one(&mut *sql).await? == 0 {
        return Ok(0);
    }
    let latest = "SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations WHERE success";
    match query_scalar::<_, i64>(latest).fetch_one(sql).await? {
        version if version > VERSION.into() => Err(Error::Setup(format!(
            "the ledger has version {version} of the tables, and this release knows up to {VERSION}: \
             upgrade ranknode"
        ))),
        version => Ok(version as u32),
    }
}

/// Refuses a database whose tables cannot be brought from version `present` to a later one.
async fn require_migratable(
    sql: &mut AnyConnection,
    dialect: Dialect,
    present: u32,
) -> Result<(), Error> {
    const UNMERGED: &str = "SELECT COUNT(*) FROM forks WHERE is_merged = 0";
    if present == 2 && query_scalar::<_, i64>(UNMERGED).fetch_one(&mut *sql).await? > 0 {
        return Err(Error::Setup(NEEDS_MERGE.into()));
    }
    let mut lacking = Vec::new();
    match dialect {
        Dialect::Sqlite => {}
        Dialect::Postgres => {
            let may_create =
                "SELECT COUNT(*) WHERE has_schema_privilege(current_schema(), 'CREATE')";
            if query_scalar::<_, i64>(may_create).fetch_one(&mut *sql).await? == 0 {
                lacking.push("CREATE on its schema");
            }
            let (tables, ownership) = match present {
                ..2 => (
                    "'events', 'envelopes', 'goods'",
                    "the ownership of the tables events, envelopes and goods",
                ),
                _ => ("'envelopes', 'goods'", "the ownership of the tables envelopes and goods"),
            };
            let cannot_alter = dialect.statement(&format!(
                "SELECT COUNT(*) FROM pg_class WHERE NOT pg_has_role(relowner, 'USAGE') \
                 AND oid IN (SELECT to_regclass(unnest(ARRAY[{tables}])))"
            ));
            if query_scalar::<_, i64>(cannot_alter).fetch_one(&mut *sql).await? > 0 {
                lacking.push(ownership);
            }
            if let (0, Some(fault)) = (present, encoding_fault(sql, dialect).await?) {
                return Err(Error::Setup(fault));
            }
        }
        // MySQL cannot roll a migration back, so one that failed half way would leave some of its tables.
        Dialect::MySql => {
            for (privilege, _, probe) in
                MYSQL_PROBES.into_iter().filter(|&(_, last, _)| present < last)
            {
                if sql
                    .execute(probe)
                    .await
                    .is_err_and(|error| mysql_number(&error) == Some(MYSQL_DENIED))
                {
                    lacking.push(privilege);
                }
            }
        }
    }
    if lacking.is_empty() {
        return Ok(());
    }
    Err(Error::Setup(format!(
        "the ledger needs new tables, and its user lacks {}: grant that, or run `ranknode upgrade` with \
         the --ledger of a user who has it",
        lacking.join(", ")
    )))
}

/// Why the database cannot store every id, if so. MySQL's tables and SQLite have an encoding of their own.
pub(super) async fn encoding_fault(
    sql: &mut AnyConnection,
    dialect: Dialect,
) -> Result<Option<String>, Error> {
    if dialect != Dialect::Postgres {
        return Ok(None);
    }
    let encoding: String =
        query_scalar("SELECT current_setting('server_encoding')").fetch_one(sql).await?;
    // SQL_ASCII stores any bytes as they come.
    Ok((!matches!(encoding.as_str(), "UTF8" | "SQL_ASCII")).then(|| {
        format!(
            "the ledger's database has the encoding {encoding}, so an id in another script would keep \
             events from it: use one made with CREATE DATABASE ledger ENCODING 'UTF8' TEMPLATE template0"
        )
    }))
}

async fn migrate(sql: &mut AnyConnection, dialect: Dialect) -> Result<(), Error> {
    let present = version(sql, dialect).await?;
    if present == VERSION {
        return Ok(());
    }
    require_migratable(sql, dialect, present).await?;
    if dialect != Dialect::MySql {
        return run_migrations(sql, dialect).await;
    }
    // sqlx asks for its lock with a timeout of -1, for which MariaDB gives no lock. Another node could then be
    // migrating, or the server could still be running the script of a process that was killed.
    const NAME: &str = "LEFT(CONCAT('ranknode:', DATABASE()), 64)";
    let seconds = 2 * MIGRATION_WAIT.as_secs();
    sql.execute(dialect.statement(&format!("DO GET_LOCK({NAME}, {seconds})"))).await?;
    // After a failure the connection is closed, which frees the lock.
    run_migrations(sql, dialect).await?;
    sql.execute(dialect.statement(&format!("DO RELEASE_LOCK({NAME})"))).await?;
    Ok(())
}

async fn run_migrations(sql: &mut AnyConnection, dialect: Dialect) -> Result<(), Error> {
    let migrator = migrator(dialect);
    let migrated = match migrator.run_direct(None, &mut *sql, false).await {
        Err(MigrateError::Dirty(1)) => {
            return Err(Error::Setup(
                "an earlier start made only some of the ledger's tables, which hold no events yet: drop \
                 them and _sqlx_migrations, and start again"
                    .into(),
            ));
        }
        // A crash cut a later migration short, and those can be run again. This connection has the lock.
        Err(MigrateError::Dirty(_)) => {
            sql.execute("DELETE FROM _sqlx_migrations WHERE NOT success").await?;
            migrator.run_direct(None, &mut *sql, false).await.and(sql.unlock().await)
        }
        // SQLite has no lock for migrations, so another node that starts at the same time may have applied
        // one first. That can happen once for each migration.
        Err(_) if dialect == Dialect::Sqlite => {
            for _ in 1..VERSION {
                let _ = migrator.run_direct(None, &mut *sql, false).await;
            }
            migrator.run_direct(None, &mut *sql, false).await
        }
        outcome => outcome,
    };
    migrated.map_err(|error| Error::Ledger(error.to_string()))
}

/// sqlx's `migrate!` would do the same, but it has all of sqlx built a second time, for the compiler.
fn migrator(dialect: Dialect) -> Migrator {
    macro_rules! script {
        ($file:literal) => {
            match dialect {
                Dialect::Sqlite => include_str!(concat!("migrations/sqlite/", $file)),
                Dialect::MySql => include_str!(concat!("migrations/mysql/", $file)),
                Dialect::Postgres => include_str!(concat!("migrations/postgres/", $file)),
            }
        };
    }
    let migration = |version, name: &'static str, sql| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    };
    Migrator::with_migrations(vec![
        migration(1, "ledger", script!("0001_ledger.sql")),
        migration(2, "healing and search", script!("0002_healing_and_search.sql")),
        migration(3, "one history", script!("0003_one_history.sql")),
        migration(4, "wallets and goods", script!("0004_wallets_and_goods.sql")),
    ])
}
