//! Finds users' ids in Redis by their digests, which is all that the ledger keeps of them.

use std::collections::{BTreeMap, HashSet};

use futures_util::future::try_join_all;
use ranknode_protocol::{CallError, limits};
use ranknode_store::keys::KeyFamily;
use ranknode_store::{Effect, Operation, Store, lua};
use sha2::{Digest, Sha256};

/// The first items of a page of keys are read together, so they are fewer than later ones.
const FIRST_ITEMS: i64 = 16;
const LATER_ITEMS: i64 = 500;

static FAMILIES: Operation<HashSet<String>> = Operation::internal(lua!("families"), Effect::Read);

/// The digest of a user's id is salted with the ledger's id, so that one precomputed table cannot reverse the
/// digests of every ledger.
pub(super) fn digest_of(ledger_id: &str, user_id: &[u8]) -> String {
    hex::encode(
        Sha256::new().chain_update(ledger_id).chain_update([0]).chain_update(user_id).finalize(),
    )
}

/// Searches the partition's keys that erasers visit for ids that have one of these `digests`. Returns the ids
/// that it finds, by digest.
pub(super) async fn find_ids(
    store: &Store,
    partition: u16,
    ledger_id: &str,
    digests: &HashSet<String>,
) -> Result<BTreeMap<String, String>, CallError> {
    let families = store.ask(FAMILIES.within(partition).arg("modules", super::modules())).await?;
    let (mut found, mut scan) = (BTreeMap::new(), store.scan(partition, ""));
    let mut test = |text: &[u8]| {
        let digest = (text.len() <= limits::NAME_BYTES).then(|| digest_of(ledger_id, text));
        if let Some(digest) = digest.filter(|digest| digests.contains(digest)) {
            found.insert(digest, String::from_utf8_lossy(text).into_owned());
        }
    };
    while let Some(page) = scan.next_page().await? {
        let mut keys = Vec::new();
        for key in &page {
            if let Some((family, rest)) =
                KeyFamily::of(key).filter(|(family, _)| families.contains(family.name))
            {
                test(rest);
                keys.push((&key[..], family.redis_type));
            }
        }
        let firsts: Vec<_> =
            keys.iter().map(|&key| store.read_items(partition, key, "0", FIRST_ITEMS)).collect();
        for (key, mut read) in keys.into_iter().zip(try_join_all(firsts).await?) {
            while let Some((cursor, items, _)) = read.take() {
                items.iter().for_each(|item| test(item));
                if cursor != "0" {
                    read = store.read_items(partition, key, &cursor, LATER_ITEMS).await?;
                }
            }
        }
    }
    Ok(found)
}

/// The jobs whose progress the partition has.
pub(super) async fn find_jobs(store: &Store, partition: u16) -> Result<HashSet<String>, CallError> {
    let start = KeyFamily::named("erasure_progress").start;
    let (mut jobs, mut scan) = (HashSet::new(), store.scan(partition, start));
    while let Some(page) = scan.next_ids().await? {
        jobs.extend(page);
    }
    Ok(jobs)
}
