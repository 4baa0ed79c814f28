//! Makes one Redis Function library of Lua modules that `require` each other by name.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::commands::Commands;

/// How the name of every build's library starts.
pub(crate) const NAME_START: &str = "ranknode_";

const FRAME: &str = include_str!("lua/library.lua");

/// What a team's own Lua may require of ours.
const OPEN_MODULE: &str = "ranknode";

/// What Redis calls the library's text in an error, before the number of a line.
pub(crate) const CHUNK_NAME: &str = "user_function:";

pub(crate) struct Source {
    pub name: String,
    pub text: String,
    pub is_own: bool,
}

pub(crate) struct Linked {
    /// It ends with a hash of the modules, so that different builds can share a Redis.
    pub name: String,
    pub source: String,
    /// By a module's name, its commands and those of all that it requires.
    commands: BTreeMap<String, Commands>,
    /// By the number of the line before its first, each module's name.
    names_by_line: BTreeMap<usize, String>,
}

impl Linked {
    /// Fails if two modules have one name, one requires what it may not, or some require each other.
    pub fn new(all: impl IntoIterator<Item = Source>) -> Result<Self, String> {
        let mut sources = BTreeMap::<String, Source>::new();
        for source in all {
            // Several operations may name one file.
            if sources.get(&source.name).is_some_and(|earlier| earlier.text != source.text) {
                return Err(format!(
                    "two Lua modules are named {}: rename a file or a crate",
                    source.name
                ));
            }
            sources.insert(source.name.clone(), source);
        }
        let (before, after) = FRAME.split_once("--[[makers]]").expect("the frame has this mark");
        let (mut commands, mut names_by_line) = (BTreeMap::new(), BTreeMap::new());
        // The library's first line gives its name.
        let (mut code, mut line) = (before.to_owned(), 2 + before.lines().count());
        for (name, source) in &sources {
            gather_commands(&sources, &mut vec![name], &mut commands)?;
            let maker = format!("makers[{name:?}] = function()\n{}\nend\n", source.text);
            names_by_line.insert(line, name.clone());
            line += maker.lines().count();
            code += &maker;
        }
        code += after;
        let name = format!("{NAME_START}{}", hex::encode(&Sha256::digest(&code)[..8]));
        let source = format!("#!lua name={name}\n{}", code.replacen("--[[name]]", &name, 1));
        Ok(Self { name, source, commands, names_by_line })
    }

    /// Puts a module and its line in the place of each line of the library that an error of Redis's names.
    pub fn with_module_lines(&self, error: &str) -> String {
        let mut parts = error.split(CHUNK_NAME);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            let (digits, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
            let line = digits.parse().unwrap_or(0);
            match self.names_by_line.range(..line).next_back() {
                Some((start, name)) => {
                    format!("{text}{}.lua:{}{rest}", name.replace('.', "/"), line - start)
                }
                None => format!("{text}{CHUNK_NAME}{part}"),
            }
        })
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
    sources: &'a BTreeMap<String, Source>,
    path: &mut Vec<&'a str>,
    known: &mut BTreeMap<String, Commands>,
) -> Result<Commands, String> {
    let (&name, earlier) = path.split_last().expect("a module");
    if earlier.contains(&name) {
        return Err(format!("Lua modules require each other: {}", path.join(", ")));
    } else if let Some(&commands) = known.get(name) {
        return Ok(commands);
    }
    let Source { text, is_own, .. } = &sources[name];
    // A team's own commands need no check ahead of them, since its Lua is undone if one is denied.
    let mut commands = if *is_own { Commands::default() } else { Commands::used_in(text) };
    if *is_own
        && code_lines(text).any(|line| line.contains("redis.call") || line.contains("redis.pcall"))
    {
        return Err(format!(
            "the Lua module {name} calls Redis itself: use require(\"{OPEN_MODULE}\").call"
        ));
    }
    for required in required_by(text) {
        let is_open = |source: &&Source| !is_own || source.is_own || required == OPEN_MODULE;
        if sources.get(required).filter(is_open).is_none() {
            return Err(format!(
                "the Lua module {name} requires {required}, which is neither \"{OPEN_MODULE}\" nor a file that \
                 lua! has added, as \"CRATE.FILE\""
            ));
        }
        path.push(required);
        commands = commands.union(gather_commands(sources, path, known)?);
        path.pop();
    }
    known.insert(name.to_owned(), commands);
    Ok(commands)
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with("--"))
}

/// The names that follow `require`, in either kind of quotes.
fn required_by(text: &str) -> impl Iterator<Item = &str> {
    let rests = code_lines(text)
        .flat_map(|line| line.match_indices("require").map(|(at, word)| &line[at + word.len()..]));
    rests.filter_map(|rest| {
        rest.trim_start_matches([' ', '(']).strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A module whose name starts with `game.` is a team's own.
    fn link(modules: &[(&str, &str)]) -> Result<Linked, String> {
        Linked::new(modules.iter().map(|&(name, text)| Source {
            name: name.to_owned(),
            text: text.to_owned(),
            is_own: name.starts_with("game."),
        }))
    }

    #[test]
    fn modules_that_do_not_fit_together_are_refused() {
        let cycle = [("a", r#"require("b")"#), ("b", r#"require("c")"#), ("c", r#"require("b")"#)];
        for (modules, fault) in [
            (
                &[("shop.get", "return 1"), ("shop.get", "return 2")][..],
                "two Lua modules are named shop.get",
            ),
            (&[("shop.get", r#"require("shop.typo")"#)], "shop.get requires shop.typo"),
            (&cycle, "Lua modules require each other: a, b, c, b"),
            (&[("shop.get", ""), ("game.a", "require 'shop.get'")], "game.a requires shop.get"),
            (&[("game.a", "redis.call('GET', 'a')")], "game.a calls Redis itself"),
        ] {
            assert!(link(modules).is_err_and(|found| found.contains(fault)), "{fault}");
        }
    }

    #[test]
    fn an_operation_needs_the_commands_of_what_it_requires_and_no_others() {
        let linked = link(&[
            ("a", r#"require("b") call("SET")"#),
            ("b", r#"call("HGET")"#),
            ("c", r#"require("a") call("DEL")"#),
        ]);
        assert_eq!(linked.unwrap().commands_reachable_from("a").names(), ["HGET", "SET"]);
    }

    #[test]
    fn only_the_same_modules_give_the_same_name() {
        let name = |source| link(&[("a", source)]).unwrap().name;
        assert_eq!(name("return 1"), name("return 1"));
        assert_ne!(name("return 1"), name("return 2"));
    }

    #[test]
    fn an_error_is_given_the_file_and_line_of_its_module() {
        let linked = link(&[("game.a", "one\n"), ("game.b", "two\nwrong")]).unwrap();
        let line = 1 + linked.source.lines().position(|line| line == "wrong").unwrap();
        assert_eq!(
            linked.with_module_lines(&format!("user_function:{line}: no")),
            "game/b.lua:2: no"
        );
    }
}
