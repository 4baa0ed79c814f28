//! What the node does for the keys that a team has declared for its own methods.

use futures_util::FutureExt;
use ranknode_store::keys::{KeyFamily, Placement};
use ranknode_store::{lua, lua_constants};

use crate::admin::backup::own_keys;
use crate::erasure::Eraser;
use crate::rpc::chores::Chore;

lua_constants!("constants", { FAMILIES_OF_USERS = families_of_users() });

inventory::submit!(Eraser { lua: lua!("erase"), rows: None });
inventory::submit!(Chore(|backend| own_keys::note(&backend.store).boxed()));

/// The names of the families whose keys end with a user's id, as words.
fn families_of_users() -> String {
    let families = KeyFamily::own().map(|(_, family)| family);
    let of_users = families
        .filter(|family| matches!(family.placement, Placement::ByUser | Placement::ByPlayer));
    of_users.map(|family| family.name).collect::<Vec<_>>().join(" ")
}
