//! The value of one cell. Where its text could mean two things, the error says what to do.

use std::borrow::Cow;

use anyhow::{anyhow, bail, ensure};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use ranknode_client::Time;
use ranknode_protocol::params::{Metadata, Param};
use serde_json::Value;

use crate::spreadsheet::{is_digits, looks_rewritten, without_guard, without_zero_fraction};

pub struct Cell<'a> {
    text: Cow<'a, str>,
    /// Whether it had the apostrophe that says that its text is exact.
    is_guarded: bool,
}

impl<'a> Cell<'a> {
    /// `None` if it is empty.
    pub fn new(raw: &'a str) -> Option<Self> {
        let trimmed = raw.trim();
        // After a delimiter and a space, the quotes are still there.
        let quoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let (text, is_guarded) = match (without_guard(raw), quoted) {
            (Some(exact), _) => (exact.into(), true),
            (_, Some(inner)) if raw.starts_with(' ') => (inner.replace("\"\"", "\"").into(), false),
            _ => (Cow::from(trimmed), false),
        };
        (!text.is_empty()).then_some(Self { text, is_guarded })
    }

    /// Text, which is checked as a node would check it.
    pub fn text<T: Param>(self) -> anyhow::Result<T> {
        checked(&Value::from(self.text).to_string())
    }

    pub fn id<T: Param>(self) -> anyhow::Result<T> {
        self.require_exact_id()?;
        self.text()
    }

    pub fn integer_id<T: Param>(self) -> anyhow::Result<T> {
        self.require_exact_id()?;
        self.integer()
    }

    pub fn integer<T: Param>(self) -> anyhow::Result<T> {
        let (sign, number) = match self.text.strip_prefix('-') {
            Some(rest) => ("-", rest),
            None => ("", self.text.strip_prefix('+').unwrap_or(&self.text)),
        };
        // `12.000` is twelve thousand in much of the world.
        let whole = without_zero_fraction(number)
            .filter(|whole| number.len() - whole.len() != ".000".len());
        match whole.unwrap_or(number) {
            digits if is_digits(digits) => checked(&format!("{sign}{digits}")),
            _ => bail!(
                "expected an integer in plain digits, with no fraction, exponent or separator, got {}",
                self.quoted()
            ),
        }
    }

    pub fn json(self) -> anyhow::Result<Option<Metadata>> {
        match serde_json::from_str::<serde::de::IgnoredAny>(&self.text) {
            Ok(_) => checked(&self.text),
            Err(_) => bail!("expected JSON, such as {{\"name\":\"Ann\"}}, got {}", self.quoted()),
        }
    }

    /// `zone` is that of a time which has none.
    pub fn time(self, zone: Option<&TimeZone>) -> anyhow::Result<Timestamp> {
        // A `Time` takes more spellings, but has only milliseconds.
        if let Ok(instant) = self.text.parse() {
            return Ok(instant);
        } else if let Ok(time) = self.text.parse::<Time>() {
            return Ok(Timestamp::from_millisecond(time.millis())?);
        }
        // The parser would take mere digits for a date, and pass over a zone in brackets.
        let is_plain = !is_digits(&self.text) && !self.text.contains('[');
        match (self.text.parse::<DateTime>().ok().filter(|_| is_plain), zone) {
            (Some(local), Some(zone)) => {
                zone.to_ambiguous_timestamp(local).unambiguous().map_err(|_| {
                    anyhow!(
                        "the clocks changed at {}, so give it an offset, such as +01:00",
                        self.quoted()
                    )
                })
            }
            (Some(_), None) => {
                bail!("{} has no time zone: add its offset, or give --timezone", self.quoted())
            }
            (None, _) => bail!(
                "expected a time with its year first and its zone last, such as 2026-03-01 08:00:00+08:00, got {}",
                self.quoted()
            ),
        }
    }

    fn require_exact_id(&self) -> anyhow::Result<()> {
        ensure!(
            self.is_guarded || !looks_rewritten(&self.text),
            "a spreadsheet seems to have rewritten the id {}: import that column as text. If it is right, put an \
             apostrophe before it",
            self.quoted()
        );
        Ok(())
    }

    fn quoted(&self) -> String {
        format!("{:?}", format!("{:.48}", self.text))
    }
}

pub fn checked<T: Param>(json: &str) -> anyhow::Result<T> {
    T::parse(json).map_err(|error| anyhow!(error.message))
}
