use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reward;
use crate::params::options::{choice, options};
use crate::params::{Int, Metadata, Name, Positive, Score};
use crate::{Time, limits};

/// A leaderboard's rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Board")]
#[non_exhaustive]
pub struct Board {
    /// The board's name.
    pub board: String,
    /// Which scores rank first.
    pub order: Order,
    /// What a submitted score does to the stored one.
    pub operator: Operator,
    /// How often the board starts afresh. Null if it never does.
    pub period: Option<Cadence>,
    /// The time zone in which periods turn: at midnight, or at the local time of `starts_at`.
    pub timezone: String,
    /// How many past periods are kept.
    pub keep: i64,
    /// The first instant at which a score can be made.
    pub starts_at: Option<Time>,
    /// The first instant at which no score can be made.
    pub ends_at: Option<Time>,
    /// How many days, weeks or months a period lasts, if that was given.
    pub every: Option<i64>,
    /// Which subscores rank first among equal scores. Null if it has none.
    pub subscore: Option<Order>,
    /// How equal results rank.
    #[serde(default = "Ties::first")]
    pub ties: Ties,
    /// The members of a league's group. Null if all rank together.
    pub group_size: Option<i64>,
    /// How many scores a member may submit in a period.
    pub max_submissions: Option<i64>,
    /// The prizes of the periods that are not yet final, by rising rank.
    pub rewards: Option<Vec<Reward>>,
    /// What its maker stored with it.
    #[serde(default, deserialize_with = "Metadata::deserialize_field")]
    pub metadata: Option<Metadata>,
    /// Whether `FinalizeBoard` has made all of it final.
    #[serde(default, rename = "final")]
    pub is_final: bool,
    /// Only on a board that credits its prizes: their currency.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// Only on a board of teams: `teams`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub members: Option<Members>,
    /// Only on a board that has one: the worst score that wins a prize.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reward_threshold: Option<i64>,
}

/// A member's place on a board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Entry")]
#[non_exhaustive]
pub struct Entry {
    /// The place from 1: on the whole board, or in a league, in the group.
    pub rank: i64,
    /// Who holds it.
    pub member: String,
    /// The score.
    pub score: i64,
    /// The share of the board or group at or below this rank, in percent to two decimals. The first has 100.
    pub percentile: f64,
    /// What was submitted with the score. On the board `lv`, the player.
    pub metadata: Option<Metadata>,
    /// Only on a board with subscores.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subscore: Option<i64>,
    /// Only in a league: the member's group, from 1.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<i64>,
}

/// Some entries of a board, as one snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Page")]
#[non_exhaustive]
pub struct Page {
    /// How many members the board ranks. In a league, how many the group has, except for `GetRanks`.
    pub total: i64,
    /// The period that was read. Null on a board with none.
    pub period: Option<String>,
    /// The entries, in rank order.
    pub entries: Vec<Entry>,
    /// Only in a league: how many groups the period has.
    #[new(default)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<i64>,
}

/// A member's place in the current period of one board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Standing")]
#[non_exhaustive]
pub struct Standing {
    /// The board's name.
    pub board: String,
    /// The period. Null on a board with none.
    pub period: Option<String>,
    /// The member's entry.
    pub entry: Entry,
}

/// One period of a board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Period")]
#[non_exhaustive]
pub struct Period {
    /// Its name: `2026-03-01`, `2026-W09` or `2026-03`. On a board with `starts_at`, its first local date.
    pub period: String,
    /// Its first instant.
    pub starts_at: Time,
    /// The first instant after it.
    pub ends_at: Time,
    /// Whether it can no longer change.
    #[serde(rename = "final")]
    pub is_final: bool,
}

choice! {
    /// Which scores rank first.
    Order {
        /// The highest.
        Desc = "desc",
        /// The lowest.
        Asc = "asc",
        _ => Other,
    }
}

choice! {
    /// What a submitted score does to the stored one.
    Operator {
        /// Replaces it if it is better.
        Best = "best",
        /// Replaces it.
        Set = "set",
        /// Adds to it.
        Sum = "sum",
        _ => Other,
    }
}

choice! {
    /// How often a board, or a good's per-user limit, starts afresh.
    Cadence {
        /// Never.
        Never = "none",
        /// Every day.
        Daily = "daily",
        /// Every Monday, or on the weekday of `starts_at`.
        Weekly = "weekly",
        /// On the first of every month, or on the day of `starts_at`.
        Monthly = "monthly",
        _ => Other,
    }
}

choice! {
    /// How members with the same score and subscore rank.
    Ties {
        /// The first to reach it ranks higher.
        First = "first",
        /// They share a rank, as in 1, 2, 2, 4.
        Shared = "shared",
        _ => Other,
    }
}

choice! {
    /// What the members of a board are.
    Members {
        /// Users, whom `BanUser` and `EraseUser` reach.
        Users = "users",
        /// Guilds, clans or anything else that is not a user, even if it has a user's id.
        Teams = "teams",
        _ => Other,
    }
}

impl Ties {
    fn first() -> Self {
        Self::First
    }
}

options! {
    /// The options of `CreateBoard`.
    BoardOptions {
        /// Which scores rank first. `desc` by default.
        order: Order,
        /// What a submitted score does to the stored one. `best` by default.
        operator: Operator,
        /// How often the board starts afresh. Never by default.
        period: Cadence,
        /// An IANA time zone, such as `Asia/Shanghai`. `UTC` by default, but a board with periods needs it if `starts_at` has an offset.
        timezone: String,
        /// How many past periods are kept. 12 by default.
        keep: Int<0, { limits::KEPT_PERIODS }>,
        /// A score made before this is refused. It also sets the local time and the day at which periods turn.
        starts_at: Time,
        /// A score made at this time or later is refused.
        ends_at: Time,
        /// How many days, weeks or months a period lasts, up to 1,000. It needs `period` and `starts_at`.
        every: Int<1, { limits::PERIOD_LENGTH }>,
        /// Gives each score a subscore, and says which rank first among equal scores.
        subscore: Order,
        /// How equal results rank. `first` by default.
        ties: Ties,
        /// Makes it a league: in each period, members fill groups of this size, and rank within them.
        group_size: Positive,
        /// How many scores a member may submit in a period.
        max_submissions: Positive,
        /// Up to 100 prizes, by rising rank.
        rewards: Vec<Reward>,
        /// A score that is worse than this wins no prize, whatever its rank.
        reward_threshold: Score,
        /// Has the prizes credited in this currency when their period is final, with no claim.
        currency: Name,
        /// What its members are. `users` by default. `BanUser` and `EraseUser` leave a board of `teams` alone.
        members: Members,
        /// Any JSON but `null`, up to 2 KiB.
        metadata: Metadata,
    }
}

options! {
    /// The options of `UpdateBoard`. What is left out stays as it is, and `null` removes an option.
    #[schemars(extend("x-removable" = ["ends_at", "max_submissions", "rewards", "reward_threshold", "metadata"]))]
    BoardChanges {
        /// A score made at this time or later is refused.
        ends_at: Option<Time>,
        /// How many past periods are kept. Those beyond it are dropped at once.
        keep: Int<0, { limits::KEPT_PERIODS }>,
        /// How many scores a member may submit in a period. They are counted only while there is a limit.
        max_submissions: Option<Positive>,
        /// The prizes of the periods that are not yet final.
        rewards: Option<Vec<Reward>>,
        /// In those periods, a score that is worse than this wins no prize.
        reward_threshold: Option<Score>,
        /// What its members are. A change hides or shows those whom `BanUser` bans.
        members: Members,
        /// Any JSON, up to 2 KiB.
        metadata: Option<Metadata>,
    }
}

options! {
    /// The options of `SubmitScore`.
    ScoreOptions {
        /// Any JSON but `null`, up to 2 KiB. It replaces the stored one, unless `best` discards the score.
        metadata: Metadata,
        /// When the score was made, which puts a late one in its own period. Now by default.
        at: Time,
        /// Orders equal scores, on a board that has subscores. 0 by default.
        subscore: Score,
    }
}

options! {
    /// The options of `SetScore`.
    SetScoreOptions {
        /// The period's name. The current one by default.
        period: String,
        /// The subscore, on a board that has them. The stored one by default.
        subscore: Score,
        /// Any JSON but `null`, up to 2 KiB. The stored one by default.
        metadata: Metadata,
    }
}

options! {
    /// The options of the methods that work on one period of a board.
    PeriodOptions {
        /// The period's name. The current one by default.
        period: String,
    }
}

options! {
    /// The options of `GetRange`.
    RangeOptions {
        /// The period's name. The current one by default.
        period: String,
        /// The group, from 1, which a league needs.
        group: Positive,
    }
}

options! {
    /// The options of `GetStandings`.
    StandingsOptions {
        /// The boards to look in. All by default.
        boards: Vec<Name>,
    }
}
