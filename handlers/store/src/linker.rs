//! Makes one Redis Function library of Lua modules that `require` each other by name.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::commands::Commands;

/// How the name of every build's library starts.
pub(crate) const NAME_START: &str = "ranknode_";

const FRAME: &str = include_str!("lua/library.lua");

pub(crate) struct Linked {
    /// It ends with a hash of the modules, so that different builds can share a Redis.
    pub name: String,
    pub source: String,
    /// By a module's name, its commands and those of all that it requires.
    commands: BTreeMap<String, Commands>,
}

impl Linked {
    /// # Panics
    ///
    /// If two modules have one name, one requires a name that none has, or some require each other.
    pub fn new(named_sources: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut sources = BTreeMap::new();
        for (name, source) in named_sources {
            let earlier = sources.insert(name.clone(), source);
            assert!(earlier.is_none(), "two Lua modules are named {name}");
        }
        let (mut commands, mut makers) = (BTreeMap::new(), String::new());
        for (name, source) in &sources {
            gather_commands(&sources, &mut vec![name], &mut commands);
            makers += &format!("makers[{name:?}] = function()\n{source}\nend\n");
        }
        let code = FRAME.replacen("--[[makers]]", &makers, 1);
        let name = format!("{NAME_START}{}", hex::encode(&Sha256::digest(&code)[..8]));
        let source = format!("#!lua name={name}\n{}", code.replacen("--[[name]]", &name, 1));
        Self { name, source, commands }
    }

    /// The commands of the module with this name, and of all that it requires by name.
    pub fn commands_reachable_from(&self, name: &str) -> Commands {
        self.commands[name]
    }

    pub fn all_commands(&self) -> Commands {
        self.commands.values().copied().fold(Commands::default(), Commands::union)
    }
}

/// Returns the commands of the last module of `path`, in which each requires the next, and adds them to `known`.
fn gather_commands<'a>(
    sources: &'a BTreeMap<String, String>,
    path: &mut Vec<&'a str>,
    known: &mut BTreeMap<String, Commands>,
) -> Commands {
    let (&name, earlier) = path.split_last().expect("a module");
    assert!(!earlier.contains(&name), "Lua modules require each other: {}", path.join(", "));
    if let Some(&commands) = known.get(name) {
        return commands;
    }
    let source = sources.get(name).unwrap_or_else(|| panic!("there is no Lua module {name}"));
    let mut commands = Commands::used_in(source);
    for rest in source.split("require(\"").skip(1) {
        path.push(rest.split('"').next().unwrap_or_default());
        commands = commands.union(gather_commands(sources, path, known));
        path.pop();
    }
    known.insert(name.to_owned(), commands);
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(modules: &[(&str, &str)]) -> Linked {
        Linked::new(modules.iter().map(|&(name, source)| (name.to_owned(), source.to_owned())))
    }

    #[test]
    #[should_panic(expected = "two Lua modules are named shop.get")]
    fn a_duplicate_name_is_refused() {
        link(&[("shop.get", "return 1"), ("shop.get", "return 2")]);
    }

    #[test]
    #[should_panic(expected = "there is no Lua module shop.typo")]
    fn an_unknown_name_is_refused() {
        link(&[("shop.get", r#"require("shop.typo")"#)]);
    }

    #[test]
    #[should_panic(expected = "Lua modules require each other: a, b, c, b")]
    fn a_cycle_is_refused() {
        link(&[("a", r#"require("b")"#), ("b", r#"require("c")"#), ("c", r#"require("b")"#)]);
    }

    #[test]
    fn an_operation_needs_the_commands_of_what_it_requires_and_no_others() {
        let linked = link(&[
            ("a", r#"require("b") call("SET")"#),
            ("b", r#"call("HGET")"#),
            ("c", r#"require("a") call("DEL")"#),
        ]);
        assert_eq!(linked.commands_reachable_from("a").names(), ["HGET", "SET"]);
    }

    #[test]
    fn only_the_same_modules_give_the_same_name() {
        let name = |source| link(&[("a", source)]).name;
        assert_eq!(name("return 1"), name("return 1"));
        assert_ne!(name("return 1"), name("return 2"));
    }
}
