//! The method table. `#[method]` fills it, and dispatch, errors and `ListMethods` all come from it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ranknode_protocol::params::PlayerId;
use ranknode_protocol::types::{MethodInfo, Role};
use ranknode_protocol::{CallError, ErrorCode, Request};
use ranknode_store::{Effect, Error, Step};

use super::declaration::{HasToken, Method, Params, Plan, TokenName};
use super::string_ids::{PlayerIds, has_player_ids};

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(inventory::iter::<Method>));

pub(crate) struct Table {
    entries: Vec<Entry>,
    by_name: HashMap<&'static str, usize>,
}

pub(crate) struct Entry {
    /// The position in the table, by which metrics are kept.
    pub index: usize,
    pub method: &'static Method,
    pub info: MethodInfo,
    /// Whether its value may have a player's id.
    returns_players: bool,
    /// Whether a list or an object among its parameters may.
    takes_inner_players: bool,
}

/// Describes every method: the built-in ones by subject, and then those of the team's own crates.
pub fn describe_methods() -> impl Iterator<Item = &'static MethodInfo> {
    TABLE.entries().iter().map(|entry| &entry.info)
}

/// Describes the methods that are not built in.
pub fn describe_own_methods() -> impl Iterator<Item = &'static MethodInfo> {
    TABLE.entries().iter().filter(|entry| is_own(entry.method)).map(|entry| &entry.info)
}

/// Describes the method with this name. The error suggests the nearest one.
pub fn find_method(name: &str) -> Result<&'static MethodInfo, CallError> {
    TABLE.find(name).map(|entry| &entry.info)
}

/// Fails if the methods, keys and Lua of this program do not fit together. The error names every fault.
pub fn check_declarations() -> Result<(), Error> {
    let faults = [TABLE.find_faults(), ranknode_store::find_faults()].concat();
    if faults.is_empty() { Ok(()) } else { Err(Error::Setup(faults.join("\n"))) }
}

fn is_own(method: &Method) -> bool {
    !method.module.starts_with(concat!(env!("CARGO_CRATE_NAME"), "::"))
}

impl Table {
    fn new(methods: impl IntoIterator<Item = &'static Method>) -> Self {
        let mut methods: Vec<_> = methods.into_iter().collect();
        methods.sort_by_key(|method| (is_own(method), method.module, method.line));
        let by_name =
            methods.iter().enumerate().map(|(index, method)| (method.name, index)).collect();
        Self { entries: methods.into_iter().enumerate().map(Entry::new).collect(), by_name }
    }

    fn find_faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for entry in &self.entries {
            let last = &self.entries[self.by_name[entry.method.name]];
            if last.index != entry.index {
                faults.push(format!("{} has the name of {}", last.describe(), entry.describe()));
            }
            let names: Vec<_> = entry.info.named_params().map(|param| param.name).collect();
            if entry.info.params.iter().rev().skip(1).any(|param| param.optional) {
                faults.push(format!("{} must take its options last", entry.describe()));
            } else if names.iter().collect::<HashSet<_>>().len() < names.len() {
                faults.push(format!(
                    "{} has an option with the name of a parameter",
                    entry.describe()
                ));
            }
        }
        faults
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn find(&self, name: &str) -> Result<&Entry, CallError> {
        let found = self.by_name.get(name).map(|&index| &self.entries[index]);
        found.ok_or_else(|| ErrorCode::MethodNotFound.because(self.explain_unknown(name)))
    }

    fn explain_unknown(&self, name: &str) -> String {
        /// Only this much of a name is compared, since that takes time and no method's name is as long.
        const COMPARED_CHARS: usize = 64;
        const LEAST_SIMILARITY: f64 = 0.8;

        if name.is_empty() {
            return "the request has no func_name; ListMethods lists the methods".to_owned();
        }
        let name: String = name.chars().take(COMPARED_CHARS).collect();
        let typed = name.to_lowercase().replace(['_', '-', ' '], "");
        // A guess that destroys the wrong thing costs too much, so such a method must be typed almost right.
        let is_safe_guess = |known: &&str| {
            !Request::new(*known).is_destructive()
                || strsim::damerau_levenshtein(&typed, &known.to_lowercase()) <= 1
        };
        let names = self.entries.iter().map(|entry| entry.method.name).filter(is_safe_guess);
        let scored = names.map(|known| {
            let folded = known.to_lowercase();
            let few_edits = strsim::normalized_damerau_levenshtein(&typed, &folded);
            (few_edits, strsim::jaro_winkler(&typed, &folded), known)
        });
        let nearest = scored
            .filter(|&(_, similarity, _)| similarity >= LEAST_SIMILARITY)
            .max_by(|one, other| (one.0 + one.1).total_cmp(&(other.0 + other.1)));
        match nearest {
            Some((.., known)) => format!("there is no method {name:?}; did you mean {known}?"),
            None => format!("there is no method {name:?}; ListMethods lists the methods"),
        }
    }
}

impl Entry {
    fn new((index, method): (usize, &'static Method)) -> Self {
        let params = method.params.iter().map(|(name, describe)| describe(name)).collect();
        let (name, doc) = (method.name.to_owned(), method.doc.to_owned());
        let mut info = MethodInfo::new(name, doc, method.role, params, (method.returns)());
        (info.read_only, info.atomic) = (method.is_read_only, method.plan.is_some());
        // A built-in method's subject is its folder in `methods`, and that of any other is its crate.
        let subject = method.module.split("::").nth(if is_own(method) { 0 } else { 2 });
        subject.unwrap_or_default().clone_into(&mut info.subject);
        let returns_players = has_player_ids(&info.returns);
        let mut schemas = info.params.iter().map(|param| &param.schema);
        let takes_inner_players =
            schemas.any(|schema| schema["title"] != PlayerId::TITLE && has_player_ids(schema));
        Self { index, method, info, returns_players, takes_inner_players }
    }

    fn describe(&self) -> String {
        let Method { name, file, line, .. } = self.method;
        match is_own(self.method) {
            true => format!("your method {name} (at {file}:{line})"),
            false => format!("ranknode's method {name} (of {})", self.info.subject),
        }
    }

    /// Whether this call goes in the admin log.
    pub fn is_logged(&self, request: &Request, caller: &dyn HasToken) -> bool {
        match self.method.log_rule {
            Some(rule) => rule(request, TokenName(caller.token_name())),
            None => self.method.role == Some(Role::Admin) && !self.info.read_only,
        }
    }

    /// How the ids of players are found in its value, which may be that of `step`. `None` if that has none.
    pub fn player_ids(&'static self, step: Option<&Step<()>>) -> Option<PlayerIds> {
        match step {
            Some(step) if step.has_players() => Some(PlayerIds::Named),
            _ => self.returns_players.then_some(PlayerIds::InSchema(&self.info.returns)),
        }
    }

    pub fn params_of<'a>(
        &'a self,
        request: &'a Request,
        caller: &'a dyn HasToken,
    ) -> Result<Params<'a>, CallError> {
        Params::new(&self.info, request, caller, self.takes_inner_players)
    }

    /// Reads the parameters of a method that is one step, and makes that step.
    pub fn plan(&self, request: &Request, caller: &dyn HasToken) -> Result<Step<()>, CallError> {
        let step = self.require_atomic()?(&mut self.params_of(request, caller)?)?;
        self.require_allowed(&step).map(|()| step)
    }

    pub fn require_atomic(&self) -> Result<Plan, CallError> {
        self.method.plan.ok_or_else(|| {
            let cause = format!(
                "{} is not one step in Redis, so it cannot be part of an atomic call",
                self.info.name
            );
            ErrorCode::ParameterNotMatch.because(cause)
        })
    }

    /// Refuses a write of a method that says that it only reads, which any reader could call and repeat.
    pub fn require_allowed(&self, step: &Step<()>) -> Result<(), CallError> {
        self.require_may_write(step.effect() != Effect::Read)
    }

    pub fn require_may_write(&self, does_write: bool) -> Result<(), CallError> {
        if does_write && self.info.read_only {
            let cause = format!("{} is declared to only read, and tried to write", self.info.name);
            return Err(ErrorCode::Internal.because(cause));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_method_suggests_the_nearest() {
        let advice = |name| TABLE.find(name).err().unwrap().message;
        for (typed, meant) in [
            ("addplayerexp", "AddPlayerExp"),
            ("add_player_exp", "AddPlayerExp"),
            ("Garb", "Grab"),
            ("delete_borad", "DeleteBoard"),
            ("GetPlayerByRank", "GetPlayerByLvRank"),
            ("SetPlayerLvRank", "GetPlayerByLvRank"),
        ] {
            assert!(advice(typed).ends_with(&format!("mean {meant}?")), "{}", advice(typed));
        }
        for typed in ["zzz", "DeleteGood", "DeleteHold", "RemoveStock"] {
            assert!(advice(typed).contains("ListMethods"), "{}", advice(typed));
        }
    }

    #[test]
    fn the_built_in_methods_keys_and_lua_fit_together() {
        check_declarations().unwrap();
    }

    /// Calls `check` with a schema and with every schema inside it.
    fn walk(schema: &serde_json::Value, check: &impl Fn(&serde_json::Value)) {
        check(schema);
        let fields =
            schema["properties"].as_object().into_iter().flat_map(|fields| fields.values());
        let choices = schema["anyOf"].as_array().into_iter().flatten();
        fields.chain(choices).chain(schema.get("items")).for_each(|inner| walk(inner, check));
    }

    #[test]
    fn every_object_and_enum_in_a_schema_is_named_and_says_what_it_requires() {
        // The description of a field that a reply may lack starts by saying when it is there.
        let is_always_there = |field: &&serde_json::Value| {
            !field["description"].as_str().unwrap().starts_with("Only ")
        };
        for Entry { info, .. } in TABLE.entries() {
            let params = info.params.iter().map(|param| (&param.schema, param.optional));
            for (outermost, is_options) in params.chain([(&info.returns, false)]) {
                walk(outermost, &|schema| {
                    let fields = schema["properties"].as_object();
                    let needs_name = fields.is_some() || schema["oneOf"].is_array();
                    assert!(!needs_name || schema["title"].is_string(), "{schema}");
                    if let Some(fields) = fields {
                        let required = if is_options && schema == outermost {
                            0
                        } else {
                            fields.values().filter(is_always_there).count()
                        };
                        assert_eq!(
                            schema["required"].as_array().map(Vec::len),
                            Some(required),
                            "{schema}"
                        );
                    }
                });
            }
        }
    }
}
