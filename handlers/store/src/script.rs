//! Joins every Lua file into the one script that runs a batch.
//!
//! Lua code gets a module with `require("FOLDER.NAME")`, such as `stock.goods` for `stock/goods.lua`. What
//! Lua shares with Rust is written once, in Rust, and reaches Lua as a generated module.

use std::sync::LazyLock;

use ranknode_protocol::{ErrorCode, limits};

use crate::FORMAT;
use crate::commands::Commands;
use crate::keys::KeyFamily;
use crate::linker::Linked;

/// A Lua file, as [`lua!`](crate::lua) records it.
#[derive(Clone, Copy)]
pub struct Module {
    /// The name of its folder.
    pub folder: &'static str,
    /// Its name, without `.lua`.
    pub name: &'static str,
    /// Its text.
    pub source: &'static str,
}

/// A table of constants, as [`lua_constants!`](crate::lua_constants) records it.
pub struct Constants {
    /// The folder of the Rust file that declares it.
    pub folder: &'static str,
    /// Its name as a module.
    pub name: &'static str,
    /// Writes its fields in Lua.
    pub fields: fn() -> String,
}

inventory::collect!(Module);
inventory::collect!(Constants);

/// Adds the Lua file of this name, beside the calling file, to the script.
#[macro_export]
macro_rules! lua {
    ($name:literal) => {
        $crate::lua!($crate::script::folder_of(file!()), $name, concat!($name, ".lua"))
    };
    ($folder:expr, $name:literal, $path:expr) => {{
        const MODULE: $crate::script::Module =
            $crate::script::Module { folder: $folder, name: $name, source: include_str!($path) };
        ::inventory::submit!(MODULE);
        MODULE
    }};
}

/// Adds Lua files that are not operations.
#[macro_export]
macro_rules! lua_libraries {
    ($($name:literal),+) => {
        $(const _: $crate::script::Module = $crate::lua!($name);)+
    };
}

/// Gives Lua a module of this name in the calling file's folder, with these integers or ASCII strings.
#[macro_export]
macro_rules! lua_constants {
    ($name:literal, { $($field:ident = $value:expr),+ $(,)? }) => {
        ::inventory::submit!($crate::script::Constants {
            folder: $crate::script::folder_of(file!()),
            name: $name,
            fields: || [$(format!("{} = {:?}", stringify!($field), $value)),+].join(", "),
        });
    };
}

/// Adds a file of this crate's `lua` folder, which Lua requires as `store.NAME`.
macro_rules! store_lua {
    ($name:literal) => {
        $crate::lua!("store", $name, concat!("lua/", $name, ".lua"))
    };
}
pub(crate) use store_lua;

const _: &[Module] = &[
    store_lua!("admission"),
    store_lua!("are_equal_json"),
    store_lua!("batch"),
    store_lua!("call"),
    store_lua!("calls"),
    store_lua!("journal"),
    store_lua!("permissions"),
    store_lua!("phase"),
    store_lua!("probe_write"),
    store_lua!("records"),
    store_lua!("refuse"),
    store_lua!("request_ids"),
    store_lua!("request_log"),
    store_lua!("require_fit"),
    store_lua!("runner"),
    store_lua!("scan_page"),
    store_lua!("store_record"),
    store_lua!("sweep"),
    store_lua!("util"),
    store_lua!("validate"),
    store_lua!("writer"),
];

/// The name of the folder that has the file at `path`.
pub const fn folder_of(path: &str) -> &str {
    const fn last_slash(path: &str) -> usize {
        let mut position = path.len() - 1;
        while path.as_bytes()[position] != b'/' {
            position -= 1;
        }
        position
    }
    let folder = path.split_at(last_slash(path)).0;
    folder.split_at(last_slash(folder) + 1).1
}

impl Module {
    /// The number by which Lua can `require` it when that is not known until the run.
    pub fn number(&self) -> usize {
        SCRIPT.linked.number_of(&self.full_name())
    }

    pub(crate) fn full_name(&self) -> String {
        format!("{}.{}", self.folder, self.name)
    }

    /// The names of the parameters of the function that an operation's file returns.
    pub(crate) fn parameters(&self) -> Vec<&'static str> {
        let (_, rest) = self.source.rsplit_once("\nreturn function(").expect("an operation");
        let (list, _) = rest.split_once(')').expect("a list of parameters");
        list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
    }
}

pub(crate) struct Script {
    pub linked: Linked,
    pub hash: String,
}

pub(crate) static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    let files = inventory::iter::<Module>
        .into_iter()
        .map(|file| (file.full_name(), file.source.to_owned()));
    let tables = inventory::iter::<Constants>.into_iter().map(|table| {
        (format!("{}.{}", table.folder, table.name), format!("return {{ {} }}", (table.fields)()))
    });
    let linked = Linked::new(files.chain(tables).chain(generated_modules()));
    Script { hash: redis::Script::new(&linked.source).get_hash().to_owned(), linked }
});

fn generated_modules() -> [(String, String); 4] {
    let codes: String =
        ErrorCode::ALL.iter().map(|code| format!("{code:?} = {},", code.number())).collect();
    let limits = format!(
        "FORMAT = {FORMAT}, REQUEST_TTL_SECONDS = {}, ROWS = {}, EXACT_INTEGER = {}, NAME_BYTES = {}, LAST_TIME = {}",
        limits::REQUEST_TTL_SECONDS,
        limits::ROWS,
        limits::EXACT_INTEGER,
        limits::NAME_BYTES,
        jiff::Timestamp::MAX.as_millisecond()
    );
    [
        ("keys".to_owned(), keys_module()),
        ("needs".to_owned(), needs_module()),
        ("codes".to_owned(), format!("return {{ {codes} }}")),
        ("limits".to_owned(), format!("return {{ {limits} }}")),
    ]
}

/// A table from the name of each key family to its start in this partition, filled as it is used.
fn keys_module() -> String {
    let start_of =
        |family: &&KeyFamily| format!("name == {:?} and {:?} or ", family.name, family.start);
    let starts: String = KeyFamily::all().iter().map(start_of).collect();
    format!(
        "local prefix = require(\"store.batch\").prefix\n\
         return setmetatable({{}}, {{ __index = function(keys, name)\n\
         keys[name] = prefix .. ({starts}error('no key ' .. name))\n\
         return keys[name]\n\
         end }})"
    )
}

/// The keys and commands that `permissions.lua` checks.
fn needs_module() -> String {
    let sources = inventory::iter::<Module>.into_iter().map(|module| module.source);
    let commands: String = sources
        .map(Commands::used_in)
        .fold(Commands::default(), Commands::union)
        .with_arities()
        .map(|(command, arity)| format!("{command:?}, {arity},"))
        .collect();
    let families: String =
        KeyFamily::all().iter().map(|family| format!("{:?},", family.name)).collect();
    format!("return {{ key_families = {{ {families} }}, commands = {{ {commands} }} }}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_named_after_its_folder() {
        assert_eq!(folder_of("handlers/src/methods/stock/audit.rs"), "stock");
    }
}
