//! Writes the Rust client's typed calls, from the schemas of the methods.

use heck::ToSnakeCase;
use ranknode_protocol::params::PlayerId;
use ranknode_protocol::types::{MethodInfo, ParamInfo};
use serde_json::Value;

use crate::rpc::table::TABLE;

const HEAD: &str = "\
//! A typed call for each method. Generated from the method table by `scripts/generate`. Do not edit.

use ranknode_protocol::Request;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::*;

use crate::{Client, Error};

#[rustfmt::skip]
impl Client {
";

/// The client sends `Auth` by itself, on each connection. The others are in its `paired_calls.rs`.
const NOT_GENERATED: [&str; 4] = ["Auth", "GetRange", "ReadEvents", "RefundHold"];

pub(super) fn calls() -> String {
    let methods = TABLE.entries().iter().map(|entry| &entry.info);
    let methods = methods.filter(|info| !NOT_GENERATED.contains(&info.name.as_str()));
    format!("{HEAD}{}}}\n", methods.map(function).collect::<Vec<_>>().join("\n"))
}

fn function(method: &MethodInfo) -> String {
    let doc_line = |line| format!("{}\n", format!("    /// {line}").trim_end());
    let doc: String = method.doc.lines().map(doc_line).collect();
    let (declared, passed): (String, String) = method.params.iter().map(parameter).unzip();
    let (name, returns) = (&method.name, owned_type(&method.returns));
    format!(
        "{doc}    pub async fn {}(&self{declared}) -> Result<{returns}, Error> {{\n        \
         self.call_as(Request::new({name:?}){passed}).await\n    }}\n",
        name.to_snake_case()
    )
}

/// The parameter's declaration, and the code that adds it to the request.
fn parameter(ParamInfo { name, schema, .. }: &ParamInfo) -> (String, String) {
    let declared = match owned_type(schema).as_str() {
        "Name" => return (format!(", {name}: impl Into<Name>"), format!(".param({name}.into())")),
        "String" => "&str".to_owned(),
        "Option<Vec<i64>>" => "Option<&[i64]>".to_owned(),
        "Option<Name>" => "Option<&str>".to_owned(),
        _ if schema["type"] == "array" => format!("&[{}]", owned_type(&schema["items"])),
        other => other.to_owned(),
    };
    (format!(", {name}: {declared}"), format!(".param({name})"))
}

fn owned_type(schema: &Value) -> String {
    let types = schema["type"].as_array().cloned().unwrap_or(vec![schema["type"].clone()]);
    let plain = match (schema["title"].as_str(), types[0].as_str()) {
        (Some(PlayerId::TITLE), _) => "i64".to_owned(),
        (Some(title), _) => title.to_owned(),
        (_, Some("array")) => format!("Vec<{}>", owned_type(&schema["items"])),
        (_, Some("boolean")) => "bool".to_owned(),
        (_, Some("integer" | "number")) => "i64".to_owned(),
        (_, Some("string")) => "String".to_owned(),
        _ => panic!("the client has no type for {schema}"),
    };
    if types.contains(&"null".into()) { format!("Option<{plain}>") } else { plain }
}
