//! Writes docs/methods.md.

use std::collections::BTreeMap;

use heck::ToTitleCase;
use ranknode_protocol::types::MethodInfo;
use serde_json::Value;

const PREAMBLE: &str = "# Methods

This page is generated from the method table. `ListMethods` returns the same, with JSON Schemas.

- A *name* is a string or an integer, where `7` is `\"7\"`. A *time* is RFC 3339 text.
- The options in braces are one object, which is the last parameter and may be left out.
- Each method lists the [errorcodes](protocol.md#replies) that are its own. Any call can also get 3 for a wrong
  parameter, 6 for one past a [limit](protocol.md#limits), 7 without the role, and 8, 9 or 10 when something fails. A
  write can also get 5, if its request id was used before with other parameters.
";

/// Collects the objects that methods return, to describe each once at the end.
#[derive(Default)]
struct Reference {
    objects: BTreeMap<String, Value>,
}

impl Reference {
    fn page(mut self, methods: &[&MethodInfo]) -> String {
        let mut page = PREAMBLE.to_owned();
        // The table is in the order of the methods' modules, so those of one subject are together.
        let subjects = methods.chunk_by(|one, other| one.subject == other.subject);
        page += "\n| subject | methods |\n|---|---|\n";
        for methods in subjects.clone() {
            let link =
                |info: &&MethodInfo| format!("[{}](#{})", info.name, info.name.to_lowercase());
            let links: Vec<_> = methods.iter().map(link).collect();
            page += &format!("| {} | {} |\n", methods[0].subject.to_title_case(), links.join(", "));
        }
        for methods in subjects {
            page += &format!("\n## {}\n", methods[0].subject.to_title_case());
            page.extend(methods.iter().map(|info| self.method(info)));
        }
        page += "\n## Objects\n";
        let mut described = BTreeMap::new();
        while let Some((title, schema)) = self.objects.pop_first() {
            let about = one_line(&schema["description"]);
            let fields = self.field_rows(&schema);
            described
                .insert(title, format!("{about}\n\n| field | type | |\n|---|---|---|\n{fields}"));
        }
        for (title, text) in described {
            page += &format!("\n### {title}\n\n{text}");
        }
        page
    }

    fn method(&mut self, info: &MethodInfo) -> String {
        let role = info.role.map_or("none", |role| role.as_str());
        let (name, signature, returns) = (&info.name, info.signature(), self.kind(&info.returns));
        let atomic = if info.atomic { " `Atomic` takes it." } else { "" };
        let errorcodes = if info.doc.contains("\nErrorcodes: ") {
            ""
        } else {
            "\n\nErrorcodes: none of its own."
        };
        let mut text = format!(
            "\n### {name}\n\n`{signature}` → {returns}. Role: {role}.{atomic}\n\n{}{errorcodes}\n",
            info.doc
        );
        if !info.params.is_empty() {
            text += "\n| parameter | type | |\n|---|---|---|\n";
        }
        for param in &info.params {
            text += &match param.optional {
                true => self.field_rows(&param.schema),
                false => format!("| `{}` | {} | |\n", param.name, self.kind(&param.schema)),
            };
        }
        text
    }

    fn field_rows(&mut self, object: &Value) -> String {
        let row = |(name, field): (&String, &Value)| {
            format!("| `{name}` | {} | {} |\n", self.kind(field), one_line(&field["description"]))
        };
        object["properties"].as_object().into_iter().flatten().map(row).collect()
    }

    fn kind(&mut self, schema: &Value) -> String {
        if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            return choices.iter().map(|choice| self.kind(choice)).collect::<Vec<_>>().join(" or ");
        }
        if let Some(word) = schema["const"].as_str() {
            return format!("`{word}`");
        }
        let types = schema["type"].as_array().cloned().unwrap_or(vec![schema["type"].clone()]);
        let has = |name: &str| types.iter().any(|listed| listed == name);
        let kind = if let Some(title) = schema["properties"].is_object().then(|| &schema["title"]) {
            let title = title.as_str().unwrap_or_default();
            self.objects.entry(title.to_owned()).or_insert_with(|| schema.clone());
            format!("[{title}](#{})", title.to_lowercase())
        } else if has("array") {
            format!("list of {}", self.kind(&schema["items"]))
        } else if has("string") && has("integer") {
            "name".to_owned()
        } else if schema["format"] == "date-time" {
            "time".to_owned()
        } else {
            let plain = types[0].as_str().unwrap_or("any JSON");
            match schema["minimum"].as_i64().filter(|&least| least >= 0) {
                Some(least) => format!("{plain} from {least}"),
                None => plain.to_owned(),
            }
        };
        if has("null") && types.len() > 1 { format!("{kind} or null") } else { kind }
    }
}

fn one_line(description: &Value) -> String {
    description.as_str().unwrap_or_default().replace('\n', " ")
}

pub(super) fn page(methods: &[&MethodInfo]) -> String {
    Reference::default().page(methods)
}
