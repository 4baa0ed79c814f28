//! Writes Rust: the typed calls that the client and a team's own methods share, and the client's methods.

use heck::{ToSnakeCase, ToUpperCamelCase};
use ranknode_protocol::types::MethodInfo;

use crate::api::{
    Api, Field, Method, NOTICE, OWN_NOTICE, Object, Type, comment, joined, unreserved,
};

const KEYWORDS: &str = "as async await box const crate do dyn enum final fn for gen if impl in let loop match mod \
    move override pub ref return self static struct super trait try type use where while yield";

/// The client's methods of these names are in its `paired_calls.rs`.
const PAIRED: [&str; 3] = ["GetRange", "ReadEvents", "RefundHold"];

/// A module for a crate that depends on `ranknode-client`, and on `serde` with its feature `derive`.
pub fn own_calls(methods: &[&MethodInfo]) -> String {
    let api = Api::read(methods);
    let objects = joined(api.objects.values(), "", |object| structure(object, false));
    let options =
        joined(api.options_by_name().into_values(), "", |options| structure(options, true));
    let enums = joined(&api.enums, "", |(name, words)| {
        let variants = joined(words, "", |(word, doc)| {
            format!(
                "{}    #[serde(rename = {word:?})]\n    {},\n",
                comment("    /// ", doc),
                word.to_upper_camel_case()
            )
        });
        format!(
            "#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]\n\
             pub enum {name} {{\n{variants}    #[serde(other)]\n    AddedLater,\n}}\n\n"
        )
    });
    format!(
        "//! {OWN_NOTICE}\n\n#![allow(dead_code, unused_imports)]\n\n\
         use ranknode_client::{{Json, Name, PlayerId, Request, Time, TypedCall}};\n\n{enums}{objects}{options}{}",
        joined(&api.methods, "\n", typed_call)
    )
}

pub(crate) fn typed_calls(api: &Api) -> String {
    format!(
        "//! A call of each built-in method, to be run alone or atomically with others.\n//!\n//! {NOTICE}\n\n\
         use crate::params::{{Name, PlayerId}};\nuse crate::types::*;\nuse crate::{{Request, TypedCall}};\n\n{}",
        joined(&api.methods, "\n", typed_call)
    )
}

pub(crate) fn methods(api: &Api) -> String {
    let methods = api.methods.iter().filter(|method| !PAIRED.contains(&method.info.name.as_str()));
    format!(
        "//! A function of the client for each method. {NOTICE}\n\n\
         use ranknode_protocol::calls;\nuse ranknode_protocol::params::Name;\nuse ranknode_protocol::types::*;\n\n\
         use crate::{{Client, Error}};\n\n#[rustfmt::skip]\nimpl Client {{\n{}}}\n",
        joined(methods, "\n", client_method)
    )
}

pub(crate) fn read_only(methods: &[&MethodInfo]) -> String {
    let names = joined(methods.iter().filter(|info| info.read_only), "", |info| {
        format!("    {:?},\n", info.name)
    });
    format!(
        "//! {NOTICE}\n\n/// The methods that are declared to change nothing.\n#[rustfmt::skip]\n\
         pub(crate) const READ_ONLY_METHODS: &[&str] = &[\n{names}];\n"
    )
}

fn typed_call(method: &Method) -> String {
    let (name, params) = (&method.info.name, parameters(method, "impl Into<PlayerId>"));
    format!(
        "{}#[rustfmt::skip]\npub fn {}({}) -> TypedCall<{}> {{\n    TypedCall::new(Request::new({name:?}){})\n}}\n",
        comment("/// ", method.info.doc.lines().next().unwrap_or_default()),
        identifier(name),
        joined(&params, ", ", |(name, kind)| format!("{name}: {kind}")),
        type_name(&method.returns),
        joined(&params, "", |(name, kind)| {
            format!(".param({name}{})", if kind.starts_with("impl ") { ".into()" } else { "" })
        }),
    )
}

fn client_method(method: &Method) -> String {
    let (name, params) = (identifier(&method.info.name), parameters(method, "i64"));
    format!(
        "{}    pub async fn {name}(&self{}) -> Result<{}, Error> {{\n        self.run(calls::{name}({})).await\n    }}\n",
        comment("    /// ", &method.info.doc),
        joined(&params, "", |(name, kind)| format!(", {name}: {kind}")),
        type_name(&method.returns),
        joined(&params, ", ", |(name, _)| name.clone()),
    )
}

/// The name and the type of each.
fn parameters(method: &Method, player_id: &str) -> Vec<(String, String)> {
    fn borrowed(kind: &Type) -> String {
        match kind {
            Type::Text | Type::Name => "&str".to_owned(),
            Type::List(item) if matches!(**item, Type::Name) => "&[Name]".to_owned(),
            Type::List(item) => format!("&[{}]", type_name(item)),
            Type::Nullable(inner) => format!("Option<{}>", borrowed(inner)),
            _ => type_name(kind),
        }
    }
    let params = method.params.iter().map(|Field { name, kind, .. }| match kind {
        Type::Name => (identifier(name), "impl Into<Name>".to_owned()),
        Type::PlayerId => (identifier(name), player_id.to_owned()),
        _ => (identifier(name), borrowed(kind)),
    });
    params
        .chain(method.options.iter().map(|options| ("options".to_owned(), options.name.clone())))
        .collect()
}

fn structure(Object { name, doc, fields }: &Object, is_options: bool) -> String {
    let fields = joined(fields, "", |Field { name, doc, kind, .. }| {
        let (skip, kind) = match is_options {
            true => (
                ", skip_serializing_if = \"Option::is_none\"",
                format!("Option<{}>", type_name(kind)),
            ),
            false => ("", type_name(kind)),
        };
        format!(
            "{}    #[serde(rename = {name:?}{skip})]\n    pub {}: {kind},\n",
            comment("    /// ", doc),
            identifier(name)
        )
    });
    let derived = if is_options { "Default" } else { "serde::Deserialize" };
    format!(
        "{}#[derive(Clone, Debug, serde::Serialize, {derived})]\npub struct {name} {{\n{fields}}}\n\n",
        comment("/// ", doc)
    )
}

fn type_name(kind: &Type) -> String {
    match kind {
        Type::Bool => "bool".to_owned(),
        Type::Integer | Type::PlayerId => "i64".to_owned(),
        Type::Float => "f64".to_owned(),
        Type::Text | Type::Name => "String".to_owned(),
        Type::Time => "Time".to_owned(),
        Type::Json => "Json".to_owned(),
        Type::List(item) => format!("Vec<{}>", type_name(item)),
        Type::Map(value) => format!("std::collections::BTreeMap<String, {}>", type_name(value)),
        Type::Nullable(inner) => format!("Option<{}>", type_name(inner)),
        Type::Object(name) | Type::Enum(name) => name.clone(),
    }
}

fn identifier(name: &str) -> String {
    unreserved(&name.to_snake_case(), KEYWORDS)
}
