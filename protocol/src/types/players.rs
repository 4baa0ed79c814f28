use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::params::options::options;
use crate::params::{Exp, Level};

/// A player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Player")]
#[non_exhaustive]
pub struct Player {
    /// The player's id.
    pub player_id: i64,
    /// The name that others see.
    pub player_name: String,
    /// Experience toward the next level, which takes 100.
    pub exp: i64,
    /// The level, from 1.
    pub lv: i64,
    /// Whether the player is online.
    pub online: bool,
}

options! {
    /// The options of `SetPlayer`. What is left out stays as it is.
    PlayerOptions {
        /// The level. 1 for a new player.
        lv: Level,
        /// Experience, 0 for a new player. From 100 it makes levels at the next `AddPlayerExp`.
        exp: Exp,
        /// Whether the player is online. `true` for a new player.
        online: bool,
    }
}
