//! Tells the failures of SQL that may pass by themselves from those that need a person.

use std::io;

use ranknode_store::Error;
use sqlx::mysql::MySqlDatabaseError;
use sqlx::sqlite::SqliteError;

/// MySQL's number for a statement that the user has no privilege for.
pub(super) const MYSQL_DENIED: u16 = 1_142;

const LOGIN: &str = "check the user, the password and the database in --ledger";
const TLS: &str = "check the certificate, and the TLS options in --ledger";
const GRANT: &str = "grant its user SELECT, INSERT, UPDATE and DELETE on all of its tables";
const RESTORE: &str =
    "put a copy of the file back, or move it away and run `ranknode replace-ledger`";
const POOLER: &str = "if this is PgBouncer, check the login, and give it ignore_startup_parameters = extra_float_digits and \
     pool_mode = session";

/// Turns a failed statement into [`Error::Ledger`] or [`Error::LedgerRefusal`].
pub(super) fn classify(error: Error) -> Error {
    match error {
        Error::Sql(error) => match cure_for(&error) {
            Some(cure) => Error::LedgerRefusal(format!("{error}: {cure}")),
            None => Error::Ledger(error.to_string()),
        },
        other => other,
    }
}

pub(super) fn mysql_number(error: &sqlx::Error) -> Option<u16> {
    Some(error.as_database_error()?.try_downcast_ref::<MySqlDatabaseError>()?.number())
}

fn cure_for(error: &sqlx::Error) -> Option<&'static str> {
    let refusal = match error {
        sqlx::Error::Database(refusal) => refusal,
        sqlx::Error::Tls(_) => return Some(TLS),
        // This is how rustls reports a certificate that it does not accept.
        sqlx::Error::Io(error) if error.kind() == io::ErrorKind::InvalidData => return Some(TLS),
        _ => return None,
    };
    let code = refusal.code()?;
    if let Some(number) = mysql_number(error) {
        match number {
            1_044 | 1_045 | 1_049 | 1_130 | 1_698 => Some(LOGIN),
            MYSQL_DENIED | 1_143 => Some(GRANT),
            3_159 => Some(TLS),
            _ => None,
        }
    } else if refusal.try_downcast_ref::<SqliteError>().is_some() {
        // The low byte is the primary code, and these are SQLITE_CORRUPT and SQLITE_NOTADB.
        matches!(code.parse::<u32>().ok()? & 0xff, 11 | 26).then_some(RESTORE)
    } else {
        match &*code {
            "28000" | "28P01" | "3D000" => Some(LOGIN),
            "42501" => Some(GRANT),
            "08P01" => Some(POOLER),
            _ => None,
        }
    }
}
