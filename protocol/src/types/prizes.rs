use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::params::options::{Object, options};
use crate::params::{Name, PageSize, Param, Positive};
use crate::{CallError, Time};

/// A prize for each of a range of ranks: from just after the previous reward's `to_rank`, through this one's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Reward")]
#[non_exhaustive]
pub struct Reward {
    /// The last rank that gets it.
    #[schemars(range(min = 1))]
    pub to_rank: i64,
    /// What each of those members gets.
    #[schemars(range(min = 1))]
    pub amount: i64,
}

impl Param for Reward {
    fn parse(json: &str) -> Result<Self, CallError> {
        let reward = Object::parse(json, &["to_rank", "amount"])?;
        let field = |name| reward.required(name).map(Positive::get);
        Ok(Self::new(field("to_rank")?, field("amount")?))
    }
}

/// A member's prize for one period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Claim")]
#[non_exhaustive]
pub struct Claim {
    /// The rank that won it.
    pub rank: i64,
    /// The prize.
    pub amount: i64,
    /// When it was first claimed.
    pub claimed_at: Time,
    /// Whether this call made the claim. Only then is it to be paid.
    pub first: bool,
}

/// A winner of a final period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Winner")]
#[non_exhaustive]
pub struct Winner {
    /// Who it is.
    pub member: String,
    /// The rank that won. In a league it is within the group.
    pub rank: i64,
    /// The prize.
    pub amount: i64,
    /// When it was claimed, or credited by a board with a currency. Null until then.
    pub claimed_at: Option<Time>,
}

/// A page of a period's winners.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "RewardPage")]
#[non_exhaustive]
pub struct RewardPage {
    /// The winners, best first.
    pub rewards: Vec<Winner>,
    /// The cursor of the next page. Null at the end.
    pub next: Option<String>,
}

options! {
    /// The options of `ListRewards`.
    ListRewardsOptions {
        /// The period's name, on a board that has periods.
        period: String,
        /// The `next` of the page before.
        cursor: String,
        /// The most rows. 100 by default.
        count: PageSize,
        /// Only this member, who is not listed if they have won nothing.
        member: Name,
    }
}
