//! A method in plain Rust, with state of its own.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use ranknode::{Answer, Call, ErrorCode, PlayerId};

const PRESENT_FOR: Duration = Duration::from_secs(60);
const MOST_PLAYERS: usize = 1_000;

/// It is in this process, so each node has its own, and a restart empties it.
static LAST_SEEN: Mutex<BTreeMap<PlayerId, Instant>> = Mutex::new(BTreeMap::new());

/// Notes that a player is in this node's lobby. Returns all who have been there within the last minute.
#[ranknode::method(write)]
async fn enter_lobby(_: Call, player_id: PlayerId) -> Answer<Vec<PlayerId>> {
    let mut last_seen = LAST_SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    last_seen.retain(|id, seen| *id != player_id && seen.elapsed() < PRESENT_FOR);
    if last_seen.len() >= MOST_PLAYERS {
        return Err(
            ErrorCode::LimitExceeded.because(format!("the lobby has {MOST_PLAYERS} players"))
        );
    }
    last_seen.insert(player_id, Instant::now());
    Ok(last_seen.keys().copied().collect())
}
