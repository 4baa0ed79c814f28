//! The limits of the protocol. Input past one is refused with an error that states it.

use std::time::Duration;

/// The size of one request.
pub const REQUEST_BYTES: usize = 1 << 20;

/// How much of a refused request is skipped in search of the next, before the connection closes.
pub const SKIPPED_BYTES: usize = 16 << 20;

/// How deep a request may nest, counting its own object.
pub const NESTING: usize = 64;

/// The length of an id that is a name, and of a request id.
pub const NAME_BYTES: usize = 128;

/// The length of a player's name.
pub const PLAYER_NAME_BYTES: usize = 256;

/// The size of the metadata of a board, an entry or an envelope, as compact JSON.
pub const METADATA_BYTES: usize = 2048;

/// The rows in one reply. It bounds how long one call can occupy Redis.
pub const ROWS: i64 = 10_000;

/// The rows of a page, for a method that takes a `cursor` and a `count` as options.
pub const PAGE_ROWS: i64 = 1_000;

/// The rows of such a page when the call does not say.
pub const DEFAULT_PAGE_ROWS: i64 = 100;

/// The rows of one `LoadScores` or `LoadPlayers`, which are stored in one atomic step.
pub const LOADED_ROWS: usize = 1_000;

/// The highest group of a league that `LoadScores` takes.
pub const LOADED_GROUP: i64 = 10_000_000;

/// The items of one cart, which are held in one atomic step.
pub const CART_ITEMS: usize = 100;

/// The currencies of one partition, which `ListCurrencies` gives in one reply.
pub const CURRENCIES: i64 = 10_000;

/// The calls of one `Atomic`.
pub const ATOMIC_CALLS: usize = 100;

/// The values of an `Atomic` that writes, or of a write in a team's own Lua, as Redis stores them.
pub const STORED_REPLY_BYTES: usize = 1 << 20;

/// The longest that `ReadEvents` waits for an event, in milliseconds.
pub const EVENT_WAIT_MS: i64 = 5_000;

/// The shares of one envelope, which are stored in one atomic step.
pub const SHARES: i64 = 100_000;

/// The highest level. A level and its arrival order share the 53 bits of a sorted set's score.
pub const LEVEL: i64 = (1 << 20) - 1;

/// The largest amount, quantity or score: the last integer that a double holds exactly.
pub const EXACT_INTEGER: i64 = (1 << 53) - 1;

/// The longest life of an envelope or a hold, in seconds: ten years.
pub const LIFE_SECONDS: i64 = 10 * 365 * 86_400;

/// The past periods that a board may keep. A ban visits each in one atomic step.
pub const KEPT_PERIODS: i64 = 1_000;

/// The days, weeks or months that one period may last.
pub const PERIOD_LENGTH: i64 = 1_000;

/// The entries of a board's `rewards`.
pub const REWARDS: usize = 100;

/// How long a request id is remembered when the request does not say, in seconds.
pub const DEFAULT_REQUEST_TTL_SECONDS: i64 = 900;

/// The longest that a request id can be remembered, in seconds.
pub const REQUEST_TTL_SECONDS: i64 = 86_400;

/// How long to wait for the rest of an object that is open at the end of a line, before refusing
/// it.
pub const LINE_END_SILENCE: Duration = Duration::from_secs(2);

/// How long to wait for a request that has stalled in mid-line, before refusing it and closing the
/// connection.
pub const MID_LINE_SILENCE: Duration = Duration::from_secs(30);
