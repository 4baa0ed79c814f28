//! Writes the TypeScript client's types and calls. Fields keep the names that they have on the wire.

use heck::ToLowerCamelCase;

use ranknode_protocol::types::MethodInfo;

use crate::api::{
    Api, Field, Method, NOTICE, OWN_NOTICE, Object, Type, comment, joined, unreserved,
};

/// The reserved words, and the names that the generated functions use.
const KEYWORDS: &str = "await break case catch class const continue debugger default delete do else enum export \
    extends finally for function if import in instanceof interface let new options package private public return \
    static super switch this throw try typeof var void while with yield";

const IDS: &str = "\
/** An id other than a player's. 7 is the same as \"7\", and replies have the string. */
export type Name = string | number | bigint;

/** A player's id, which is a 64-bit integer. Replies have it as a string, so that no digit is lost. */
export type PlayerId = string | number | bigint;
";

/// Whether a value goes to a node, which takes more forms than it returns.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Sent,
    Returned,
}

/// A module that imports the package `ranknode`.
pub fn own_calls(methods: &[&MethodInfo]) -> String {
    let api = Api::read(methods);
    format!(
        "// {OWN_NOTICE}\n\nimport {{ Call }} from \"ranknode\";\n\n{}\n{}",
        declarations(&api),
        joined(&api.methods, "\n", |method| typed_call(method, "")),
    )
}

pub(crate) fn typed_calls(api: &Api) -> String {
    format!(
        "// {NOTICE}\n\nimport {{ Call }} from \"./call.js\";\nimport type * as types from \"./types.js\";\n\n{}",
        joined(api.atomic_methods(), "\n", |method| typed_call(method, "types.")),
    )
}

pub(crate) fn types(api: &Api) -> String {
    format!("// {NOTICE}\n\n{}", declarations(api))
}

fn declarations(api: &Api) -> String {
    let enums = joined(&api.enums, "\n", |(name, words)| {
        let meanings = joined(words, "\n", |(word, doc)| format!("- `{word}`: {doc}"));
        let doc = doc(
            "",
            &format!("One of these words, or one that a later release adds.\n\n{meanings}"),
        );
        format!(
            "{doc}export type {name} ={};\n",
            joined(words, "", |(word, _)| format!("\n  | {word:?}"))
        )
    });
    let objects =
        joined(api.objects.values(), "\n", |object| interface(object, Direction::Returned));
    let options = joined(api.options_by_name().into_values(), "\n", |object| {
        interface(object, Direction::Sent)
    });
    format!("{IDS}\n{enums}\n{objects}\n{options}")
}

pub(crate) fn methods(api: &Api) -> String {
    let read_only = api.methods.iter().filter(|method| method.info.read_only);
    format!(
        "// {NOTICE}\n\nimport type {{ CallOptions }} from \"./request.js\";\nimport type * as types from \"./types.js\";\n\n\
         export const READ_ONLY_METHODS: ReadonlySet<string> = new Set([\n{}]);\n\n\
         /** A typed function for each method. */\nexport abstract class Methods {{\n  \
         protected abstract callAs<T>(method: string, params: unknown[], options: [options?: CallOptions]): Promise<T>;\n\n{}}}\n",
        joined(read_only, "", |method| format!("  {:?},\n", method.info.name)),
        joined(&api.methods, "\n", function),
    )
}

fn interface(object: &Object, direction: Direction) -> String {
    let fields = joined(&object.fields, "", |field| {
        let Field { name, kind, is_optional, is_removable, .. } = field;
        let kind = match kind {
            // Such a field is left out where it would be null.
            Type::Nullable(inner) if *is_optional => inner,
            _ => kind,
        };
        let removal = if *is_removable && !matches!(kind, Type::Json) { " | null" } else { "" };
        let (mark, kind) = (if *is_optional { "?" } else { "" }, type_name(kind, "", direction));
        format!("{}  {name}{mark}: {kind}{removal};\n", doc("  ", &field.doc))
    });
    format!("{}export interface {} {{\n{fields}}}\n", doc("", &object.doc), object.name)
}

fn typed_call(Method { info, params, options, returns }: &Method, module: &str) -> String {
    let declared = joined(params, "", |Field { name, kind, .. }| {
        format!("  {}: {},\n", identifier(name), type_name(kind, module, Direction::Sent))
    });
    format!(
        "{}export function {}(\n{declared}  ...options: [{}]\n): Call<{}> {{\n  return new Call({:?}, [{}], options);\n}}\n",
        doc("", info.doc.lines().next().unwrap_or_default()),
        identifier(&info.name),
        joined(options, "", |options| format!("options?: {module}{}", options.name)),
        type_name(returns, module, Direction::Returned),
        info.name,
        joined(params, ", ", |param| identifier(&param.name)),
    )
}

fn identifier(name: &str) -> String {
    unreserved(&name.to_lower_camel_case(), KEYWORDS)
}

/// The options are a rest parameter, so that any argument after them can be refused.
fn function(Method { info, params, options, returns }: &Method) -> String {
    let declared = joined(params, "", |Field { name, kind, .. }| {
        format!(
            "    {}: {},\n",
            name.to_lower_camel_case(),
            type_name(kind, "types.", Direction::Sent)
        )
    });
    format!(
        "{}  {}(\n{declared}    ...options: [options?: {}CallOptions]\n  ): Promise<{}> {{\n    return this.callAs({:?}, [{}], options);\n  }}\n",
        doc("  ", &info.doc),
        info.name.to_lower_camel_case(),
        joined(options, "", |options| format!("types.{} & ", options.name)),
        type_name(returns, "types.", Direction::Returned),
        info.name,
        joined(params, ", ", |param| param.name.to_lower_camel_case()),
    )
}

fn type_name(kind: &Type, module: &str, direction: Direction) -> String {
    let is_sent = direction == Direction::Sent;
    match kind {
        Type::Bool => "boolean".to_owned(),
        Type::Integer | Type::Float => "number".to_owned(),
        Type::Name => format!("{module}Name"),
        Type::PlayerId if is_sent => format!("{module}PlayerId"),
        Type::Time if is_sent => "Date | string".to_owned(),
        Type::Text | Type::PlayerId | Type::Time => "string".to_owned(),
        Type::Json => "unknown".to_owned(),
        Type::Map(value) => format!("Record<string, {}>", type_name(value, module, direction)),
        Type::List(item) if matches!(**item, Type::Nullable(_) | Type::List(_) | Type::Time) => {
            format!("({})[]", type_name(item, module, direction))
        }
        Type::List(item) => format!(
            "{}{}[]",
            if is_sent { "readonly " } else { "" },
            type_name(item, module, direction)
        ),
        Type::Nullable(inner) => format!("{} | null", type_name(inner, module, direction)),
        Type::Object(name) | Type::Enum(name) => format!("{module}{name}"),
    }
}

fn doc(indent: &str, text: &str) -> String {
    let text = &text.replace("*/", "* /");
    match comment(&format!("{indent} * "), text) {
        none if none.is_empty() => none,
        line if line.lines().count() == 1 => format!("{indent}/** {text} */\n"),
        lines => format!("{indent}/**\n{lines}{indent} */\n"),
    }
}
