//! Integers, read from their digits and never through a float.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Param, excerpt, mismatch};
use crate::limits::{EVENT_WAIT_MS, EXACT_INTEGER, LEVEL, LIFE_SECONDS, PAGE_ROWS};
use crate::{CallError, ErrorCode};

/// An integer from `MIN` to `MAX`. As in Go, `5.0` and `1e2` are integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Int<const MIN: i64, const MAX: i64>(i64);

/// A number of rows, or a position among them.
pub type Count = Int<0, { i64::MAX }>;
/// Units to add, or if negative, to take away.
pub type Change = Int<{ -EXACT_INTEGER }, EXACT_INTEGER>;
/// The rows of a page.
pub type PageSize = Int<1, PAGE_ROWS>;
/// The milliseconds to wait for an event.
pub type WaitMillis = Int<0, EVENT_WAIT_MS>;
/// A player's level.
pub type Level = Int<1, LEVEL>;
/// At least one cent, unit or share.
pub type Positive = Int<1, EXACT_INTEGER>;
/// A number of units, perhaps none.
pub type Quantity = Int<0, EXACT_INTEGER>;
/// A score on a board.
pub type Score = Int<{ -EXACT_INTEGER }, EXACT_INTEGER>;
/// The life of an envelope or a hold.
pub type Seconds = Int<1, LIFE_SECONDS>;

impl<const MIN: i64, const MAX: i64> Int<MIN, MAX> {
    /// The number.
    pub fn get(self) -> i64 {
        self.0
    }
}

impl<const MIN: i64, const MAX: i64> From<i64> for Int<MIN, MAX> {
    fn from(number: i64) -> Self {
        Self(number)
    }
}

impl<const MIN: i64, const MAX: i64> Param for Int<MIN, MAX> {
    fn parse(json: &str) -> Result<Self, CallError> {
        let number = exact_integer(json).and_then(|number| i64::try_from(number).ok());
        number.filter(|number| (MIN..=MAX).contains(number)).map(Self).ok_or_else(|| {
            match (MIN, MAX) {
                (i64::MIN, i64::MAX) => mismatch("a 64-bit integer", json),
                _ => mismatch(&format!("an integer from {MIN} to {MAX}"), json),
            }
        })
    }
}

impl<const MIN: i64, const MAX: i64> JsonSchema for Int<MIN, MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("Int_{MIN}_{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

impl Param for i64 {
    fn parse(json: &str) -> Result<Self, CallError> {
        Int::<{ i64::MIN }, { i64::MAX }>::parse(json).map(Int::get)
    }
}

/// A player's id, which is any 64-bit integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(i64);

impl PlayerId {
    /// The `title` of its schema, by which other code knows a player's id.
    pub const TITLE: &str = "PlayerId";

    /// The number.
    pub fn get(self) -> i64 {
        self.0
    }

    /// The number's JSON, if `json` is a string that has just its digits.
    pub fn unquoted(json: &str) -> Option<&str> {
        json.strip_prefix('"')?.strip_suffix('"').filter(|digits| digits.parse::<i64>().is_ok())
    }
}

impl From<i64> for PlayerId {
    fn from(id: i64) -> Self {
        Self(id)
    }
}

/// It is a number in JSON. In the binary format that Lua reads it is text, since Lua's numbers cannot hold 64 bits.
impl Serialize for PlayerId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_i64(self.0),
            false => serializer.serialize_str(itoa::Buffer::new().format(self.0)),
        }
    }
}

impl<'de> Deserialize<'de> for PlayerId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => i64::deserialize(deserializer).map(Self),
            false => String::deserialize(deserializer)?.parse().map(Self).map_err(D::Error::custom),
        }
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Param for PlayerId {
    fn parse(json: &str) -> Result<Self, CallError> {
        if Self::unquoted(json).is_some() {
            return Err(mismatch("a 64-bit integer, which may be text only with string_ids", json));
        }
        let id = i64::parse(json)?;
        require_unrounded(json, id.into(), "send it as text, with string_ids")?;
        Ok(Self(id))
    }
}

impl JsonSchema for PlayerId {
    fn schema_name() -> Cow<'static, str> {
        Self::TITLE.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "title": Self::TITLE, "type": "integer", "format": "int64" })
    }
}

/// Experience points. As in the original, a fraction is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Exp(i64);

impl Exp {
    /// The number.
    pub fn get(self) -> i64 {
        self.0
    }
}

impl From<i64> for Exp {
    fn from(points: i64) -> Self {
        Self(points)
    }
}

impl Param for Exp {
    fn parse(json: &str) -> Result<Self, CallError> {
        match truncate(json) {
            Some((points, _)) if points.unsigned_abs() <= EXACT_INTEGER as u128 => {
                Ok(Self(points as i64))
            }
            _ => Err(mismatch(&format!("a number from -{EXACT_INTEGER} to {EXACT_INTEGER}"), json)),
        }
    }
}

impl JsonSchema for Exp {
    fn schema_name() -> Cow<'static, str> {
        "Exp".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "minimum": -EXACT_INTEGER, "maximum": EXACT_INTEGER })
    }
}

/// Refuses an id that was written from a float with too few digits, since many ids would then be one.
pub(super) fn require_unrounded(json: &str, id: i128, advice: &str) -> Result<(), CallError> {
    /// Lua prints 14 digits, which is the fewest of any common encoder.
    const LEAST_ROUNDED: u128 = 10_u128.pow(14);

    let size = id.unsigned_abs();
    if size < LEAST_ROUNDED || !json.contains(['.', 'e', 'E']) {
        return Ok(());
    }
    let mantissa = json.split(['e', 'E']).next().unwrap_or_default();
    let spelled = mantissa.trim_start_matches(['-', '0', '.']).matches(char::is_numeric).count();
    if size <= 1 << 53 && spelled > size.ilog10() as usize {
        return Ok(());
    }
    let cause = format!("an encoder may have rounded the id {}: {advice}", excerpt(json));
    Err(ErrorCode::ParameterNotMatch.because(cause))
}

/// The value of a JSON number that has no fraction.
pub(super) fn exact_integer(json: &str) -> Option<i128> {
    truncate(json).and_then(|(whole, has_fraction)| (!has_fraction).then_some(whole))
}

/// The whole part of a JSON number, and whether it has a fraction. `None` if it is no number, or huge.
fn truncate(json: &str) -> Option<(i128, bool)> {
    if let Ok(plain) = json.parse::<i64>() {
        return Some((plain.into(), false));
    }
    let (sign, unsigned) = json.strip_prefix('-').map_or((1, json), |rest| (-1, rest));
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (before, after) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let point = before.len() as i64 + i64::from(exponent.parse::<i32>().ok()?);

    let mut whole: i128 = 0;
    let mut has_fraction = false;
    for (position, digit) in (0..).zip(before.chars().chain(after.chars())) {
        let digit = digit.to_digit(10)?;
        if position < point {
            whole = whole.checked_mul(10)?.checked_add(digit.into())?;
        } else {
            has_fraction |= digit != 0;
        }
    }
    let zeros = point - (before.len() + after.len()) as i64;
    if whole != 0 && zeros > 0 {
        whole = whole.checked_mul(10_i128.checked_pow(zeros.try_into().ok()?)?)?;
    }
    Some((sign * whole, has_fraction))
}
