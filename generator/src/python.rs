//! Writes the Python client's types and calls.

use heck::ToSnakeCase;

use ranknode_protocol::types::MethodInfo;

use crate::api::{
    Api, Field, Method, NOTICE, OWN_NOTICE, Object, Type, comment, joined, unreserved,
};

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The most calls whose values `atomic` gives their own types.
const TYPED_CALLS: usize = 6;

const TYPES_HEAD: &str = "\
from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
";

const NAME: &str = "\
Name = str | int
\"\"\"An id other than a player's. 7 is the same as \"7\", and replies have the string.\"\"\"
";

const OWN_HEAD: &str = "\
# ruff: noqa: F401
from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, cast

from ranknode import Call
";

const CALLS_HEAD: &str = "\
from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

from . import types
from ._call import Call
from ._request import Remove
";

const METHODS_HEAD: &str = "\
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar, Unpack, cast, overload

from . import types
from ._call import Call, joined
from ._request import CallOptions, Remove, given

_T = TypeVar(\"_T\")
";

/// A module that imports the package `ranknode`.
pub fn own_calls(methods: &[&MethodInfo]) -> String {
    let api = Api::read(methods);
    let calls = joined(&api.methods, "\n\n", |method| typed_call(method, ""));
    format!("\"\"\"{OWN_NOTICE}\"\"\"\n\n{OWN_HEAD}\n{}\n\n{calls}", declarations(&api))
}

pub(crate) fn typed_calls(api: &Api) -> String {
    let calls = joined(api.atomic_methods(), "\n\n", |method| typed_call(method, "types."));
    format!("\"\"\"The calls that `atomic` takes. {NOTICE}\"\"\"\n\n{CALLS_HEAD}\n\n{calls}")
}

pub(crate) fn types(api: &Api) -> String {
    format!(
        "\"\"\"What the methods take and return. {NOTICE}\"\"\"\n\n{TYPES_HEAD}\n{}",
        declarations(api)
    )
}

fn declarations(api: &Api) -> String {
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
    format!("{NAME}\n{enums}\n\n{classes}")
}

pub(crate) fn methods(api: &Api) -> String {
    let read_only = api.methods.iter().filter(|method| method.info.read_only);
    let read_only = joined(read_only, "", |method| format!("    {:?},\n", method.info.name));
    let classes = joined(
        [("Methods", "", ""), ("AsyncMethods", "async ", "await ")],
        "\n\n",
        |(name, def, wait)| {
            format!(
                "class {name}(ABC):\n    @abstractmethod\n    {def}def _call_as(\n        \
             self, method: str, params: list[Any], decode: Callable[[Any], _T], call: CallOptions\n    \
             ) -> _T: ...\n\n{}\n{}",
                run_and_atomic(def, wait),
                joined(&api.methods, "\n", |method| function(method, def, wait)),
            )
        },
    );
    format!(
        "\"\"\"A typed function for each method. {NOTICE}\"\"\"\n\n{METHODS_HEAD}{}\nREAD_ONLY_METHODS = {{\n{read_only}}}\n\n\n{classes}",
        joined(1..=TYPED_CALLS, "", |place| format!("_T{place} = TypeVar(\"_T{place}\")\n")),
    )
}

/// Python cannot say "a tuple of the types of these calls", so `atomic` has an overload for each number of them.
fn run_and_atomic(def: &str, wait: &str) -> String {
    const OPTIONS: &str = "**call: Unpack[CallOptions]";
    let overloads = joined(1..=TYPED_CALLS, "", |count| {
        format!(
            "    @overload\n    {def}def atomic(self, {}, /, {OPTIONS}) -> tuple[{}]: ...\n",
            joined(1..=count, ", ", |place| format!("call_{place}: Call[_T{place}]")),
            joined(1..=count, ", ", |place| format!("_T{place}")),
        )
    });
    let any_number =
        format!("    {def}def atomic(self, *calls: Call[Any], {OPTIONS}) -> tuple[Any, ...]:");
    format!(
        "    {def}def run(self, typed: Call[_T], /, {OPTIONS}) -> _T:\n{}        \
         return {wait}self._call_as(typed.method, typed.params, typed.decode, call)\n\n\
         {overloads}    @overload\n{any_number} ...\n{any_number}\n{}        return {wait}self.run(joined(calls), **call)\n",
        docstring(
            "        ",
            "Makes a call from `ranknode.calls`, or from the file that your own node has generated."
        ),
        docstring(
            "        ",
            "Makes 1 to 100 such calls in order, all or none, and returns their values."
        ),
    )
}

fn class(Object { name, doc, fields }: &Object) -> String {
    // Python allows a default only on the last fields.
    let required = fields.iter().rposition(|field| !field.is_optional).map_or(0, |last| last + 1);
    let declarations = joined(fields.iter().enumerate(), "", |(place, field)| {
        let may_be_none = matches!(field.kind, Type::Nullable(_) | Type::Json);
        format!(
            "    {}: {}{}\n{}",
            identifier(&field.name),
            type_name(&field.kind, "", "list"),
            if place >= required && may_be_none { " = None" } else { "" },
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
        Type::Map(item) if decoded(item, "item", module) != "item" => {
            format!("{{name: {} for name, item in {value}.items()}}", decoded(item, "item", module))
        }
        Type::Nullable(inner) if decoded(inner, "it", module) != "it" => {
            format!("None if (it := {value}) is None else {}", decoded(inner, "it", module))
        }
        _ => value.to_owned(),
    }
}

/// The declarations of the parameters and the options, each on a line.
fn parameters(Method { params, options, .. }: &Method, indent: &str, module: &str) -> String {
    let declare = |field: &Field| {
        format!(
            "{indent}{}: {}",
            identifier(&field.name),
            type_name(&field.kind, module, "Sequence")
        )
    };
    let options = joined(options, "", |options| {
        let declared = joined(&options.fields, "", |option| {
            format!(
                "{}{} | None = None,\n",
                declare(option),
                if option.is_removable { " | Remove" } else { "" }
            )
        });
        format!("{indent}*,\n{declared}")
    });
    joined(params, "", |param| format!("{},\n", declare(param))) + &options
}

/// An expression that makes the JSON in `value` what the method returns.
fn returned(returns: &Type, module: &str) -> String {
    match decoded(returns, "value", module) {
        same if same == "value" => format!("cast({:?}, value)", type_name(returns, module, "list")),
        value => value,
    }
}

fn typed_call(method @ Method { info, params, options, returns }: &Method, module: &str) -> String {
    let options = options.iter().flat_map(|options| &options.fields);
    format!(
        "def {}(\n{}) -> Call[{}]:\n{}    return Call(\n        {:?},\n        [{}],\n        lambda value: {},\n        {{{}}},\n    )\n",
        identifier(&info.name.to_snake_case()),
        parameters(method, "    ", module),
        type_name(returns, module, "list"),
        docstring("    ", info.doc.lines().next().unwrap_or_default()),
        info.name,
        joined(params, ", ", |param| identifier(&param.name)),
        returned(returns, module),
        joined(options, ", ", |Field { name, .. }| format!("{name:?}: {}", identifier(name))),
    )
}

fn function(
    method @ Method { info, params, options, returns }: &Method,
    def: &str,
    wait: &str,
) -> String {
    let (mut passed, mut doc) =
        (joined(params, ", ", |param| param.name.clone()), info.doc.clone());
    if let Some(Object { fields: options, .. }) = options {
        let keywords = joined(options, ", ", |Field { name, .. }| format!("{name}={name}"));
        passed += &format!("{}*given({keywords})", if params.is_empty() { "" } else { ", " });
        doc += &format!(
            "\n\n{}",
            joined(options, "\n", |option| format!(":param {}: {}", option.name, option.doc))
        );
    }
    format!(
        "    {def}def {}(\n        self,\n{}        **call: Unpack[CallOptions],\n    ) -> {}:\n{}        \
         return {wait}self._call_as(\n            {:?},\n            [{passed}],\n            \
         lambda value: {},\n            call,\n        )\n",
        info.name.to_snake_case(),
        parameters(method, "        ", "types."),
        type_name(returns, "types.", "list"),
        docstring("        ", &doc),
        info.name,
        returned(returns, "types."),
    )
}

fn identifier(name: &str) -> String {
    unreserved(name, KEYWORDS)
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
        Type::Map(value) => format!("dict[str, {}]", type_name(value, module, list)),
        Type::Nullable(inner) => format!("{} | None", type_name(inner, module, list)),
        Type::Object(name) | Type::Enum(name) => format!("{module}{name}"),
    }
}

fn docstring(indent: &str, text: &str) -> String {
    // A quote at its end would run into those that close it.
    let text = text.replace('\\', "\\\\").replace("\"\"", "\"\\\"");
    let text = text.strip_suffix('"').map_or(text.clone(), |start| format!("{start}\"."));
    match comment(indent, &text) {
        none if none.is_empty() => none,
        line if line.lines().count() == 1 => format!("{indent}\"\"\"{}\"\"\"\n", line.trim()),
        lines => format!("{indent}\"\"\"{}{indent}\"\"\"\n", lines.trim_start()),
    }
}
