//! Names and other text that callers choose.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::number::{PlayerId, exact_integer, require_unrounded};
use super::{Param, mismatch, parse_as, past_limit};
use crate::{CallError, limits};

/// An id other than a player's: a string or an integer, where `7` is `"7"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Name(String);

impl Name {
    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Name {
    fn from(name: String) -> Self {
        Self(name)
    }
}

impl From<&String> for Name {
    fn from(name: &String) -> Self {
        Self(name.clone())
    }
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl From<i64> for Name {
    fn from(number: i64) -> Self {
        Self(number.to_string())
    }
}

impl From<&Name> for Name {
    fn from(name: &Name) -> Self {
        name.clone()
    }
}

impl From<PlayerId> for Name {
    fn from(player_id: PlayerId) -> Self {
        player_id.get().into()
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Param for Name {
    fn parse(json: &str) -> Result<Self, CallError> {
        const EXPECTED: &str = "a string or an integer";
        let name: String = if json.starts_with('"') {
            parse_as(EXPECTED, json)?
        } else {
            let number = exact_integer(json).ok_or_else(|| mismatch(EXPECTED, json))?;
            require_unrounded(json, number, "send it as text")?;
            itoa::Buffer::new().format(number).to_owned()
        };
        // Names reach the ledger, and PostgreSQL cannot store U+0000.
        if name.is_empty() || name.contains('\0') {
            return Err(mismatch("a name that is not empty and has no U+0000", json));
        }
        within_bytes(name, limits::NAME_BYTES).map(Self)
    }
}

impl JsonSchema for Name {
    fn schema_name() -> Cow<'static, str> {
        "Name".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "title": "Name", "type": ["string", "integer"], "minLength": 1, "maxLength": limits::NAME_BYTES })
    }
}

/// A player's name, as others see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PlayerName(String);

impl From<PlayerName> for String {
    fn from(name: PlayerName) -> Self {
        name.0
    }
}

impl Param for PlayerName {
    fn parse(json: &str) -> Result<Self, CallError> {
        within_bytes(String::parse(json)?, limits::PLAYER_NAME_BYTES).map(Self)
    }
}

impl JsonSchema for PlayerName {
    fn schema_name() -> Cow<'static, str> {
        "PlayerName".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "maxLength": limits::PLAYER_NAME_BYTES })
    }
}

pub(super) fn within_bytes(text: String, limit: usize) -> Result<String, CallError> {
    if text.len() > limit { Err(past_limit(text.len(), limit, "bytes")) } else { Ok(text) }
}
