//! The method table in the terms that the generators of the Go, Python and TypeScript clients share.

use std::collections::BTreeMap;

use ranknode_protocol::params::PlayerId;
use ranknode_protocol::types::MethodInfo;
use serde_json::Value;

use crate::rpc::describe_methods;

pub(super) const NOTICE: &str = "Generated from the method table by scripts/generate. Do not edit.";

/// The width of a generated comment's text.
const COMMENT_WIDTH: usize = 90;

#[derive(Default)]
pub(super) struct Api {
    pub methods: Vec<Method>,
    /// The objects in replies and in lists, by name. Those of options are with their methods.
    pub objects: BTreeMap<String, Object>,
    /// By name, the words of each enum, with their meanings.
    pub enums: BTreeMap<String, Vec<(String, String)>>,
}

pub(super) struct Method {
    pub info: &'static MethodInfo,
    pub params: Vec<Field>,
    pub options: Option<Object>,
    pub returns: Type,
}

pub(super) struct Object {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
}

pub(super) struct Field {
    pub name: String,
    pub doc: String,
    pub kind: Type,
    /// Whether an object may lack it.
    pub is_optional: bool,
    /// Whether it is an option that `null` removes.
    pub is_removable: bool,
}

pub(super) enum Type {
    Bool,
    Integer,
    Float,
    Text,
    Name,
    PlayerId,
    Time,
    Json,
    List(Box<Type>),
    Nullable(Box<Type>),
    Object(String),
    Enum(String),
}

impl Api {
    pub fn read() -> Self {
        let mut api = Self::default();
        // A client sends `Auth` by itself, on each connection.
        for (_, info) in describe_methods().filter(|(_, info)| info.role.is_some()) {
            let params = info
                .positional_params()
                .map(|param| api.field(&param.name, &param.schema))
                .collect();
            let options = info.options().map(|options| api.options(&options.schema));
            let returns = api.type_of(&info.returns);
            api.methods.push(Method { info, params, options, returns });
        }
        api
    }

    /// The options of all methods, each once.
    pub fn options_by_name(&self) -> BTreeMap<&str, &Object> {
        self.methods
            .iter()
            .flat_map(|method| &method.options)
            .map(|options| (&*options.name, options))
            .collect()
    }

    fn options(&mut self, schema: &Value) -> Object {
        let mut options = self.object(schema);
        for field in &mut options.fields {
            field.is_removable = lists(&schema["x-removable"], &field.name);
            if let Type::Nullable(inner) = &mut field.kind {
                field.kind = std::mem::replace(inner, Type::Json);
            }
        }
        options
    }

    fn object(&mut self, schema: &Value) -> Object {
        let fields = schema["properties"].as_object().unwrap().iter().map(|(name, field)| Field {
            is_optional: !lists(&schema["required"], name),
            ..self.field(name, field)
        });
        Object {
            fields: fields.collect(),
            name: text(&schema["title"]),
            doc: text(&schema["description"]),
        }
    }

    fn field(&mut self, name: &str, schema: &Value) -> Field {
        Field {
            name: name.to_owned(),
            doc: text(&schema["description"]),
            kind: self.type_of(schema),
            is_optional: false,
            is_removable: false,
        }
    }

    fn type_of(&mut self, schema: &Value) -> Type {
        if let Some(choices) = schema["anyOf"].as_array() {
            return Type::Nullable(self.type_of(&choices[0]).into());
        }
        let (title, has) = (text(&schema["title"]), |name| lists(&schema["type"], name));
        let plain = match title.as_str() {
            "Name" => Type::Name,
            "Time" => Type::Time,
            PlayerId::TITLE => Type::PlayerId,
            _ if let Some(words) = schema["oneOf"].as_array() => {
                let words =
                    words.iter().map(|word| (text(&word["const"]), text(&word["description"])));
                self.enums.insert(title.clone(), words.collect());
                Type::Enum(title)
            }
            _ if has("object") => {
                let object = self.object(schema);
                self.objects.entry(title.clone()).or_insert(object);
                Type::Object(title)
            }
            _ if has("array") => Type::List(self.type_of(&schema["items"]).into()),
            _ if has("boolean") => Type::Bool,
            _ if schema["format"] == "double" => Type::Float,
            _ if has("integer") || has("number") => Type::Integer,
            _ if has("string") => Type::Text,
            _ => Type::Json,
        };
        if has("null") { Type::Nullable(plain.into()) } else { plain }
    }
}

/// Whether `value` is `word`, or a list that has it.
fn lists(value: &Value, word: &str) -> bool {
    value == word || value.as_array().is_some_and(|words| words.iter().any(|listed| listed == word))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace('\n', " ")
}

/// Wraps each line of `text`, and starts each resulting line with `prefix`.
pub(super) fn comment(prefix: &str, text: &str) -> String {
    let mut lines = Vec::<String>::new();
    for paragraph in text.lines() {
        lines.push(String::new());
        for word in paragraph.split_whitespace() {
            match lines.last_mut().unwrap() {
                line if line.is_empty() => *line += word,
                line if line.len() + word.len() < COMMENT_WIDTH => *line += &format!(" {word}"),
                _ => lines.push(word.to_owned()),
            }
        }
    }
    lines.iter().map(|line| format!("{}\n", format!("{prefix}{line}").trim_end())).collect()
}

pub(super) fn joined<T>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    write: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(separator)
}
