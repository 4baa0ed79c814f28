//! The tokens that `Auth` accepts.

mod line;
mod rate;

use std::sync::Arc;

use parking_lot::RwLock;
use ranknode_protocol::types::Role;
use ranknode_protocol::{CallError, ErrorCode};
use ranknode_store::Error;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use line::Rights;
use rate::RateLimiter;

/// A set of tokens, each with a role, and perhaps a name, a scope and a rate. Only their digests are kept.
#[derive(Default)]
pub struct Tokens(RwLock<Vec<Arc<Grant>>>);

/// What one token may do. Sessions hold on to it, so that a reload reaches those already open.
pub(crate) struct Grant {
    digest: [u8; 32],
    /// `None` once the token is withdrawn.
    rights: RwLock<Option<Rights>>,
    limiter: RateLimiter,
}

impl Grant {
    pub fn role(&self) -> Option<Role> {
        self.rights.read().as_ref().map(|rights| rights.role)
    }

    pub fn name(&self) -> Option<String> {
        self.rights.read().as_ref()?.name.clone()
    }

    /// Whether its `methods`, if it has that setting, include this one.
    pub fn covers(&self, method: &str) -> bool {
        let rights = self.rights.read();
        let methods = rights.as_ref().and_then(|rights| rights.methods.as_ref());
        methods.is_none_or(|methods| methods.contains(method))
    }

    /// Counts a call against its `rate`, or refuses the call.
    pub fn count_call(&self) -> Result<(), CallError> {
        match self.rights.read().as_ref().and_then(|rights| rights.rate) {
            Some(rate) if !self.limiter.admits(rate) => Err(ErrorCode::Unavailable
                .because(format!("this token is past its rate of {rate} calls a second"))),
            _ => Ok(()),
        }
    }

    pub fn count_more_calls(&self, count: u32) {
        if let Some(rate) = self.rights.read().as_ref().and_then(|rights| rights.rate) {
            self.limiter.book(rate, count);
        }
    }
}

impl Tokens {
    /// Replaces the set with `text`, whose lines are `ROLE TOKEN`, blank, or comments after `#`. A token may
    /// be followed by `name=`, `methods=` and `rate=`.
    ///
    /// Returns the number of tokens. On an error nothing changes.
    pub fn load(&self, text: &str) -> Result<usize, Error> {
        let mut listed: Vec<([u8; 32], Rights)> = Vec::new();
        for (number, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let wrong = |cause: String| Error::Setup(format!("line {number}: {cause}"));
            let Some((token, rights)) = line::parse(text).map_err(wrong)? else { continue };
            let digest = digest_of(token);
            if listed.iter().any(|(earlier, _)| *earlier == digest) {
                return Err(wrong("this token is on an earlier line too".to_owned()));
            }
            listed.push((digest, rights));
        }

        let mut grants = self.0.write();
        grants.retain(|grant| {
            let kept = listed.extract_if(.., |(digest, _)| *digest == grant.digest).next();
            let is_kept = kept.is_some();
            *grant.rights.write() = kept.map(|(_, rights)| rights);
            is_kept
        });
        grants.extend(listed.into_iter().map(|(digest, rights)| {
            let (rights, limiter) = (RwLock::new(Some(rights)), RateLimiter::default());
            Arc::new(Grant { digest, rights, limiter })
        }));
        Ok(grants.len())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.read().is_empty()
    }

    /// Compares `token` with every grant, in time that does not depend on how near it is to any.
    pub(crate) fn find(&self, token: &str) -> Option<Arc<Grant>> {
        let digest = digest_of(token.trim());
        let grants = self.0.read();
        let pick = |found, grant: &Arc<Grant>| match bool::from(grant.digest.ct_eq(&digest)) {
            true => Some(grant.clone()),
            false => found,
        };
        grants.iter().fold(None, pick)
    }
}

fn digest_of(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_editors_save_it() {
        let tokens = Tokens::default();
        let text =
            "\u{feff}# games\r\n\r\nWrite\t0123456789abcdef  # eu\r\n admin fedcba9876543210";
        assert_eq!(tokens.load(text).unwrap(), 2);
        assert_eq!(tokens.find("0123456789abcdef\n").unwrap().role(), Some(Role::Write));
        assert!(tokens.find("0123456789abcde").is_none());
    }

    #[test]
    fn a_bad_line_is_named_but_not_quoted_and_changes_nothing() {
        let tokens = Tokens::default();
        tokens.load("read 0123456789abcdef").unwrap();
        let settings = ["secret", "secret=1", "methods=secret", "rate=secret", "name=a=secret"];
        let settings = settings.map(|setting| format!("read fedcba9876543210 {setting}"));
        let starts = ["secret-secret-secret read", "read secret", "secret-secret-secret"];
        for line in settings.iter().map(String::as_str).chain(starts) {
            let error = tokens.load(&format!("\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("line 2: ") && !error.contains("secret"), "{error}");
        }
        assert!(tokens.find("0123456789abcdef").is_some());
    }
}
