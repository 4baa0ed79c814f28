//! Gathers every Lua file into the one library that runs a batch.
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

/// Adds the Lua file of this name, beside the calling file, to the library.
#[macro_export]
macro_rules! lua {
    ($name:literal) => {
        $crate::lua!($crate::modules::folder_of(file!()), $name, concat!($name, ".lua"))
    };
    ($folder:expr, $name:literal, $path:expr) => {{
        const MODULE: $crate::modules::Module =
            $crate::modules::Module { folder: $folder, name: $name, source: include_str!($path) };
        ::inventory::submit!(MODULE);
        MODULE
    }};
}

/// Adds Lua files that are not operations.
#[macro_export]
macro_rules! lua_modules {
    ($($name:literal),+) => {
        $(const _: $crate::modules::Module = $crate::lua!($name);)+
    };
}

/// Gives Lua a module of this name in the calling file's folder, with these integers or ASCII strings.
#[macro_export]
macro_rules! lua_constants {
    ($name:literal, { $($field:ident = $value:expr),+ $(,)? }) => {
        ::inventory::submit!($crate::modules::Constants {
            folder: $crate::modules::folder_of(file!()),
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
    store_lua!("keys"),
    store_lua!("memo"),
    store_lua!("per_run"),
    store_lua!("permissions"),
    store_lua!("phase"),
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
    /// The name by which Lua requires it.
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.folder, self.name)
    }

    /// The names of the parameters of the function that an operation's file returns.
    pub(crate) fn parameters(&self) -> Vec<&'static str> {
        let (_, rest) = self.source.rsplit_once("\nreturn function(").expect("an operation");
        let (list, _) = rest.split_once(')').expect("a list of parameters");
        list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
    }
}

pub(crate) static LIBRARY: LazyLock<Linked> = LazyLock::new(|| {
    let files = inventory::iter::<Module>
        .into_iter()
        .map(|file| (file.full_name(), file.source.to_owned()));
    let tables = inventory::iter::<Constants>.into_iter().map(|table| {
        (format!("{}.{}", table.folder, table.name), format!("return {{ {} }}", (table.fields)()))
    });
    Linked::new(files.chain(tables).chain(generated_modules()))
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
    let start_of = |family: &&KeyFamily| format!("{} = {:?},", family.name, family.start);
    let starts: String = KeyFamily::all().iter().map(start_of).collect();
    let used = inventory::iter::<Module>.into_iter().map(|module| Commands::used_in(module.source));
    let used = used.fold(Commands::default(), Commands::union);
    [
        ("key_starts".to_owned(), format!("return {{ {starts} }}")),
        ("commands".to_owned(), used.lua_module()),
        ("codes".to_owned(), format!("return {{ {codes} }}")),
        ("limits".to_owned(), format!("return {{ {limits} }}")),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_named_after_its_folder() {
        assert_eq!(folder_of("handlers/src/methods/stock/audit.rs"), "stock");
    }
}
