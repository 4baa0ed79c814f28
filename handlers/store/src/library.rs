//! Calls the library in Redis, and loads it if Redis lacks it.

use redis::{RedisError, RedisResult, Value, cmd};

use crate::attempt::Failure;
use crate::connection::Connection;
use crate::modules::LIBRARY;
use crate::shared::Shared;

/// The errors with which Redis, or the runner, turns a batch away before it has run. Any other may come from a
/// proxy that has forwarded it.
const REFUSALS: &str = "ASK BUSY CLUSTERDOWN CROSSSLOT LOADING MASTERDOWN MISCONF MOVED NOAUTH NOPERM \
    NOREPLICAS OOM READONLY STALE TRYAGAIN";

/// The library's entry points, which all run a batch. Redis refuses a function whole if it could not make the
/// writes that the function's flags allow. So a batch is sent to the first, and only after a refusal to another.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Entry {
    Write,
    /// For a Redis whose memory is full. Callers' writes are refused, but the journal still drains.
    Upkeep,
    /// For a Redis that takes no write at all.
    Read,
}

impl Entry {
    /// The entry that Redis may still run after it has answered with this error.
    fn after(error: &RedisError) -> Option<Self> {
        match error.code()? {
            "OOM" => Some(Self::Upkeep),
            "MISCONF" | "NOREPLICAS" | "READONLY" => Some(Self::Read),
            _ => None,
        }
    }

    fn function_name(self) -> String {
        let suffix = match self {
            Self::Write => "_write",
            Self::Upkeep => "_upkeep",
            Self::Read => "_read",
        };
        [&LIBRARY.name, suffix].concat()
    }
}

/// Runs a batch, and returns the runner's reply.
pub(crate) async fn run(
    shared: &Shared,
    connection: &mut Connection,
    declared_key: &str,
    header: &[u8],
    contents: &[u8],
) -> Result<Value, Failure> {
    let (mut entry, mut write_refusal) = (Entry::Write, None);
    let mut loading: Option<RedisResult<()>> = None;
    loop {
        let mut command = redis::Cmd::with_capacity(7, 128 + header.len() + contents.len());
        command.arg("FCALL").arg(entry.function_name()).arg(1).arg(declared_key);
        command.arg(header).arg(contents).arg(&write_refusal);
        let error = match connection.query(&command).await {
            Ok(reply) => return Ok(reply),
            Err(error) => error,
        };
        if let Some(next) = Entry::after(&error).filter(|&next| next > entry) {
            (entry, write_refusal) = (next, Some(as_sent(&error)));
        } else if error.detail() == Some("Function not found") {
            if let Some(loaded) = loading {
                return Err(loaded.map_or_else(Failure::NotLoaded, |()| Failure::NotRun(error)));
            }
            // If another node has just loaded it, Redis refuses this load and runs the next call.
            match load(connection).await {
                Err(error) if error.code().is_none() => return Err(Failure::NotRun(error)),
                loaded => loading = Some(loaded),
            }
            if matches!(loading, Some(Ok(()))) {
                shared.library_loaded_into.lock().insert(connection.address.clone());
            }
        } else if REFUSALS.split(' ').any(|code| error.code() == Some(code)) {
            return Err(Failure::NotRun(error));
        } else {
            return Err(Failure::Unanswered(error));
        }
    }
}

async fn load(connection: &mut Connection) -> RedisResult<()> {
    connection.query(cmd("FUNCTION").arg("LOAD").arg(&LIBRARY.source)).await
}

/// An error of Redis's in Redis's own words.
pub(crate) fn as_sent(error: &RedisError) -> String {
    format!("{} {}", error.code().unwrap_or_default(), error.detail().unwrap_or_default())
}
