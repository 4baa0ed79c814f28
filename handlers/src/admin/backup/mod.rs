//! Backups as JSON Lines: a header, chunks of keys, and a footer.
//!
//! Keys are written without namespace or hash tag, so a backup loads into any layout. Values are copied
//! as stored, which keeps ranks and ties, and every key family that a subject declares is included.

mod export;
mod import;
mod line;
pub(crate) mod own_keys;
mod pause;
mod reader;
pub(crate) mod together;
mod writer;

pub use export::{export, export_snapshot, save_snapshot};
pub use import::import;

use ranknode_store::keys::{KeyFamily, Placement};

/// The family of a key that a backup holds, and the rest of the key.
fn backed_up(key: &[u8]) -> Option<(&'static KeyFamily, &[u8])> {
    KeyFamily::of(key).filter(|(family, _)| !matches!(family.placement, Placement::Local))
}

/// Whether the key has our name but no family, as one of a family that a later release has added would.
fn is_of_later_release(key: &[u8]) -> bool {
    key.starts_with(b"ranknode:") && KeyFamily::of(key).is_none()
}
