//! What `LoadScores` and `LoadPlayers` share.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use ranknode_protocol::{CallError, ErrorCode, limits};

/// The work of storing one row.
pub(super) const LOADED_ROW_WORK: i64 = 3;

/// Refuses rows with these ids if they are too many, or name anyone twice.
pub(super) fn require_loadable<T: Hash + Eq + Copy + Debug>(
    ids: impl ExactSizeIterator<Item = T>,
) -> Result<(), CallError> {
    let (count, limit) = (ids.len(), limits::LOADED_ROWS);
    if count > limit {
        let cause = format!("rows: has {count} items: the limit is {limit}");
        return Err(ErrorCode::LimitExceeded.because(cause));
    }
    let mut places = HashMap::with_capacity(count);
    for (place, id) in ids.enumerate() {
        if let Some(earlier) = places.insert(id, place) {
            let cause = format!("rows: item {place}: {id:?} is in item {earlier} too");
            return Err(ErrorCode::ParameterNotMatch.because(cause));
        }
    }
    Ok(())
}
