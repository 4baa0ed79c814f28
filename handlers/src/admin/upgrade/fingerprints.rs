//! Converts the stored request ids of `SubmitScore`, so that a retry after the upgrade gets its first reply.
//!
//! A fingerprint is a digest of the call's parameters. Format 1 took it of the metadata as it was spelled, and
//! now it is of a spelling that all equal JSON shares. The parameters are not stored, but the reply has the
//! member's entry, which usually shows them.

use futures_util::future::try_join_all;
use ranknode_protocol::params::Metadata;
use ranknode_store::keys::REQUEST;
use ranknode_store::{Effect, Error, Operation, Store, fingerprint, lua};
use serde::Deserialize;

static FIND: Operation<Vec<Submission>> =
    Operation::internal(lua!("find_submissions"), Effect::Read);
static SET: Operation<bool> = Operation::internal(lua!("set_fingerprint"), Effect::Maintenance);

/// A stored request id whose reply is an entry.
#[derive(Deserialize)]
struct Submission {
    /// The end of its key.
    digest: String,
    fingerprint: u32,
    score: i64,
    /// Empty if the entry has none.
    metadata: String,
}

#[derive(Debug, PartialEq)]
enum Change {
    Keep,
    Set(u32),
    /// The entry does not show the call's parameters, as when the board summed the score or discarded it. Any
    /// retry matches, since one that was wrongly refused might be sent again as a new call.
    Waive,
}

pub(super) async fn convert(store: &Store, partition: u16) -> Result<(), Error> {
    let mut scan = store.scan(partition, REQUEST);
    while let Some(digests) = scan.next_ids().await? {
        let find = FIND.within(partition).arg("digests", &digests).work(digests.len() as i64);
        let steps = store.ask(find).await?.into_iter().filter_map(|submission| {
            let fingerprint = match submission.change() {
                Change::Keep => return None,
                Change::Set(fingerprint) => Some(fingerprint),
                Change::Waive => None,
            };
            let step = SET.within(partition).arg("digest", submission.digest);
            Some(store.ask(step.arg("fingerprint", fingerprint)))
        });
        try_join_all(steps).await?;
    }
    Ok(())
}

impl Submission {
    fn change(&self) -> Change {
        let canonical =
            Metadata::from_json(self.metadata.clone()).ok().map(|json| json.canonical());
        let fingerprint_with = |metadata| fingerprint_of_call(self.score, metadata);
        if [None, canonical.as_deref()].map(fingerprint_with).contains(&self.fingerprint) {
            Change::Keep
        } else if fingerprint_with(Some(&self.metadata)) == self.fingerprint {
            Change::Set(fingerprint_with(canonical.as_deref()))
        } else {
            Change::Waive
        }
    }
}

/// The fingerprint of a `SubmitScore` that has no `at`.
fn fingerprint_of_call(score: i64, metadata: Option<&str>) -> u32 {
    let packed = rmp_serde::to_vec(&(score, metadata, ())).expect("they have a MessagePack form");
    // A step packs its parameters one after another, without the byte that starts a list.
    fingerprint(&packed[1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPELLED: &str = r#"{"b":1,"a":2}"#;
    const CANONICAL: &str = r#"{"a":2,"b":1}"#;

    fn change(entry: (i64, &str), call: (i64, Option<&str>)) -> Change {
        let fingerprint = fingerprint_of_call(call.0, call.1);
        Submission { digest: String::new(), fingerprint, score: entry.0, metadata: entry.1.into() }
            .change()
    }

    #[test]
    fn a_fingerprint_is_waived_only_if_the_entry_does_not_show_the_parameters() {
        let converted = fingerprint_of_call(5, Some(CANONICAL));
        assert_eq!(change((5, SPELLED), (5, Some(SPELLED))), Change::Set(converted));
        assert_eq!(change((5, SPELLED), (5, Some(CANONICAL))), Change::Keep);
        assert_eq!(change((5, SPELLED), (5, None)), Change::Keep);
        assert_eq!(change((5, ""), (5, None)), Change::Keep);
        assert_eq!(change((9, ""), (5, Some(SPELLED))), Change::Waive);
        assert_eq!(change((9, SPELLED), (5, Some(SPELLED))), Change::Waive);
    }
}
