//! JSON text, written as the Go original writes it.

use std::borrow::Cow;
use std::io;

use bytes::Bytes;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::ser::{CompactFormatter, Formatter};
use serde_json::value::RawValue;

use crate::{CallError, ErrorCode};

/// One JSON value on one line. Clones share the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json(Bytes);

impl Json {
    /// Writes `value` as JSON.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self, CallError> {
        let mut text = Vec::with_capacity(64);
        write(&mut text, value).map_err(|error| ErrorCode::Internal.because(error.to_string()))?;
        Ok(Self(text.into()))
    }

    /// The list of these values.
    pub fn list(values: &[Self]) -> Self {
        let items: Vec<_> = values.iter().map(Self::as_bytes).collect();
        Self([b"[", &items.join(&b","[..])[..], b"]"].concat().into())
    }

    /// Reads the value as a `T`.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.0)
    }

    /// The text.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Returns this JSON with each `player_id` as text. It must hold no caller's metadata, since a
    /// `player_id` there would be changed too.
    #[must_use]
    pub fn with_string_ids(&self) -> Self {
        // These quotes would be escaped within a string, so this can only be a key.
        const KEY: &[u8] = br#""player_id":"#;

        let (mut text, mut rest) = (Vec::with_capacity(self.0.len() + 64), self.as_bytes());
        while let Some(found) = memchr::memmem::find(rest, KEY) {
            let (before, from_id) = rest.split_at(found + KEY.len());
            let length =
                from_id.iter().take_while(|byte| matches!(byte, b'-' | b'0'..=b'9')).count();
            [before, b"\"", &from_id[..length], b"\""]
                .iter()
                .for_each(|part| text.extend_from_slice(part));
            rest = &from_id[length..];
        }
        text.extend_from_slice(rest);
        Self(text.into())
    }

    pub(crate) fn from_text(text: Bytes) -> Self {
        Self(text)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.parse::<&RawValue>().map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text: Box<str> = Box::<RawValue>::deserialize(deserializer)?.into();
        Ok(Self(text.into_string().into()))
    }
}

impl JsonSchema for Json {
    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({})
    }
}

pub(crate) fn write(
    out: impl io::Write,
    value: &(impl Serialize + ?Sized),
) -> serde_json::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(out, GoFormatter))
}

/// Escapes the five characters that Go's `encoding/json` does and `serde_json` does not, so that a
/// successful reply is byte for byte what the Go original sends.
struct GoFormatter;

impl Formatter for GoFormatter {
    fn write_string_fragment<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, found) in text.char_indices() {
            if matches!(found, '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(found))?;
                written = at + found.len_utf8();
            }
        }
        CompactFormatter.write_string_fragment(out, &text[written..])
    }
}
