//! The OpenAPI 3.1 document, made from the method table.
//!
//! The table's schemas each stand alone. Here every object and enum becomes a component, so that a generator
//! makes one type of it. Every id gets one type, since a generator would make a class of a choice of types, and
//! every number its size, since a generator would take it for 32 bits.

use std::sync::LazyLock;

use bytes::Bytes;
use ranknode_handlers::describe_methods;
use ranknode_protocol::limits;
use ranknode_protocol::params::PlayerId;
use ranknode_protocol::types::MethodInfo;
use serde_json::{Map, Value, json};

use super::response::{JSON, PROBLEM_JSON};

/// The document without `string_ids`, and the one with it.
static DOCUMENTS: LazyLock<[Bytes; 2]> = LazyLock::new(|| {
    [false, true].map(|has_string_ids| format!("{:#}\n", describe(has_string_ids)).into())
});

/// Each failure's status, the name of its component, and what it means.
const FAILURES: [(u16, &str, &str); 12] = [
    (
        400,
        "BadRequest",
        "The body is not a JSON object (errorcode 1), or a parameter is wrong (3).",
    ),
    (401, "Unauthorized", "The token is missing or unknown (errorcode 7)."),
    (
        403,
        "Forbidden",
        "The caller's role, token, address, Origin or Host does not allow the call (errorcode 7).",
    ),
    (404, "NotFound", "The call names something that does not exist (errorcode 4)."),
    (409, "Conflict", "The stored state forbids the call (errorcode 5)."),
    (413, "BodyTooLarge", "The body is over 1 MiB (errorcode 6)."),
    (415, "NotJson", "The content type is not application/json (errorcode 1)."),
    (422, "LimitExceeded", "The call is past a limit, which the detail gives (errorcode 6)."),
    (429, "PastRate", "The token is past its rate. Nothing changed: try again (errorcode 8)."),
    (
        500,
        "Internal",
        "A fault in the node or its data. A write may have taken effect (errorcode 10).",
    ),
    (503, "Unavailable", "Nothing changed: try again, here or on another node (errorcode 8)."),
    (
        504,
        "OutcomeUnknown",
        "A write may have taken effect: retry with the same Idempotency-Key (errorcode 9).",
    ),
];

/// With `has_string_ids`, it describes calls that have a `player_id` as text.
pub fn document(has_string_ids: bool) -> Bytes {
    DOCUMENTS[usize::from(has_string_ids)].clone()
}

fn describe(has_string_ids: bool) -> Value {
    let mut schemas = Schemas { named: Map::new(), has_string_ids };
    let (mut paths, mut tags) = (Map::new(), Vec::new());
    for method in describe_methods() {
        let subject = &method.subject;
        paths.insert(
            format!("/v1/{}", method.name),
            json!({ "post": operation(subject, method, &mut schemas) }),
        );
        tags.push(json!({ "name": subject }));
    }
    tags.dedup();
    schemas.named.insert("Problem".to_owned(), problem_schema());
    schemas.named.sort_keys();
    let failure = |(_, name, description): (_, &str, _)| {
        let content = json!({ PROBLEM_JSON: { "schema": reference("schemas", "Problem") } });
        (name.to_owned(), json!({ "description": description, "content": content }))
    };
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "ranknode",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Leaderboards, red envelopes and flash sales. Later releases may add fields to \
                            replies, and words to their enums.",
            "license": { "name": "MIT", "identifier": "MIT" },
        },
        "servers": [{ "url": "/" }],
        "security": [{}, { "token": [] }],
        "tags": tags,
        "paths": paths,
        "components": {
            "schemas": schemas.named,
            "parameters": settings(),
            "responses": Map::from_iter(FAILURES.map(failure)),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn operation(subject: &str, method: &MethodInfo, schemas: &mut Schemas) -> Value {
    let properties =
        method.named_params().map(|param| (param.name.to_owned(), schemas.share(param.schema)));
    let required = method.named_params().filter(|param| param.is_required).map(|param| param.name);
    let body = json!({
        "type": "object",
        "properties": Map::from_iter(properties),
        "required": Vec::from_iter(required),
        "additionalProperties": false,
    });
    let body_name = format!("{}Request", method.name);
    schemas.named.insert(body_name.clone(), body);

    let mut success = json!({
        "description": "The method's value.",
        "content": { JSON: { "schema": schemas.share(&method.returns) } },
    });
    let mut settings = Vec::from_iter(schemas.has_string_ids.then_some("StringIds"));
    if !method.read_only {
        settings.extend(["IdempotencyKey", "RequestTtl", "RequireChange"]);
        success["headers"] = json!({ "Idempotent-Replayed": {
            "description": "The reply was stored for this Idempotency-Key, so the call did not run again.",
            "schema": { "type": "boolean" },
        } });
    }
    let failures =
        FAILURES.map(|(status, name, _)| (status.to_string(), reference("responses", name)));
    let role = method.role.map(|role| format!("\n\nIt needs the {role} role."));
    json!({
        "operationId": method.name,
        "tags": [subject],
        "summary": method.doc.lines().next(),
        "description": format!("{}{}", method.doc, role.unwrap_or_default()),
        "parameters": Vec::from_iter(settings.into_iter().map(|name| reference("parameters", name))),
        "requestBody": {
            "required": method.named_params().any(|param| param.is_required),
            "content": { JSON: { "schema": reference("schemas", &body_name) } },
        },
        "responses": Map::from_iter([("200".to_owned(), success)].into_iter().chain(failures)),
    })
}

fn settings() -> Value {
    json!({
        "IdempotencyKey": {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "The request id. Calls with the same one, method and ids take effect once.",
            "schema": { "type": "string", "minLength": 1, "maxLength": limits::NAME_BYTES },
        },
        "RequestTtl": {
            "name": "request_ttl",
            "in": "query",
            "description": "The seconds for which the Idempotency-Key is remembered.",
            "schema": {
                "type": "integer",
                "format": "int64",
                "minimum": 1,
                "maximum": limits::REQUEST_TTL_SECONDS,
                "default": limits::DEFAULT_REQUEST_TTL_SECONDS,
            },
        },
        "RequireChange": {
            "name": "require_change",
            "in": "query",
            "description": "Refuses a write that would change nothing, with errorcode 5 and the reason.",
            "schema": { "type": "boolean" },
        },
        "StringIds": {
            "name": "string_ids",
            "in": "query",
            "required": true,
            "description": "Makes a player_id text, for JavaScript. /openapi.json?string_ids=true describes such calls.",
            "schema": { "type": "boolean", "enum": [true], "default": true },
        },
    })
}

fn problem_schema() -> Value {
    json!({
        "type": "object",
        "description": "Why a call failed, as RFC 9457 has it.",
        "properties": {
            "type": { "type": "string" },
            "title": { "type": "string", "description": "The status in words." },
            "status": { "type": "integer", "format": "int64" },
            "detail": { "type": "string", "description": "The cause. Its wording may change." },
            "errorcode": { "type": "integer", "format": "int64", "minimum": 1, "description": "What a program goes by." },
        },
        "required": ["type", "title", "status", "detail", "errorcode"],
    })
}

fn reference(section: &str, name: &str) -> Value {
    json!({ "$ref": format!("#/components/{section}/{name}") })
}

/// The document's named schemas.
struct Schemas {
    named: Map<String, Value>,
    has_string_ids: bool,
}

impl Schemas {
    /// Returns `schema` with references in place of its objects and enums, which it keeps.
    fn share(&mut self, schema: &Value) -> Value {
        let Value::Object(mut schema) = schema.clone() else { return json!({}) };
        // These defaults are for reading what Redis holds. A reply has every field.
        schema.remove("default");
        for (keyword, inner) in &mut schema {
            match (keyword.as_str(), inner) {
                ("items", item) => *item = self.share(item),
                ("anyOf", Value::Array(choices)) => {
                    choices.iter_mut().for_each(|choice| *choice = self.share(choice));
                }
                ("properties", Value::Object(fields)) => {
                    fields.values_mut().for_each(|field| *field = self.share(field));
                }
                _ => {}
            }
        }
        // A generator would make a class of any schema with a title.
        let title = schema.remove("title").unwrap_or_default();
        let description = schema.get("description").cloned();
        let is_nullable = schema.get("type") == Some(&json!(["object", "null"]));
        let choices = schema.get("oneOf").and_then(Value::as_array);
        let words =
            choices.filter(|choices| choices.iter().all(|choice| choice["const"].is_string()));
        let component = if let Some(words) = words {
            let explain = |word: &Value| {
                let [word, meaning] =
                    ["const", "description"].map(|key| word[key].as_str().unwrap_or_default());
                format!("- `{word}`: {}\n", meaning.replace('\n', " "))
            };
            json!({
                "type": "string",
                "enum": Vec::from_iter(words.iter().map(|word| &word["const"])),
                "description": String::from_iter(words.iter().map(explain)),
            })
        } else if schema.contains_key("properties") {
            schema["type"] = "object".into();
            schema.into()
        } else {
            return self.with_one_type(schema.into(), &title);
        };
        // A team's own type may have no name, or one that another type has taken.
        let shape = |component: &Value| {
            let fields = component["properties"]
                .as_object()
                .map(|fields| Vec::from_iter(fields.keys().cloned()));
            (fields, component["enum"].clone())
        };
        let is_free = |name: &&str| {
            self.named.get(*name).is_none_or(|taken| shape(taken) == shape(&component))
        };
        let mut shared = match title.as_str().filter(is_free) {
            Some(name) => {
                self.named.entry(name).or_insert(component);
                reference("schemas", name)
            }
            None => component,
        };
        if is_nullable {
            shared = json!({ "anyOf": [shared, { "type": "null" }] });
        }
        if let Some(description) = description {
            shared["description"] = description;
        }
        shared
    }

    /// Gives a plain value the one type and size that a generated client is to use.
    fn with_one_type(&self, mut schema: Value, title: &Value) -> Value {
        let given = schema["type"].clone();
        let has = |name: &str| {
            given == name || given.as_array().is_some_and(|types| types.contains(&name.into()))
        };
        let Some(mut kind) = ["string", "integer", "number"].into_iter().find(|kind| has(kind))
        else {
            return schema;
        };
        if title == PlayerId::TITLE && self.has_string_ids {
            kind = "string";
            schema.as_object_mut().and_then(|keywords| keywords.shift_remove("format"));
            schema["pattern"] = "^-?[0-9]+$".into();
        } else if kind != "string" {
            schema["format"] = if kind == "integer" { "int64" } else { "double" }.into();
        }
        schema["type"] = if has("null") { json!([kind, "null"]) } else { kind.into() };
        schema
    }
}
