use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::params::options::options;
use crate::params::{Exp, Level, PlayerId};

/// A player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Player")]
#[non_exhaustive]
pub struct Player {
    /// The player's id.
    #[schemars(with = "PlayerId")]
    pub player_id: i64,
    /// The name that others see.
    pub player_name: String,
    /// Experience toward the next level, which takes 100 unless there is a level curve.
    pub exp: i64,
    /// The level, from 1.
    pub lv: i64,
    /// Whether the player is online.
    pub online: bool,
}

/// What some experience did for a player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Gain")]
#[non_exhaustive]
pub struct Gain {
    /// The player afterwards.
    pub player: Player,
    /// The levels that the player gained.
    pub levels_gained: i64,
    /// The place in the level ranking, from 1. Null if the player is unranked or banned.
    pub rank: Option<i64>,
}

/// How far the erasure of a user has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Erasure")]
#[non_exhaustive]
pub struct Erasure {
    /// Whether it has finished. If not, call again with a fresh request id.
    pub done: bool,
}

options! {
    /// The options of `SetPlayer`. What is left out stays as it is.
    PlayerOptions {
        /// The level. 1 for a new player.
        lv: Level,
        /// Experience, 0 for a new player. If it is enough for more levels, they come at the next `AddPlayerExp`.
        exp: Exp,
        /// Whether the player is online. `true` for a new player.
        online: bool,
    }
}
