//! Writes the Python client's types and calls.

use heck::ToSnakeCase;

use super::api::{Api, Field, Method, NOTICE, Object, Type, comment, joined};

const TYPES_HEAD: &str = "\
from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

Name = str | int
\"\"\"An id other than a player's. 7 is the same as \"7\", and replies have the string.\"\"\"
";

const CALLS_HEAD: &str = "\
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar, Unpack, cast

from . import types
from ._request import CallOptions, Remove, given

_T = TypeVar(\"_T\")
";

pub(super) fn types(api: &Api) -> String {
    let enums = joined(&api.enums, "\n", |(name, words)| {
        let literals = joined(words, "", |(word, _)| format!("    {word:?},\n"));
        let meanings = joined(words, "\n", |(word, doc)| format!("{word}: {doc}"));
        let doc = docstring(
            "",
            &format!("One of these words, or one that a later release adds.\n\n{meanings}"),
        );
        format!("{name} = Literal[\n{literals}]\n{doc}")
    });
    let classes = joined(api.objects.values(), "\n\n", class);
    format!(
        "\"\"\"What the methods take and return. {NOTICE}\"\"\"\n\n{TYPES_HEAD}\n{enums}\n\n{classes}"
    )
}

pub(super) fn calls(api: &Api) -> String {
    let read_only = api.methods.iter().filter(|method| method.info.read_only);
    let read_only = joined(read_only, "", |method| format!("    {:?},\n", method.info.name));
    let classes = joined(
        [("Calls", "", ""), ("AsyncCalls", "async ", "await ")],
        "\n\n",
        |(name, def, wait)| {
            format!(
                "class {name}(ABC):\n    @abstractmethod\n    {def}def _call_as(\n        \
             self, method: str, params: list[Any], decode: Callable[[Any], _T], call: CallOptions\n    \
             ) -> _T: ...\n\n{}",
                joined(&api.methods, "\n", |method| function(method, def, wait)),
            )
        },
    );
    format!(
        "\"\"\"A typed call for each method. {NOTICE}\"\"\"\n\n{CALLS_HEAD}\nREAD_ONLY_METHODS = {{\n{read_only}}}\n\n\n{classes}"
    )
}

fn class(Object { name, doc, fields }: &Object) -> String {
    let declarations = joined(fields, "", |field| {
        format!(
            "    {}: {}\n{}",
            field.name,
            type_name(&field.kind, "", "list"),
            docstring("    ", &field.doc)
        )
    });
    let arguments = joined(fields, "", |field| format!("            {},\n", decoded_field(field)));
    format!(
        "@dataclass(frozen=True, slots=True)\nclass {name}:\n{}\n{declarations}\n    @classmethod\n    \
         def _from_json(cls, json: dict[str, Any]) -> {name}:\n        return cls(\n{arguments}        )\n",
        docstring("    ", doc)
    )
}

fn decoded_field(Field { name, kind, .. }: &Field) -> String {
    let value = match kind {
        Type::Nullable(_) | Type::Json => format!("json.get({name:?})"),
        _ => format!("json[{name:?}]"),
    };
    decoded(kind, &value, "")
}

/// An expression that makes the JSON in `value` a `kind`. `module` goes before the name of a class.
fn decoded(kind: &Type, value: &str, module: &str) -> String {
    match kind {
        Type::Time => format!("datetime.fromisoformat({value})"),
        Type::Object(name) => format!("{module}{name}._from_json({value})"),
        Type::List(item) if decoded(item, "item", module) != "item" => {
            format!("[{} for item in {value}]", decoded(item, "item", module))
        }
        Type::Nullable(inner) if decoded(inner, "it", module) != "it" => {
            format!("None if (it := {value}) is None else {}", decoded(inner, "it", module))
        }
        _ => value.to_owned(),
    }
}

fn function(Method { info, params, options, returns }: &Method, def: &str, wait: &str) -> String {
    let options = options.as_ref().map_or(&[][..], |options| &options.fields);
    let declare = |field: &Field| {
        format!("        {}: {}", field.name, type_name(&field.kind, "types.", "Sequence"))
    };
    let mut declared = joined(params, "", |param| format!("{},\n", declare(param)));
    let (mut passed, mut doc) =
        (joined(params, ", ", |param| param.name.clone()), info.doc.clone());
    if !options.is_empty() {
        declared += "        *,\n";
        declared += &joined(options, "", |option| {
            format!(
                "{}{} | None = None,\n",
                declare(option),
                if option.is_removable { " | Remove" } else { "" }
            )
        });
        let keywords = joined(options, ", ", |Field { name, .. }| format!("{name}={name}"));
        passed += &format!("{}*given({keywords})", if params.is_empty() { "" } else { ", " });
        doc += &format!(
            "\n\n{}",
            joined(options, "\n", |option| format!(":param {}: {}", option.name, option.doc))
        );
    }
    let mut value = decoded(returns, "value", "types.");
    if value == "value" {
        value = format!("cast({:?}, value)", type_name(returns, "types.", "list"));
    }
    format!(
        "    {def}def {}(\n        self,\n{declared}        **call: Unpack[CallOptions],\n    ) -> {}:\n{}        \
         return {wait}self._call_as(\n            {:?},\n            [{passed}],\n            \
         lambda value: {},\n            call,\n        )\n",
        info.name.to_snake_case(),
        type_name(returns, "types.", "list"),
        docstring("        ", &doc),
        info.name,
        value,
    )
}

fn type_name(kind: &Type, module: &str, list: &str) -> String {
    match kind {
        Type::Bool => "bool".to_owned(),
        Type::Integer | Type::PlayerId => "int".to_owned(),
        Type::Float => "float".to_owned(),
        Type::Text => "str".to_owned(),
        Type::Name => format!("{module}Name"),
        Type::Time => "datetime".to_owned(),
        Type::Json => "Any".to_owned(),
        Type::List(item) => format!("{list}[{}]", type_name(item, module, list)),
        Type::Nullable(inner) => format!("{} | None", type_name(inner, module, list)),
        Type::Object(name) | Type::Enum(name) => format!("{module}{name}"),
    }
}

fn docstring(indent: &str, text: &str) -> String {
    match comment(indent, text) {
        line if line.lines().count() == 1 => format!("{indent}\"\"\"{}\"\"\"\n", line.trim()),
        lines => format!("{indent}\"\"\"{}{indent}\"\"\"\n", lines.trim_start()),
    }
}
