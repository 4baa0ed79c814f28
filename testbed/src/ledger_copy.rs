//! Puts a ledger that was recorded in SQLite into a database of any kind.

use std::fs;
use std::path::Path;

use sqlx::migrate::Migrator;
use sqlx::{AnyConnection, AssertSqlSafe, Column, Connection, Row, query, query_scalar};

use crate::sql::on_own_thread;
use crate::{Engine, Sql, in_repository};

impl Sql {
    /// Starts a database that has the rows of the SQLite ledger in `file`, in the same version of the tables.
    pub fn with_ledger(engine: Engine, file: &Path) -> Self {
        let source = Self::start(Engine::Sqlite);
        fs::copy(file, source.file()).unwrap();
        if engine == Engine::Sqlite {
            return source;
        }
        let target = Self::start(engine);
        on_own_thread(copy(&source.url, &target.url, engine)).unwrap();
        target
    }
}

async fn copy(source: &str, target: &str, engine: Engine) -> sqlx::Result<()> {
    let mut source = AnyConnection::connect(source).await?;
    let mut target = AnyConnection::connect(target).await?;
    let version =
        query_scalar("SELECT MAX(version) FROM _sqlx_migrations").fetch_one(&mut source).await?;
    let scripts = format!("handlers/src/ledger/migrations/{engine:?}").to_lowercase();
    let migrator = Migrator::new(in_repository(&scripts)).await?;
    migrator.run_direct(Some(version), &mut target, false).await?;

    let mut target = target.begin().await?;
    query("DELETE FROM ledger").execute(&mut *target).await?;
    let tables =
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> '_sqlx_migrations'";
    for table in query_scalar::<_, String>(tables).fetch_all(&mut source).await? {
        // This leaves out the columns that the database computes.
        let columns = query_scalar::<_, String>("SELECT name FROM pragma_table_info(?)");
        let columns = columns.bind(&table).fetch_all(&mut source).await?.join(", ");
        let select = query(AssertSqlSafe(format!("SELECT {columns} FROM {table}")));
        for row in select.fetch_all(&mut source).await? {
            let values = row.columns().iter().map(|column| literal(&row, column.ordinal(), engine));
            let values = values.collect::<Vec<_>>().join(", ");
            let insert = format!("INSERT INTO {table} ({columns}) VALUES ({values})");
            query(AssertSqlSafe(insert)).execute(&mut *target).await?;
        }
    }
    target.commit().await
}

fn literal(row: &sqlx::any::AnyRow, column: usize, engine: Engine) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    if let Ok(number) = row.try_get::<Option<i64>, _>(column) {
        return number.map_or("NULL".to_owned(), |number| number.to_string());
    }
    match (row.try_get::<String, _>(column), engine) {
        (Ok(text), Engine::Postgres) => format!("'{}'", text.replace('\'', "''")),
        (Ok(text), _) => format!("X'{}'", hex(text.as_bytes())),
        (_, Engine::Postgres) => format!("'\\x{}'", hex(&row.get::<Vec<u8>, _>(column))),
        _ => format!("X'{}'", hex(&row.get::<Vec<u8>, _>(column))),
    }
}
