//! The ids of players as text, for a caller whose numbers cannot hold 64 bits.

use std::collections::BTreeMap;

use ranknode_protocol::Json;
use ranknode_protocol::params::PlayerId;
use serde_json::Value;
use serde_json::value::RawValue;

/// How the ids in a value are found.
#[derive(Clone, Copy)]
pub(crate) enum PlayerIds {
    /// Each follows the name `player_id`, which is quick to search for in a long list.
    Named,
    InSchema(&'static Value),
}

impl PlayerIds {
    pub fn quote(self, value: Json) -> Json {
        let Self::InSchema(schema) = self else { return value.with_string_ids() };
        let quoted = rewrite(&String::from_utf8_lossy(value.as_bytes()), schema, |id| {
            id.parse::<i64>().ok().map(|id| format!("\"{id}\""))
        });
        serde_json::from_str(&quoted).unwrap_or(value)
    }
}

/// Makes a number of each id in a parameter.
pub(super) fn unquote(json: &str, schema: &Value) -> String {
    rewrite(json, schema, |id| PlayerId::unquoted(id).map(str::to_owned))
}

pub(super) fn has_player_ids(schema: &Value) -> bool {
    schema.to_string().contains(PlayerId::TITLE)
}

/// Replaces the JSON of each id for which `respell` gives another.
fn rewrite(json: &str, schema: &Value, respell: impl Fn(&str) -> Option<String>) -> String {
    let (mut ids, mut text, mut written) = (Vec::new(), String::new(), 0);
    find(json, schema, &mut ids);
    ids.sort_by_key(|id| id.as_ptr());
    ids.dedup_by_key(|id| id.as_ptr());
    for (id, spelled) in ids.into_iter().filter_map(|id| Some((id, respell(id)?))) {
        let start = id.as_ptr().addr() - json.as_ptr().addr();
        text += &json[written..start];
        text += &spelled;
        written = start + id.len();
    }
    text + &json[written..]
}

/// Adds the JSON of each id, as parts of `json`. So no other number passes through a float.
fn find<'a>(json: &'a str, schema: &Value, ids: &mut Vec<&'a str>) {
    if schema["title"] == PlayerId::TITLE {
        ids.push(json);
    } else if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        choices.iter().for_each(|choice| find(json, choice, ids));
    } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
        for (position, item) in items.into_iter().enumerate() {
            if let Some(inner) = schema["prefixItems"].get(position).or(schema.get("items")) {
                find(item.get(), inner, ids);
            }
        }
    } else if let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) {
        for (name, field) in fields {
            if let Some(inner) =
                schema["properties"].get(name).or(schema.get("additionalProperties"))
            {
                find(field.get(), inner, ids);
            }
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
