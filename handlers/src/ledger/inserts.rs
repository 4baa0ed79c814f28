//! Inserts many rows with few statements, since replies wait for them.
//!
//! PostgreSQL gets all of a transaction's rows in one statement, with an array for each column. The others have no
//! arrays, and get lists of values.

use std::fmt::Write;

use ranknode_store::Error;
use sqlx::{AnyConnection, query};

use super::dialect::Dialect;
use super::rows::{Row, statement_sized, tuple};

/// The value of a column.
pub(crate) trait Cell {
    const POSTGRES_TYPE: &str;

    /// Appends it as an element of a PostgreSQL array.
    fn write(&self, array: &mut String);
}

pub(crate) struct Inserts<'a> {
    sql: &'a mut AnyConnection,
    dialect: Dialect,
    /// The inserts that wait for [`finish`](Self::finish), and their parameters.
    waiting: Vec<String>,
    arrays: Vec<String>,
}

impl<'a> Inserts<'a> {
    pub fn new(sql: &'a mut AnyConnection, dialect: Dialect) -> Self {
        Self { sql, dialect, waiting: Vec::new(), arrays: Vec::new() }
    }

    /// `on_conflict` may be empty, or from [`Dialect::or_update`].
    pub async fn add<T: Row>(&mut self, rows: &[T], on_conflict: &str) -> Result<(), Error> {
        let start = format!("INSERT INTO {} ({})", T::TABLE, T::COLUMNS.join(", "));
        if self.dialect != Dialect::Postgres {
            for rows in statement_sized(rows) {
                let values = vec![tuple(T::COLUMNS.len()); rows.len()].join(",");
                let insert = query(
                    self.dialect.statement(&format!("{start} VALUES {values} {on_conflict}")),
                );
                rows.iter()
                    .fold(insert, |insert, row| row.bind(insert))
                    .execute(&mut *self.sql)
                    .await?;
            }
        } else if !rows.is_empty() {
            let mut arrays = vec![String::new(); T::COLUMNS.len()];
            rows.iter().for_each(|row| row.append_to(&mut arrays));
            self.arrays.extend(arrays.iter().map(|elements| format!("{{{}}}", &elements[1..])));
            let columns: Vec<_> =
                T::POSTGRES_TYPES.iter().map(|name| format!("unnest(?::{name}[])")).collect();
            let number = self.waiting.len();
            self.waiting.push(format!(
                "insert_{number} AS ({start} SELECT {} {on_conflict})",
                columns.join(", ")
            ));
        }
        Ok(())
    }

    /// Sends what waits, and notes that the ledger ends at `last_seq`.
    pub async fn finish(self, last_seq: i64) -> Result<(), Error> {
        let with = if self.waiting.is_empty() { "" } else { "WITH" };
        let text = format!("{with} {} UPDATE ledger SET last_seq = ?", self.waiting.join(", "));
        let update = self
            .arrays
            .into_iter()
            .fold(query(self.dialect.statement(&text)), |update, array| update.bind(array));
        update.bind(last_seq).execute(self.sql).await?;
        Ok(())
    }
}

impl Cell for i64 {
    const POSTGRES_TYPE: &str = "bigint";

    fn write(&self, array: &mut String) {
        let _ = write!(array, "{self}");
    }
}

impl Cell for &str {
    const POSTGRES_TYPE: &'static str = "text";

    fn write(&self, array: &mut String) {
        array.push('"');
        for character in self.chars() {
            array.extend(matches!(character, '"' | '\\').then_some('\\'));
            array.push(character);
        }
        array.push('"');
    }
}

impl Cell for String {
    const POSTGRES_TYPE: &str = "text";

    fn write(&self, array: &mut String) {
        self.as_str().write(array);
    }
}

impl Cell for Vec<u8> {
    const POSTGRES_TYPE: &str = "bytea";

    fn write(&self, array: &mut String) {
        let _ = write!(array, r#""\\x{}""#, hex::encode(self));
    }
}

impl<T: Cell> Cell for Option<T> {
    const POSTGRES_TYPE: &str = T::POSTGRES_TYPE;

    fn write(&self, array: &mut String) {
        match self {
            Some(value) => value.write(array),
            None => array.push_str("NULL"),
        }
    }
}
