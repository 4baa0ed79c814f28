//! Turns command-line words into a request, using the names and types that the method declares.

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use ranknode_client::Request;
use ranknode_client::types::MethodInfo;
use ranknode_protocol::{CallError, NamedParam};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::suggestion::nearest;

type Fields = BTreeMap<String, Box<RawValue>>;

/// The inner error is a refusal, such as a node would give. The outer one is wrong usage.
pub fn request_of(
    method: &MethodInfo,
    words: &[String],
) -> anyhow::Result<Result<Request, CallError>> {
    let (mut fields, mut unnamed) = (Fields::new(), Vec::new());
    for word in words {
        let Some((param, value)) = named(method, word)? else {
            unnamed.push(word);
            continue;
        };
        add_field(&mut fields, param.name, value_of(value, param.schema)?)?;
    }
    if fields.is_empty()
        && !words.iter().skip(method.positional_params().count()).any(|word| key_of(word).is_some())
    {
        let schemas = method.params.iter().map(|param| &param.schema);
        return Ok(Ok(by_position(&method.name, schemas, words)?));
    }
    let open: Vec<_> =
        method.positional_params().filter(|param| !fields.contains_key(&param.name)).collect();
    for (param, word) in open.iter().zip(&unnamed) {
        fields.insert(param.name.clone(), value_of(word, &param.schema)?);
    }
    for word in unnamed.iter().skip(open.len()) {
        match (key_of(word), serde_json::from_str::<Fields>(word)) {
            (Some((key, value)), _) => add_field(&mut fields, key, to_raw_value(value)?)?,
            (None, Ok(options)) => options
                .into_iter()
                .try_for_each(|(name, value)| add_field(&mut fields, &name, value))?,
            (None, Err(_)) => bail!("{} has no place for {word:?}", method.signature()),
        }
    }
    Ok(method.request_by_name(&serde_json::to_vec(&fields)?))
}

fn add_field(fields: &mut Fields, name: &str, value: Box<RawValue>) -> anyhow::Result<()> {
    ensure!(fields.insert(name.to_owned(), value).is_none(), "{name} is given twice");
    Ok(())
}

pub fn by_position<'a>(
    name: &str,
    mut schemas: impl Iterator<Item = &'a Value>,
    words: &[String],
) -> serde_json::Result<Request> {
    words.iter().try_fold(Request::new(name), |request, word| {
        Ok(request.param(value_of(word, schemas.next().unwrap_or(&Value::Null))?))
    })
}

/// The parameter and the value of a word such as `user_id=ann`. Any other word with a `=`, such as an id in
/// Base64, is a plain value, unless it looks like a mistyped parameter name, which is an error.
fn named<'a>(
    method: &'a MethodInfo,
    word: &'a str,
) -> anyhow::Result<Option<(NamedParam<'a>, &'a str)>> {
    let Some((key, value)) = key_of(word) else { return Ok(None) };
    let name = key.to_ascii_lowercase().replace('-', "_");
    if let Some(param) = method.named_params().find(|param| param.name == name) {
        return Ok(Some((param, value)));
    }
    let names = || method.named_params().map(|param| param.name);
    let longer = names().find(|known| known.split('_').any(|part| part == name));
    let advice = match longer.or_else(|| nearest(&name, names())) {
        Some(meant) => format!("did you mean {meant}?"),
        None if name.ends_with("_id") => {
            format!("its parameters are {}.", names().collect::<Vec<_>>().join(", "))
        }
        None => return Ok(None),
    };
    bail!("{} has no {key}; {advice} If that word is a value, write '\"{word}\"'", method.name)
}

fn key_of(word: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| {
        !key.is_empty()
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    word.split_once('=').filter(|(key, _)| is_key(key))
}

/// Converts a word to JSON. It becomes a string if the schema takes one, so that the id `1e3` is
/// not read as a number. Otherwise it is passed on as typed, so that no digit is lost.
fn value_of(word: &str, schema: &Value) -> serde_json::Result<Box<RawValue>> {
    let takes = |kind: &str| {
        schema["type"] == kind
            || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
    };
    let as_json = RawValue::from_string(word.to_owned());
    match as_json {
        Ok(json) if word.starts_with('"') || word == "null" && takes("null") => Ok(json),
        _ if takes("array") && !word.starts_with('[') => {
            let items = word.split(',').map(|item| value_of(item.trim(), &schema["items"]));
            to_raw_value(&items.collect::<Result<Vec<_>, _>>()?)
        }
        Ok(json) if !takes("string") => Ok(json),
        _ => to_raw_value(word),
    }
}
