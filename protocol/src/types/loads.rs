use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::params::options::Object;
use crate::params::{Exp, Int, Level, Metadata, Name, Param, PlayerId, PlayerName, Score};
use crate::{CallError, limits};

/// One row of `LoadScores`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "LoadedScore")]
#[non_exhaustive]
pub struct LoadedScore {
    /// Whose score it is.
    pub member: String,
    /// The score.
    pub score: i64,
    /// Only for a board with subscores. 0 by default.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subscore: Option<i64>,
    /// Only to replace what is stored with the score.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
    /// Only for a league: the group, from 1. By default it is the member's own, or the one that is filling.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<i64>,
}

impl Param for LoadedScore {
    fn parse(json: &str) -> Result<Self, CallError> {
        let row = Object::parse(json, &["member", "score", "subscore", "metadata", "group"])?;
        Ok(Self {
            member: row.required::<Name>("member")?.to_string(),
            score: row.required::<Score>("score")?.get(),
            subscore: row.optional("subscore")?.map(Score::get),
            metadata: row.optional("metadata")?,
            group: row.optional("group")?.map(Int::<1, { limits::LOADED_GROUP }>::get),
        })
    }
}

/// One row of `LoadPlayers`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "LoadedPlayer")]
#[non_exhaustive]
pub struct LoadedPlayer {
    /// The player's id.
    #[schemars(with = "PlayerId")]
    pub player_id: i64,
    /// The name that others see.
    pub player_name: String,
    /// The level, from 1.
    pub lv: i64,
    /// Only to change it: experience toward the next level. 0 for a new player.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exp: Option<i64>,
    /// Only to change it: whether the player is online. `true` for a new player.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub online: Option<bool>,
}

impl Param for LoadedPlayer {
    fn parse(json: &str) -> Result<Self, CallError> {
        let row = Object::parse(json, &["player_id", "player_name", "lv", "exp", "online"])?;
        Ok(Self {
            player_id: row.required::<PlayerId>("player_id")?.get(),
            player_name: row.required::<PlayerName>("player_name")?.into(),
            lv: row.required::<Level>("lv")?.get(),
            exp: row.optional("exp")?.map(Exp::get),
            online: row.optional("online")?,
        })
    }
}
