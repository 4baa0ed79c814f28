//! Exit codes.

use std::io;
use std::process::ExitCode;

use ranknode_client::Error;

use crate::output::printable;

pub const HELP: &str = "Exit codes: 0 success, 1 a call was refused, 2 wrong usage, \
                        3 no node could serve it, 4 a write's outcome is unknown, \
                        5 a pipe or a list stopped early.";

/// An exit code. A command that makes several calls exits with the greatest of their codes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    Refused = 1,
    Usage = 2,
    NoNode = 3,
    Unknown = 4,
    Stopped = 5,
}

impl Exit {
    pub fn of(error: &Error) -> Self {
        match error {
            Error::Setup(_) => Self::Usage,
            Error::Unavailable(_) => Self::NoNode,
            Error::Unknown { .. } => Self::Unknown,
            _ => Self::Refused,
        }
    }

    /// Prints `error` and returns its exit code. A closed output pipe, as after `head`, counts as
    /// success.
    pub fn report(error: &anyhow::Error) -> Self {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return Self::Success;
        }
        eprintln!("ranknode-cli: {}", printable(&format!("{error:#}")));
        error.downcast_ref().map_or(Self::Usage, Self::of)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
