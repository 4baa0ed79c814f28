//! A method with its own Lua and key.

use ranknode::{Effect, Operation, PlayerId, Step};

ranknode::keys! {
    streak: "check-in:streak:", Hash, ByPlayer;
}

static EXTEND: Operation<Streak> = Operation::new(ranknode::lua!("extend_streak"), Effect::Write);

/// The days in a row on which a player has come.
#[ranknode::object]
struct Streak {
    /// Those up to today.
    days: i64,
    /// The most that there have ever been.
    longest: i64,
}

/// Counts today, by UTC, in a player's streak. A second call on one day gets errorcode 5.
#[ranknode::method(write)]
fn extend_streak(player_id: PlayerId) -> Step<Streak> {
    EXTEND.on_player("player_id", player_id)
}
