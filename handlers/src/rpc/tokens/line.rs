//! One line of a token file. An error never quotes the line, which may hold a token in any position.

use std::collections::HashSet;
use std::num::NonZeroU32;

use ranknode_protocol::limits;
use ranknode_protocol::types::Role;

use crate::rpc::table::{Entry, TABLE};

/// A shorter token could be found by trying.
const LEAST_TOKEN_BYTES: usize = 16;

/// Clients, the CLI and the console need these to make any other call. `Atomic` asks for each of its calls.
const IN_EVERY_SCOPE: [&str; 4] = ["Ping", "ListMethods", "GetAccess", "Atomic"];

/// What a line gives its token.
#[derive(Debug, PartialEq)]
pub(super) struct Rights {
    pub role: Role,
    pub name: Option<String>,
    /// The methods to which the role is narrowed.
    pub methods: Option<HashSet<&'static str>>,
    /// Calls a second.
    pub rate: Option<NonZeroU32>,
}

/// Returns the token and its rights, or `None` for a blank line or a comment.
pub(super) fn parse(line: &str) -> Result<Option<(&str, Rights)>, String> {
    let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let (role, token, settings) = match words[..] {
        [] => return Ok(None),
        [role, token, ref settings @ ..] => (role, token, settings.join(" ")),
        _ => return Err("expected a role and a token, in UTF-8".to_owned()),
    };
    let role = role.parse().map_err(|_| "expected read, write or admin first, in UTF-8")?;
    // An unset variable in `echo "admin $TOKEN methods=…"` leaves a setting where the token should be.
    if let Some((key, _)) = token.split_once('=')
        && ["name", "methods", "rate"].contains(&key.to_ascii_lowercase().as_str())
    {
        return Err("expected a token before the settings".to_owned());
    }
    if token.len() < LEAST_TOKEN_BYTES {
        return Err(format!("a token needs at least {LEAST_TOKEN_BYTES} bytes"));
    }
    let mut rights = Rights { role, name: None, methods: None, rate: None };
    let spaced = [" ,", ", ", " =", "= "].into_iter();
    let settings = spaced.fold(settings, |text, mark| text.replace(mark, mark.trim()));
    settings.split_whitespace().try_for_each(|setting| rights.set(setting))?;
    Ok(Some((token, rights)))
}

impl Rights {
    fn set(&mut self, setting: &str) -> Result<(), String> {
        let (key, value) = setting.split_once('=').unwrap_or_default();
        let key = key.to_ascii_lowercase();
        let was_set = match key.as_str() {
            "name" => self.name.replace(parse_name(value)?).is_some(),
            "methods" => self.methods.replace(parse_methods(value, self.role)?).is_some(),
            "rate" => {
                let rate = value
                    .parse()
                    .map_err(|_| "rate= takes a whole number of calls a second, from 1")?;
                self.rate.replace(rate).is_some()
            }
            _ => {
                return Err("expected a role and a token, and then only name=, methods= or rate="
                    .to_owned());
            }
        };
        if was_set { Err(format!("{key}= is given twice")) } else { Ok(()) }
    }
}

fn parse_name(text: &str) -> Result<String, String> {
    let is_plain = !text.contains(|letter: char| letter == '=' || letter.is_control());
    if is_plain && (1..=limits::NAME_BYTES).contains(&text.len()) {
        return Ok(text.to_owned());
    }
    Err(format!("name= takes one word of at most {} bytes", limits::NAME_BYTES))
}

fn parse_methods(text: &str, role: Role) -> Result<HashSet<&'static str>, String> {
    let mut methods = HashSet::from(IN_EVERY_SCOPE);
    for (place, word) in (1..).zip(text.trim_end_matches(',').split(',')) {
        let is_named = |entry: &&Entry| {
            [entry.method.name, &entry.info.subject]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(word))
        };
        let named: Vec<_> = TABLE.entries().iter().filter(is_named).collect();
        if named.is_empty() {
            let mut subjects: Vec<_> =
                TABLE.entries().iter().map(|entry| entry.info.subject.as_str()).collect();
            subjects.dedup();
            let subjects = subjects.join(", ");
            return Err(format!(
                "item {place} of methods= is neither a method nor one of {subjects}"
            ));
        } else if named.iter().all(|entry| entry.method.role > Some(role)) {
            return Err(format!("item {place} of methods= needs more than the {role} role"));
        }
        methods.extend(named.iter().map(|entry| entry.method.name));
    }
    Ok(methods)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rights(settings: &str) -> Result<Rights, String> {
        parse(&format!("write 0123456789abcdef {settings}")).map(|line| line.unwrap().1)
    }

    #[test]
    fn settings_are_read_as_people_type_them() {
        let clean = rights("name=chat methods=Grab,stock rate=5").unwrap();
        assert_eq!(rights("Rate = 5\tmethods=grab, Stock name= chat # eu").unwrap(), clean);
        assert_eq!((clean.name.as_deref(), clean.rate), (Some("chat"), NonZeroU32::new(5)));
        let methods = clean.methods.unwrap();
        assert!(
            methods.contains("Grab")
                && methods.contains("HoldCart")
                && !methods.contains("GetGrab")
        );
    }

    #[test]
    fn a_setting_is_not_taken_for_a_missing_token() {
        for line in [
            "admin methods=CreateEnvelope,Grab",
            "admin name=chat-server-eu rate=5",
            "admin name=chat-server-eu",
        ] {
            assert_eq!(parse(line).unwrap_err(), "expected a token before the settings");
        }
    }

    #[test]
    fn a_setting_that_cannot_mean_what_it_says_is_refused() {
        for (settings, cause) in [
            ("methods=Grab,SetStock", "item 2 of methods= needs more than the write role"),
            ("methods=", "neither a method"),
            ("methods= rate=5", "neither a method"),
            ("name=chat, rate=5", "one word"),
            ("rate=0", "from 1"),
            ("rate=1 rate=2", "twice"),
        ] {
            assert!(rights(settings).unwrap_err().contains(cause), "{settings}");
        }
    }
}
