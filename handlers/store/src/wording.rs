//! Tells a caller or an operator why an attempt at a batch has failed, and what would cure it.

use ranknode_protocol::{CallError, ErrorCode};
use redis::ErrorKind;

use crate::attempt::Failure;
use crate::library::as_sent;
use crate::link::Link;
use crate::linker::CHUNK_NAME;
use crate::modules::LIBRARY;
use crate::shared::Shared;

pub(crate) const USE_CLUSTER: &str = "is a Cluster: use redis+cluster://";

/// Why a node moves no money or stock in a store that has a ledger.
pub const LACKS_LEDGER: &str = "this node was not given the store's --ledger";

/// What the words depend on, beside the failure.
pub(crate) struct Wording<'a> {
    pub shared: &'a Shared,
    pub link: &'a Link,
    pub is_opening: bool,
}

impl Wording<'_> {
    /// The error for a failure that trying again cannot mend.
    pub fn explain_lasting(&self, failure: &Failure) -> Option<CallError> {
        let is_cluster = self.shared.config.url.is_cluster();
        let advice = match failure {
            Failure::Crashed(cause) if cause.contains("non local key") && !is_cluster => {
                USE_CLUSTER
            }
            Failure::Crashed(cause) => {
                let message = format!("the batch failed in Redis: {cause:.300}");
                return Some(ErrorCode::Internal.because(message));
            }
            Failure::NotRun(error) if error.kind() == ErrorKind::AuthenticationFailed => {
                "refused the user or password: check them in --redis"
            }
            Failure::NotRun(error) if error.kind() == ErrorKind::InvalidClientConfig => USE_CLUSTER,
            // A master that has become a replica is about to be replaced.
            Failure::NotLoaded(error) if error.code() != Some("READONLY") => {
                return Some(self.explain(failure));
            }
            Failure::NotRun(error) => match error.code()? {
                "NOAUTH" => "needs a password: use --redis redis://:PASSWORD@HOST",
                "NOPERM" => &format!("denies this user what it needs: {error}"),
                "STALE" => "had a damaged key for this node's writer: try again",
                "MOVED" if !is_cluster => USE_CLUSTER,
                _ => return None,
            },
            _ => return None,
        };
        Some(ErrorCode::Unavailable.because(format!("{} {advice}", self.server())))
    }

    pub fn explain(&self, failure: &Failure) -> CallError {
        let needed = self.link.needed_replicas();
        ErrorCode::Unavailable.because(match failure {
            Failure::NotRun(error) if matches!(error.code(), Some("ASK" | "MOVED")) => {
                "the partition is moving between Redis masters".to_owned()
            }
            Failure::NotRun(error) | Failure::Unanswered(error) => {
                let advice = match error.code() {
                    Some("CLUSTERDOWN") => {
                        "; if another master is down, set cluster-require-full-coverage no"
                    }
                    _ if self.is_opening => "; start it, or check --redis",
                    _ => "",
                };
                format!("{} is unavailable: {error}{advice}", self.server())
            }
            Failure::NotLoaded(error) if as_sent(error).contains(CHUNK_NAME) => {
                format!("the Lua does not compile: {}", LIBRARY.with_module_lines(&as_sent(error)))
            }
            Failure::NotLoaded(error) => {
                let advice = match error.code() {
                    Some("ERR") => "; ranknode needs the commands FUNCTION and FCALL",
                    Some("NOPERM") => "; docs/storage.md has an ACL rule that works",
                    _ => "; not even reads work until it takes writes again",
                };
                let (server, cause) = (self.server(), as_sent(error));
                format!(
                    "{server} lacks ranknode's Lua library, and will not load it: {cause:.100}{advice}"
                )
            }
            Failure::Unconfirmed(_, replicas) => {
                format!("{replicas} of {needed} Redis replicas confirmed the write")
            }
            Failure::Crashed(cause) => cause.clone(),
        })
    }

    /// A URL of sentinels or Cluster seeds would not tell the operator which server failed.
    fn server(&self) -> String {
        match self.link.master.as_ref().filter(|_| self.shared.topology.can_change()) {
            Some(master) => format!("the Redis master at {master}"),
            None => format!("Redis at {}", self.shared.config.url),
        }
    }
}
