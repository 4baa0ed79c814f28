//! The command line.

use std::env;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

use crate::query::Query;
use crate::target::Target;
use crate::{bench, load};

/// Calls ranknode.
///
/// A method's name, such as GetPlayer, is short for `call GetPlayer`. With no command it gives a prompt, or sends the JSON requests that are piped to it.
#[derive(Parser)]
#[command(name = "ranknode-cli", version, subcommand_precedence_over_arg = true, after_help = crate::exit::HELP)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten, next_help_heading = "Nodes")]
    pub target: Target,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Query(Query),
    /// Load scores into a board, or players into lv, from a CSV file
    ///
    /// The first row names the columns. Scores need member and score, and may have subscore, metadata, group and at.
    /// Players need player_id, player_name and lv, and may have exp and at. It also reads what `top --format csv`
    /// writes.
    ///
    /// Each row replaces what is stored, so a file can be loaded again. Equal scores rank by at, and then in the file's
    /// order. Nothing is written unless the whole file is right.
    Load(load::Args),
    /// Measure calls a second and latency, on ids of its own
    Bench(bench::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Args {
    /// Reads the command line, or exits with its usage.
    pub fn from_command_line() -> Self {
        let mut words: Vec<_> = env::args_os().collect();
        Self::try_parse_from(&words).unwrap_or_else(|mut error| {
            let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else {
                error.exit()
            };
            if word.starts_with(char::is_uppercase)
                && let Some(position) = words.iter().position(|given| given == word.as_str())
            {
                words.insert(position, "call".into());
                return Self::parse_from(words);
            }
            let tip = "to call a method, use `call METHOD`; `methods` lists them";
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
            error.exit()
        })
    }
}
