//! The types of parameters, each read exactly from its JSON text.
//!
//! A value made with `From` is not checked: the server checks what it receives.

mod fields;
mod metadata;
mod number;
#[doc(hidden)]
pub mod options;
mod text;

pub(crate) use fields::Fields;
pub use metadata::Metadata;
pub use number::{
    Change, Count, Exp, Int, Level, PageSize, PlayerId, Positive, Quantity, Score, Seconds,
    WaitMillis,
};
pub use text::{Name, PlayerName};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{CallError, ErrorCode, Time, limits};

/// A type that a method can take as a parameter or an option.
#[diagnostic::on_unimplemented(
    message = "a method cannot take a `{Self}`",
    note = "for an integer in a range, take an `Int<MIN, MAX>`, and for any JSON, a `Metadata`"
)]
pub trait Param: JsonSchema + Sized {
    /// Whether `null` is a value of this type. For an option of another type it means "not given".
    const NULLABLE: bool = false;

    /// Reads the parameter from valid JSON text.
    fn parse(json: &str) -> Result<Self, CallError>;

    /// The value when the parameter is left out, if it may be.
    fn omitted() -> Option<Self> {
        None
    }
}

impl Param for bool {
    fn parse(json: &str) -> Result<Self, CallError> {
        parse_as("true or false", json)
    }
}

impl Param for f64 {
    fn parse(json: &str) -> Result<Self, CallError> {
        parse_as("a number", json)
    }
}

impl Param for String {
    fn parse(json: &str) -> Result<Self, CallError> {
        parse_as("a string", json)
    }
}

impl Param for Time {
    fn parse(json: &str) -> Result<Self, CallError> {
        parse_as::<String>("an RFC 3339 time in a string", json)?.parse()
    }
}

impl<T: Param> Param for Option<T> {
    const NULLABLE: bool = true;

    fn parse(json: &str) -> Result<Self, CallError> {
        if json == "null" { Ok(None) } else { T::parse(json).map(Some) }
    }
}

impl<T: Param> Param for Vec<T> {
    fn parse(json: &str) -> Result<Self, CallError> {
        if is_empty_container(json) {
            return Ok(Vec::new());
        }
        let items: Vec<&RawValue> =
            serde_json::from_str(json).map_err(|_| mismatch("a list", json))?;
        if items.len() > limits::ROWS as usize {
            return Err(past_limit(items.len(), limits::ROWS as usize, "items"));
        }
        let parse_item = |(index, item): (usize, &RawValue)| {
            T::parse(item.get()).map_err(|error| error.within(format_args!("item {index}")))
        };
        items.into_iter().enumerate().map(parse_item).collect()
    }
}

/// Whether `json` is `[]` or `{}`. Lua and PHP have one type for both, so their encoders cannot tell them apart.
pub(crate) fn is_empty_container(json: &str) -> bool {
    json.strip_prefix(['[', '{']).is_some_and(|rest| matches!(rest.trim_start(), "]" | "}"))
}

pub(crate) fn parse_as<T: DeserializeOwned>(expected: &str, json: &str) -> Result<T, CallError> {
    serde_json::from_str(json).map_err(|_| mismatch(expected, json))
}

pub(crate) fn mismatch(expected: &str, json: &str) -> CallError {
    ErrorCode::ParameterNotMatch.because(format!("expected {expected}, got {}", excerpt(json)))
}

fn past_limit(size: usize, limit: usize, unit: &str) -> CallError {
    ErrorCode::LimitExceeded.because(format!("has {size} {unit}: the limit is {limit}"))
}

/// The start of a caller's text, short enough to quote in an error.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(48) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
