//! Writes the ids of players in a value as text, for a caller whose numbers cannot hold 64 bits.

use std::collections::BTreeMap;

use ranknode_protocol::Json;
use ranknode_protocol::params::PlayerId;
use ranknode_store::Step;
use serde_json::Value;
use serde_json::value::RawValue;

use super::table::Entry;

/// How the ids in a value are found.
#[derive(Clone, Copy)]
pub(crate) enum PlayerIds {
    /// Each follows the name `player_id`, which is quick to search for in a long list.
    Named,
    InSchema(&'static Value),
}

impl PlayerIds {
    /// `None` if the value of this method, which may be that of `step`, has none.
    pub fn of(entry: &'static Entry, step: Option<&Step<()>>) -> Option<Self> {
        match step {
            Some(step) if step.has_players() => Some(Self::Named),
            _ => entry.returns_players.then_some(Self::InSchema(&entry.info.returns)),
        }
    }

    pub fn quote(self, value: Json) -> Json {
        let Self::InSchema(schema) = self else { return value.with_string_ids() };
        let (mut text, mut written) = (String::new(), 0);
        let Ok(whole) = value.parse::<&RawValue>() else { return value };
        let mut ids = Vec::new();
        find(whole, schema, &mut ids);
        ids.sort_by_key(|id| id.as_ptr());
        ids.dedup_by_key(|id| id.as_ptr());
        for id in ids {
            let start = id.as_ptr().addr() - whole.get().as_ptr().addr();
            text += &format!("{}\"{id}\"", &whole.get()[written..start]);
            written = start + id.len();
        }
        text += &whole.get()[written..];
        serde_json::from_str(&text).unwrap_or(value)
    }
}

/// Adds the digits of each id, as parts of the text of `value`. So no other number passes through a float.
fn find<'a>(value: &'a RawValue, schema: &Value, ids: &mut Vec<&'a str>) {
    let text = value.get();
    if schema["title"] == PlayerId::TITLE && text.parse::<i64>().is_ok() {
        ids.push(text);
    } else if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        choices.iter().for_each(|choice| find(value, choice, ids));
    } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text) {
        for (position, item) in items.into_iter().enumerate() {
            schema["prefixItems"]
                .get(position)
                .or(schema.get("items"))
                .inspect(|inner| find(item, inner, ids));
        }
    } else if let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(text) {
        for (name, field) in fields {
            schema["properties"]
                .get(name)
                .or(schema.get("additionalProperties"))
                .inspect(|inner| find(field, inner, ids));
        }
    }
}

#[cfg(test)]
mod tests {
    use ranknode_protocol::params::Metadata;

    use super::*;
    use crate::rpc::declaration::describe_value;

    #[ranknode_macros::object]
    struct Duel {
        winner: PlayerId,
        losers: Vec<Option<PlayerId>>,
        player_id: i64,
        notes: Metadata,
    }

    #[test]
    fn only_what_the_schema_calls_a_player_becomes_text() {
        let schema = Box::leak(Box::new(describe_value::<Option<Duel>>()));
        let given = r#"{"winner":-7,"losers":[null,9007199254740993],"player_id":1,"notes":{"winner":1e400}}"#;
        let quoted = PlayerIds::InSchema(schema).quote(serde_json::from_str(given).unwrap());
        assert_eq!(
            str::from_utf8(quoted.as_bytes()).unwrap(),
            r#"{"winner":"-7","losers":[null,"9007199254740993"],"player_id":1,"notes":{"winner":1e400}}"#
        );
    }
}
