//! The store's list of the keys that a team has declared for its own methods.
//!
//! A program that lacks those methods would take such keys for another program's, and leave them out of a backup
//! in silence. With the list, it refuses to make that backup.

use ranknode_store::keys::{KeyFamily, rest_after};
use ranknode_store::{Effect, Error, Operation, Store, key_families, lua};

key_families! {
    own_key_starts: "ranknode:own-keys", Set, Local;
}

static NOTE: Operation<bool> = Operation::internal(lua!("note_own_keys"), Effect::Maintenance);
static READ: Operation<Vec<String>> = Operation::internal(lua!("read_own_keys"), Effect::Read);

/// Adds the starts of this program's own keys to the list.
pub(crate) async fn note(store: &Store) -> Result<(), Error> {
    let starts: Vec<_> = KeyFamily::own().map(|(_, family)| family.start).collect();
    if !starts.is_empty() {
        store.ask(NOTE.on_first().arg("starts", starts)).await?;
    }
    Ok(())
}

/// Returns a test of whether a key is on the list, and unknown to this program.
pub(super) async fn unknown(store: &Store) -> Result<impl Fn(&[u8]) -> bool, Error> {
    let starts = store.ask(READ.on_first()).await?;
    Ok(move |key: &[u8]| {
        starts.iter().any(|start| rest_after(start, key).is_some()) && KeyFamily::of(key).is_none()
    })
}
