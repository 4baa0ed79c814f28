//! Gathers every Lua file into the one library that runs a batch.
//!
//! Lua code gets a module with `require("FOLDER.NAME")`, such as `stock.goods` for `stock/goods.lua`. What
//! Lua shares with Rust is written once, in Rust, and reaches Lua as a generated module.

use std::sync::LazyLock;

use ranknode_protocol::{ErrorCode, limits};

use crate::FORMAT;
use crate::commands::Commands;
use crate::keys::KeyFamily;
use crate::linker::{Linked, Source};

/// A Lua file, as [`lua!`](crate::lua) records it.
#[derive(Clone, Copy)]
pub struct Module {
    /// The name of its folder, or for a team's own Lua, of its crate.
    pub folder: &'static str,
    /// Its name, without `.lua`.
    pub name: &'static str,
    /// Its text.
    pub source: &'static str,
    /// Whether a team has added it for its own methods.
    pub is_own: bool,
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
        $crate::lua!($crate::modules::folder_of(file!()), $name, concat!($name, ".lua"), false)
    };
    ($folder:expr, $name:literal, $path:expr, $is_own:expr) => {{
        const MODULE: $crate::modules::Module = $crate::modules::Module {
            folder: $folder,
            name: $name,
            source: include_str!($path),
            is_own: $is_own,
        };
        $crate::inventory::submit!(MODULE);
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
        $crate::lua!("store", $name, concat!("lua/", $name, ".lua"), false)
    };
}
pub(crate) use store_lua;

const _: &[Module] = &[
    store_lua!("admission"),
    store_lua!("already_so"),
    store_lua!("are_equal_json"),
    store_lua!("batch"),
    store_lua!("call"),
    store_lua!("calls"),
    store_lua!("came_to_nothing"),
    store_lua!("gate"),
    store_lua!("inverses"),
    store_lua!("journal"),
    store_lua!("keys"),
    store_lua!("memo"),
    store_lua!("per_run"),
    store_lua!("permissions"),
    store_lua!("phase"),
    store_lua!("ranknode"),
    store_lua!("records"),
    store_lua!("refuse"),
    store_lua!("request_ids"),
    store_lua!("request_log"),
    store_lua!("require_fit"),
    store_lua!("runner"),
    store_lua!("scan_page"),
    store_lua!("store_record"),
    store_lua!("sweep"),
    store_lua!("undo"),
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
        let start = ["\nreturn function(", "\nreturn function (", "return function("];
        let found =
            start.iter().find_map(|start| self.source.rsplit_once(start)?.1.split_once(')'));
        let (list, _) = found.unwrap_or_else(|| panic!("{}.lua must return a function", self.name));
        list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
    }
}

/// The library, which is whole once [`find_faults`](crate::find_faults) has found none.
pub(crate) static LIBRARY: LazyLock<&Linked> =
    LazyLock::new(|| LINKED.as_ref().unwrap_or_else(|fault| panic!("{fault}")));

pub(crate) static LINKED: LazyLock<Result<Linked, String>> = LazyLock::new(|| {
    let files = inventory::iter::<Module>.into_iter().map(|file| Source {
        name: file.full_name(),
        // An editor may have saved a team's file with a byte order mark, or with other ends of lines.
        text: file.source.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
        is_own: file.is_own,
    });
    let tables = inventory::iter::<Constants>.into_iter().map(|table| {
        (format!("{}.{}", table.folder, table.name), format!("return {{ {} }}", (table.fields)()))
    });
    let generated = tables.chain(generated_modules());
    Linked::new(files.chain(generated.map(|(name, text)| Source { name, text, is_own: false })))
});

fn generated_modules() -> [(String, String); 6] {
    let codes: String =
        ErrorCode::ALL.iter().map(|code| format!("{code:?} = {},", code.number())).collect();
    let limits = format!(
        "FORMAT = {FORMAT}, REQUEST_TTL_SECONDS = {}, ROWS = {}, EXACT_INTEGER = {}, NAME_BYTES = {}, LAST_TIME = {}, \
         STORED_REPLY_BYTES = {}",
        limits::REQUEST_TTL_SECONDS,
        limits::ROWS,
        limits::EXACT_INTEGER,
        limits::NAME_BYTES,
        jiff::Timestamp::MAX.as_millisecond(),
        limits::STORED_REPLY_BYTES
    );
    let start_of = |family: &&KeyFamily| format!("[{:?}] = '{}',", family.name, family.start);
    let type_of = |(_, family): (_, &KeyFamily)| {
        format!("[{:?}] = '{}',", family.name, format!("{:?}", family.redis_type).to_lowercase())
    };
    let own_keys: String = KeyFamily::own().map(type_of).collect();
    let starts: String = KeyFamily::all().iter().map(start_of).collect();
    let used = inventory::iter::<Module>
        .into_iter()
        .filter(|module| !module.is_own)
        .map(|module| Commands::used_in(module.source));
    let used = used.fold(Commands::default(), Commands::union);
    [
        ("key_starts".to_owned(), format!("return {{ {starts} }}")),
        ("own_keys".to_owned(), format!("return {{ {own_keys} }}")),
        ("ranknode".to_owned(), r#"return require("store.ranknode")"#.to_owned()),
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
