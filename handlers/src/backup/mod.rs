//! Backups as JSON Lines: a header, chunks of keys, and a footer.
//!
//! Keys are written without namespace or hash tag, so a backup loads into any layout. Values are copied
//! as stored, which keeps ranks and ties, and a new key family joins by its line in `keys.rs`.

mod export;
mod import;
mod line;

pub use export::export;
pub use import::import;

use crate::store::keys::{Family, Placement};

/// The family of a key that a backup holds, and the rest of the key.
fn backed_up(key: &[u8]) -> Option<(&'static Family, &[u8])> {
    Family::of(key).filter(|(family, _)| family.placement != Placement::Local)
}
