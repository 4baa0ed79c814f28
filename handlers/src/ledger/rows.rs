//! Rows of the ledger's tables.

use serde::{Deserialize, Deserializer};
use serde_bytes::ByteBuf;
use sqlx::Any;
use sqlx::any::AnyArguments;
use sqlx::query::Query;

/// The rows of the largest statement, which keeps its parameters within every database's limit.
const STATEMENT_ROWS: usize = 256;

pub(crate) type Insert<'a> = Query<'a, Any, AnyArguments>;

/// A row that can be inserted.
pub(crate) trait Row {
    const TABLE: &str;
    const COLUMNS: &[&str];
    const POSTGRES_TYPES: &[&str];

    /// Appends a comma and each of its values to the array of that column.
    fn append_to(&self, arrays: &mut [String]);

    /// Binds a value for each column.
    fn bind<'a>(&self, insert: Insert<'a>) -> Insert<'a>;
}

/// Declares a row, whose fields are its table's columns. One that owns its fields can also be selected.
macro_rules! row {
    ($(#[$meta:meta])* $name:ident$(<$life:lifetime>)? in $table:literal {
        $($(#[$field_meta:meta])* $field:ident: $type:ty,)+
    }) => {
        $(#[$meta])*
        pub(crate) struct $name$(<$life>)? {
            $($(#[$field_meta])* pub $field: $type,)+
        }

        impl$(<$life>)? $crate::ledger::rows::Row for $name$(<$life>)? {
            const TABLE: &'static str = $table;
            const COLUMNS: &'static [&'static str] = &[$(stringify!($field)),+];
            const POSTGRES_TYPES: &'static [&'static str] =
                &[$(<$type as $crate::ledger::inserts::Cell>::POSTGRES_TYPE),+];

            fn append_to(&self, arrays: &mut [String]) {
                let [$($field),+] = arrays else { unreachable!("there is one for each column") };
                $(
                    $field.push(',');
                    $crate::ledger::inserts::Cell::write(&self.$field, $field);
                )+
            }

            fn bind<'query>(
                &self,
                insert: $crate::ledger::rows::Insert<'query>,
            ) -> $crate::ledger::rows::Insert<'query> {
                insert$(.bind(&self.$field))+
            }
        }

        $crate::ledger::rows::row!(@select $name$(<$life>)? { $($field),+ });
    };
    (@select $name:ident<$life:lifetime> $fields:tt) => {};
    (@select $name:ident { $($field:ident),+ }) => {
        impl sqlx::FromRow<'_, sqlx::any::AnyRow> for $name {
            fn from_row(row: &sqlx::any::AnyRow) -> sqlx::Result<Self> {
                Ok(Self { $($field: sqlx::Row::try_get(row, stringify!($field))?,)+ })
            }
        }
    };
}
pub(crate) use row;

/// Reads a value of a snapshot, where Lua has `false` for none.
pub(crate) fn optional<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Optional<T> {
        Absent(#[allow(dead_code, reason = "only its type tells")] bool),
        Present(T),
    }

    Ok(match Optional::deserialize(deserializer)? {
        Optional::Absent(_) => None,
        Optional::Present(value) => Some(value),
    })
}

/// Reads text that may not be UTF-8, since a damaged name must not keep every later event from the ledger.
pub(crate) fn lossy_text<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    let bytes: Option<ByteBuf> = optional(deserializer)?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// A list of this many placeholders, such as `(?,?,?)`.
pub(crate) fn tuple(parameters: usize) -> String {
    format!("({})", vec!["?"; parameters].join(","))
}

/// Cuts rows into runs whose lengths are powers of two, so that few statements are ever prepared.
pub(crate) fn statement_sized<T>(mut rows: &[T]) -> Vec<&[T]> {
    let mut runs = Vec::new();
    while let Some(bits) = rows.len().min(STATEMENT_ROWS).checked_ilog2() {
        let (run, rest) = rows.split_at(1 << bits);
        runs.push(run);
        rows = rest;
    }
    runs
}
