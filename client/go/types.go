// Code generated from the method table by scripts/generate. DO NOT EDIT.

package ranknode

import (
	"encoding/json"
	"time"
)

// AlertKind is one of these words, or one that a later release adds.
type AlertKind string

const (
	// Redis may lack events of the ledger, and calls on money and stock are refused until it has
	// them.
	AlertKindHealing AlertKind = "healing"

	// The ledger lacks events that were drained into it, and gets no more.
	AlertKindLedgerWentBack AlertKind = "ledger_went_back"

	// An export has paused writes.
	AlertKindWritesPaused AlertKind = "writes_paused"

	// The ledger takes no events, since its database is away or a commit has stalled.
	AlertKindLedgerAway AlertKind = "ledger_away"

	// Redis takes no writes, or they could not be kept.
	AlertKindWritesRefused AlertKind = "writes_refused"

	// The store has had a replica, and now a master has none.
	AlertKindNoReplica AlertKind = "no_replica"

	// Within the last hour, Redis was found to have lost acknowledged writes.
	AlertKindRedisWentBack AlertKind = "redis_went_back"

	// Consul lists the nodes of another store under this node's service name, so this node stays
	// out.
	AlertKindOtherStoreInConsul AlertKind = "other_store_in_consul"
)

// Cadence is one of these words, or one that a later release adds.
type Cadence string

const (
	// Never.
	CadenceNone Cadence = "none"

	// Every day.
	CadenceDaily Cadence = "daily"

	// Every Monday, or on the weekday of `starts_at`.
	CadenceWeekly Cadence = "weekly"

	// On the first of every month, or on the day of `starts_at`.
	CadenceMonthly Cadence = "monthly"
)

// EnvelopeState is one of these words, or one that a later release adds.
type EnvelopeState string

const (
	// Shares can be grabbed.
	EnvelopeStateOpen EnvelopeState = "open"

	// Every share was grabbed.
	EnvelopeStateEmptied EnvelopeState = "emptied"

	// `CloseEnvelope` refunded the rest.
	EnvelopeStateClosed EnvelopeState = "closed"

	// Its time ran out, and the rest was refunded.
	EnvelopeStateExpired EnvelopeState = "expired"
)

// EventKind is one of these words, or one that a later release adds.
type EventKind string

const (
	// The sender put `amount` cents in an envelope.
	EventKindEnvelopeCreated EventKind = "envelope_created"

	// The user grabbed `amount` cents.
	EventKindGrabbed EventKind = "grabbed"

	// The envelope closed or expired, and `amount` cents go back to the sender.
	EventKindEnvelopeRefunded EventKind = "envelope_refunded"

	// The good's total became `amount`.
	EventKindStockSet EventKind = "stock_set"

	// The good was deleted, with `amount` units sold. Nothing is paid or taken back.
	EventKindStockDeleted EventKind = "stock_deleted"

	// `Reserve` sold `amount` units.
	EventKindReserved EventKind = "reserved"

	// `amount` units were set aside.
	EventKindHoldCreated EventKind = "hold_created"

	// `amount` held units were sold.
	EventKindHoldConfirmed EventKind = "hold_confirmed"

	// `amount` held units were freed by a cancel.
	EventKindHoldCancelled EventKind = "hold_cancelled"

	// `amount` held units were freed by the deadline.
	EventKindHoldExpired EventKind = "hold_expired"

	// `amount` sold units were refunded. If they do not go back on sale, a `stock_set` follows.
	EventKindHoldRefunded EventKind = "hold_refunded"

	// A hold of `amount` units got a later deadline.
	EventKindHoldExtended EventKind = "hold_extended"

	// The user won a prize of `amount`. It is theirs to claim, or on a board with a currency, is
	// credited next.
	EventKindRewardDue EventKind = "reward_due"

	// The user claimed a prize of `amount`.
	EventKindRewardClaimed EventKind = "reward_claimed"

	// A board was deleted with its prizes, whose claims had come to `amount`. Nothing is paid or
	// taken back.
	EventKindBoardDeleted EventKind = "board_deleted"

	// The user's balance of the currency rose by `amount`.
	EventKindCredited EventKind = "credited"

	// The user's balance of the currency fell by `amount`.
	EventKindDebited EventKind = "debited"
)

// HoldState is one of these words, or one that a later release adds.
type HoldState string

const (
	// Its units are set aside.
	HoldStateHeld HoldState = "held"

	// Its units are sold, and not all of them are refunded.
	HoldStateConfirmed HoldState = "confirmed"

	// `CancelHold` freed its units.
	HoldStateCancelled HoldState = "cancelled"

	// Its time ran out, which freed its units.
	HoldStateExpired HoldState = "expired"

	// `RefundHold` took all its sold units back.
	HoldStateRefunded HoldState = "refunded"

	// The units could not be had. A refusal is not stored.
	HoldStateRefused HoldState = "refused"
)

// Members is one of these words, or one that a later release adds.
type Members string

const (
	// Users, whom `BanUser` and `EraseUser` reach.
	MembersUsers Members = "users"

	// Guilds, clans or anything else that is not a user, even if it has a user's id.
	MembersTeams Members = "teams"
)

// Operator is one of these words, or one that a later release adds.
type Operator string

const (
	// Replaces it if it is better.
	OperatorBest Operator = "best"

	// Replaces it.
	OperatorSet Operator = "set"

	// Adds to it.
	OperatorSum Operator = "sum"
)

// Order is one of these words, or one that a later release adds.
type Order string

const (
	// The highest.
	OrderDesc Order = "desc"

	// The lowest.
	OrderAsc Order = "asc"
)

// RefusalReason is one of these words, or one that a later release adds.
type RefusalReason string

const (
	// Too few units are available.
	RefusalReasonSoldOut RefusalReason = "sold_out"

	// The user would pass the good's limit.
	RefusalReasonUserLimit RefusalReason = "user_limit"

	// The sale has not opened, or has closed.
	RefusalReasonNotOpen RefusalReason = "not_open"

	// There is no such good.
	RefusalReasonUnknownGood RefusalReason = "unknown_good"

	// The buyer's balance does not cover the price.
	RefusalReasonInsufficientFunds RefusalReason = "insufficient_funds"
)

// Role is one of these words, or one that a later release adds.
type Role string

const (
	// Look things up.
	RoleRead Role = "read"

	// Set players, and give exp, scores, shares and units.
	RoleWrite Role = "write"

	// Create money, stock and boards; delete, ban, and read events.
	RoleAdmin Role = "admin"
)

// Split is one of these words, or one that a later release adds.
type Split string

const (
	// Every split whose shares are within the bounds is equally likely.
	SplitRandom Split = "random"

	// Shares differ by at most 1 cent.
	SplitEqual Split = "equal"
)

// Ties is one of these words, or one that a later release adds.
type Ties string

const (
	// The first to reach it ranks higher.
	TiesFirst Ties = "first"

	// They share a rank, as in 1, 2, 2, 4.
	TiesShared Ties = "shared"
)

// Access is who a caller is, and what it may call.
type Access struct {
	// The higher of the roles of its address and its token.
	Role Role `json:"role"`

	// The name of its token, if that has one.
	Name *string `json:"name"`

	// The methods that it may call.
	Methods []string `json:"methods"`

	// Whether the node has any tokens.
	HasTokens bool `json:"has_tokens"`
}

// AdminCall is a write that someone may have to answer for.
type AdminCall struct {
	// When it reached Redis.
	At time.Time `json:"at"`

	// The name of the caller's token. Null if it had none.
	Caller *string `json:"caller"`

	// The caller's IP address. Null for a caller in the node's own process.
	Address *string `json:"address"`

	// The method.
	FuncName string `json:"func_name"`

	// Its parameters. A value of over 1 KiB is given as its size, such as "(2048 bytes)", and so
	// are the rows of a load.
	Params []json.RawMessage `json:"params"`

	// How it ended. It is 9 while the call runs, and stays so if its node or caller left before
	// the end.
	Errorcode int64 `json:"errorcode"`

	// Only for an `EraseUser` that did a part of the work, and had to be called again: `true`.
	Unfinished *bool `json:"unfinished"`
}

// AdminCallPage is a page of the admin log.
type AdminCallPage struct {
	// The calls, newest first.
	Calls []AdminCall `json:"calls"`

	// The cursor of the next page. Null at the end.
	Next *string `json:"next"`
}

// Alert is something that an operator should know of.
type Alert struct {
	// What kind of thing it is.
	Kind AlertKind `json:"kind"`

	// What has happened, and what to do.
	Message string `json:"message"`
}

// BanPage is a page of those who are banned.
type BanPage struct {
	// Their ids.
	Banned []string `json:"banned"`

	// The cursor of the next page. Null at the end.
	Next *string `json:"next"`
}

// Board is a leaderboard's rules.
type Board struct {
	// The board's name.
	Board string `json:"board"`

	// Which scores rank first.
	Order Order `json:"order"`

	// What a submitted score does to the stored one.
	Operator Operator `json:"operator"`

	// How often the board starts afresh. Null if it never does.
	Period *Cadence `json:"period"`

	// The time zone in which periods turn: at midnight, or at the local time of `starts_at`.
	Timezone string `json:"timezone"`

	// How many past periods are kept.
	Keep int64 `json:"keep"`

	// The first instant at which a score can be made.
	StartsAt *time.Time `json:"starts_at"`

	// The first instant at which no score can be made.
	EndsAt *time.Time `json:"ends_at"`

	// How many days, weeks or months a period lasts, if that was given.
	Every *int64 `json:"every"`

	// Which subscores rank first among equal scores. Null if it has none.
	Subscore *Order `json:"subscore"`

	// How equal results rank.
	Ties Ties `json:"ties"`

	// The members of a league's group. Null if all rank together.
	GroupSize *int64 `json:"group_size"`

	// How many scores a member may submit in a period.
	MaxSubmissions *int64 `json:"max_submissions"`

	// The prizes of the periods that are not yet final, by rising rank.
	Rewards []Reward `json:"rewards"`

	// What its maker stored with it.
	Metadata json.RawMessage `json:"metadata"`

	// Whether `FinalizeBoard` has made all of it final.
	Final bool `json:"final"`

	// Only on a board that credits its prizes: their currency.
	Currency *string `json:"currency"`

	// Only on a board of teams: `teams`.
	Members *Members `json:"members"`

	// Only on a board that has one: the worst score that wins a prize.
	RewardThreshold *int64 `json:"reward_threshold"`
}

// CallStats is the calls that a node has answered since it started.
type CallStats struct {
	// When the node started. Counts can be compared only while this is the same.
	StartedAt time.Time `json:"started_at"`

	// How long it has run.
	UptimeMS int64 `json:"uptime_ms"`

	// The rising upper bounds of the buckets of `calls_by_latency`, whose last bucket has no
	// bound.
	LatencyBoundsMS []float64 `json:"latency_bounds_ms"`

	// The methods that have had calls.
	Methods []MethodStats `json:"methods"`
}

// Cart is holds on several goods, which are made, confirmed, cancelled and expired together.
type Cart struct {
	// The cart's id, which is also the `hold_id` of each item.
	CartID string `json:"cart_id"`

	// The buyer.
	UserID *string `json:"user_id"`

	// What it holds. Empty for a cancel whose cart has not arrived.
	Items []CartItem `json:"items"`

	// Where the cart is in its life. It is `confirmed` until all of it is refunded.
	State HoldState `json:"state"`

	// Why it was refused, if it was.
	Reason *RefusalReason `json:"reason"`

	// The first good that could not be had, if it was refused.
	RefusedGoodID *string `json:"refused_good_id"`

	// When it expires, if it is still held then. Null if it never held anything.
	ExpiresAt *time.Time `json:"expires_at"`
}

// CartItem is some units of one good.
type CartItem struct {
	// The good.
	GoodID string `json:"good_id"`

	// The units.
	Quantity int64 `json:"quantity"`
}

// Claim is a member's prize for one period.
type Claim struct {
	// The rank that won it.
	Rank int64 `json:"rank"`

	// The prize.
	Amount int64 `json:"amount"`

	// When it was first claimed.
	ClaimedAt time.Time `json:"claimed_at"`

	// Whether this call made the claim. Only then is it to be paid.
	First bool `json:"first"`
}

// Entry is a member's place on a board.
type Entry struct {
	// The place from 1: on the whole board, or in a league, in the group.
	Rank int64 `json:"rank"`

	// Who holds it.
	Member string `json:"member"`

	// The score.
	Score int64 `json:"score"`

	// The share of the board or group at or below this rank, in percent to two decimals. The
	// first has 100.
	Percentile float64 `json:"percentile"`

	// What was submitted with the score. On the board `lv`, the player.
	Metadata json.RawMessage `json:"metadata"`

	// Only on a board with subscores.
	Subscore *int64 `json:"subscore"`

	// Only in a league: the member's group, from 1.
	Group *int64 `json:"group"`
}

// Envelope is a red envelope. Its amount is what was grabbed, plus what remains, plus what
// was refunded.
type Envelope struct {
	// The envelope's id.
	EnvelopeID string `json:"envelope_id"`

	// Who sent it, and gets the refund.
	SenderID *string `json:"sender_id"`

	// The cents put in.
	Amount int64 `json:"amount"`

	// The number of shares.
	Count int64 `json:"count"`

	// The number of shares grabbed.
	GrabbedCount int64 `json:"grabbed_count"`

	// The cents still to be grabbed.
	Remaining int64 `json:"remaining"`

	// The cents given back when it closed or expired.
	Refunded int64 `json:"refunded"`

	// Whether it is open, or how it ended.
	State EnvelopeState `json:"state"`

	// The largest share, the earliest among equals. Null while the envelope is open.
	Luckiest *Luckiest `json:"luckiest"`

	// When it was made.
	CreatedAt time.Time `json:"created_at"`

	// When it expires, if it is still open then.
	ExpiresAt time.Time `json:"expires_at"`

	// The fewest cents that a share may have, if that was given.
	MinShare *int64 `json:"min_share"`

	// The most cents that a share may have, if that was given.
	MaxShare *int64 `json:"max_share"`

	// What its maker stored with it.
	Metadata json.RawMessage `json:"metadata"`

	// Only if `SendEnvelope` made it: the currency that it was paid in, and that it pays.
	Currency *string `json:"currency"`
}

// EnvelopePage is a page of envelopes.
type EnvelopePage struct {
	// The envelopes, newest first.
	Envelopes []Envelope `json:"envelopes"`

	// The cursor of the next page. Null at the end.
	Next *string `json:"next"`
}

// Erasure is how far the erasure of a user has come.
type Erasure struct {
	// Whether it has finished. If not, call again with a fresh request id.
	Done bool `json:"done"`
}

// Event is one movement of money, stock or a prize.
type Event struct {
	// Unique to the event, and so a follower's idempotency key.
	EventID string `json:"event_id"`

	// What happened.
	Kind EventKind `json:"kind"`

	// The envelope, the good, the board or the currency.
	TargetID string `json:"target_id"`

	// The sender, grabber, buyer or winner, or whose balance it is.
	UserID *string `json:"user_id"`

	// The hold, order or cart, if it concerns one.
	HoldID *string `json:"hold_id"`

	// Cents, units, a prize, or an amount of a currency.
	Amount int64 `json:"amount"`

	// Only for an envelope or a prize that pays through wallets: the currency. The next event is
	// the payment.
	Currency *string `json:"currency"`

	// When it happened, by Redis's clock.
	At time.Time `json:"at"`

	// Only for a prize of a board with periods: the period.
	Period *string `json:"period"`

	// Only for `credited` and `debited`: the reason that was given, or the kind and the target
	// of the event that is the cause, as in `grabbed:party`.
	Reason *string `json:"reason"`

	// Only for a `Credit`, `Debit` or `RefundHold` under a token that has a name: that name.
	Caller *string `json:"caller"`
}

// EventPage is a page of the events that a search found.
type EventPage struct {
	// The events, newest first.
	Events []Event `json:"events"`

	// The cursor of the next page. Null at the end.
	Next *string `json:"next"`

	// Only while new events do not reach the ledger, so that the latest may be missing: the
	// cause.
	BehindBecause *string `json:"behind_because"`
}

// Events is the next events of the ledger.
type Events struct {
	// The events, in commit order.
	Events []Event `json:"events"`

	// The cursor that reads on from here. Keep it as it is: its form may change.
	Next string `json:"next"`
}

// Gain is what some experience did for a player.
type Gain struct {
	// The player afterwards.
	Player Player `json:"player"`

	// The levels that the player gained.
	LevelsGained int64 `json:"levels_gained"`

	// The place in the level ranking, from 1. Null if the player is unranked or banned.
	Rank *int64 `json:"rank"`
}

// Grab is one user's share of an envelope.
type Grab struct {
	// Who grabbed it.
	UserID string `json:"user_id"`

	// The share in cents. Null if the Redis recipe recorded the grab, since it keeps no amount.
	Amount *int64 `json:"amount"`

	// When. Null if the Redis recipe recorded the grab.
	At *time.Time `json:"at"`
}

// Grabs is some of an envelope's grabs.
type Grabs struct {
	// How many grabs there are in all.
	Total int64 `json:"total"`

	// The grabs asked for, in the order made.
	Entries []Grab `json:"entries"`
}

// Hold is units set aside while a buyer pays. An order and each item of a cart are holds
// too.
type Hold struct {
	// The good.
	GoodID string `json:"good_id"`

	// The hold's id, such as an order number.
	HoldID string `json:"hold_id"`

	// The buyer.
	UserID *string `json:"user_id"`

	// The units. 0 for a cancel whose hold has not arrived.
	Quantity int64 `json:"quantity"`

	// Where the hold is in its life.
	State HoldState `json:"state"`

	// Why it was refused, if it was.
	Reason *RefusalReason `json:"reason"`

	// When it expires, if it is still held then. Null if it never held anything.
	ExpiresAt *time.Time `json:"expires_at"`

	// The units that have been refunded.
	Refunded int64 `json:"refunded"`

	// Only if it was paid for from a balance: what each unit cost.
	Price *int64 `json:"price"`

	// Only if it was paid for from a balance: the currency of that.
	Currency *string `json:"currency"`
}

// Holds is some of a good's held holds.
type Holds struct {
	// How many there are in all.
	Total int64 `json:"total"`

	// The holds asked for, by rising deadline.
	Entries []Hold `json:"entries"`
}

// LoadedPlayer is one row of `LoadPlayers`.
type LoadedPlayer struct {
	// The player's id.
	PlayerID int64 `json:"player_id"`

	// The name that others see.
	PlayerName string `json:"player_name"`

	// The level, from 1.
	Lv int64 `json:"lv"`

	// Only to change it: experience toward the next level. 0 for a new player.
	Exp *int64 `json:"exp"`

	// Only to change it: whether the player is online. `true` for a new player.
	Online *bool `json:"online"`
}

// LoadedScore is one row of `LoadScores`.
type LoadedScore struct {
	// Whose score it is.
	Member string `json:"member"`

	// The score.
	Score int64 `json:"score"`

	// Only for a board with subscores. 0 by default.
	Subscore *int64 `json:"subscore"`

	// Only to replace what is stored with the score.
	Metadata json.RawMessage `json:"metadata"`

	// Only for a league: the group, from 1. By default it is the member's own, or the one that
	// is filling.
	Group *int64 `json:"group"`
}

// Luckiest is the largest share, the earliest among equals. Null while the envelope is open.
type Luckiest struct {
	// Who grabbed it.
	UserID string `json:"user_id"`

	// The share in cents.
	Amount int64 `json:"amount"`
}

// MethodInfo is a method, as `ListMethods` describes it.
type MethodInfo struct {
	// The `func_name` that calls it.
	Name string `json:"name"`

	// What it does.
	Doc string `json:"doc"`

	// The role that it needs. Null if anyone may call it.
	Role *Role `json:"role"`

	// Its parameters, in order.
	Params []ParamInfo `json:"params"`

	// The JSON Schema of its return value.
	Returns json.RawMessage `json:"returns"`

	// Whether it changes nothing, so that it needs no request id.
	ReadOnly bool `json:"read_only"`

	// The group of methods that it is in, such as `boards`.
	Subject string `json:"subject"`

	// Whether `Atomic` takes it.
	Atomic bool `json:"atomic"`
}

// MethodStats is the calls of one method.
type MethodStats struct {
	// The method. Null for requests that named none.
	FuncName *string `json:"func_name"`

	// How many ended with each errorcode, from 0.
	CallsByErrorcode []int64 `json:"calls_by_errorcode"`

	// How many are in each bucket, by the time from reading the request to having its reply.
	CallsByLatency []int64 `json:"calls_by_latency"`
}

// Page is some entries of a board, as one snapshot.
type Page struct {
	// How many members the board ranks. In a league, how many the group has, except for
	// `GetRanks`.
	Total int64 `json:"total"`

	// The period that was read. Null on a board with none.
	Period *string `json:"period"`

	// The entries, in rank order.
	Entries []Entry `json:"entries"`

	// Only in a league: how many groups the period has.
	Groups *int64 `json:"groups"`
}

// ParamInfo is a parameter of a method.
type ParamInfo struct {
	// Its name.
	Name string `json:"name"`

	// Whether it may be left out.
	Optional bool `json:"optional"`

	// Its JSON Schema.
	Schema json.RawMessage `json:"schema"`
}

// Period is one period of a board.
type Period struct {
	// Its name: `2026-03-01`, `2026-W09` or `2026-03`. On a board with `starts_at`, its first
	// local date.
	Period string `json:"period"`

	// Its first instant.
	StartsAt time.Time `json:"starts_at"`

	// The first instant after it.
	EndsAt time.Time `json:"ends_at"`

	// Whether it can no longer change.
	Final bool `json:"final"`
}

// Player is the player afterwards.
type Player struct {
	// The player's id.
	PlayerID int64 `json:"player_id"`

	// The name that others see.
	PlayerName string `json:"player_name"`

	// Experience toward the next level, which takes 100 unless there is a level curve.
	Exp int64 `json:"exp"`

	// The level, from 1.
	Lv int64 `json:"lv"`

	// Whether the player is online.
	Online bool `json:"online"`
}

// Reward is a prize for each of a range of ranks: from just after the previous reward's
// `to_rank`, through this one's.
type Reward struct {
	// The last rank that gets it.
	ToRank int64 `json:"to_rank"`

	// What each of those members gets.
	Amount int64 `json:"amount"`
}

// RewardPage is a page of a period's winners.
type RewardPage struct {
	// The winners, best first.
	Rewards []Winner `json:"rewards"`

	// The cursor of the next page. Null at the end.
	Next *string `json:"next"`
}

// Standing is a member's place in the current period of one board.
type Standing struct {
	// The board's name.
	Board string `json:"board"`

	// The period. Null on a board with none.
	Period *string `json:"period"`

	// The member's entry.
	Entry Entry `json:"entry"`
}

// Status is how a node is doing.
type Status struct {
	// The release of ranknode.
	Version string `json:"version"`

	// Its Redis.
	Store StoreStatus `json:"store"`

	// The calls on this node that wait for their turn at Redis.
	QueueDepth int64 `json:"queue_depth"`

	// The events that have not reached the ledger. Null with no ledger, or while Redis is away.
	LedgerBacklog *int64 `json:"ledger_backlog"`

	// What an operator should know of. Empty if all is well.
	Alerts []Alert `json:"alerts"`

	// Whether the ledger's database answered when it was last used. Null if this node has no
	// ledger.
	LedgerReachable *bool `json:"ledger_reachable"`
}

// Stock is the stock of a good. Its total is what is sold, plus what is held, plus what is
// available.
type Stock struct {
	// The good's id.
	GoodID string `json:"good_id"`

	// The units put on sale.
	Total int64 `json:"total"`

	// The units sold, less those refunded. Despite its name, it does not count holds that were
	// freed.
	Released int64 `json:"released"`

	// The units in holds that are not yet confirmed.
	Held int64 `json:"held"`

	// The units that can still be had.
	Available int64 `json:"available"`

	// The most that one user may buy and hold.
	PerUserLimit *int64 `json:"per_user_limit"`

	// When the sale opens.
	OpensAt *time.Time `json:"opens_at"`

	// When the sale closes.
	ClosesAt *time.Time `json:"closes_at"`

	// Only for a good with a price: what each unit costs.
	Price *int64 `json:"price"`

	// Only for a good with a price: the currency of that.
	Currency *string `json:"currency"`

	// Only if the per-user limit starts afresh: how often it does.
	LimitPeriod *Cadence `json:"limit_period"`

	// Only with `limit_period`: the time zone at whose midnight that happens.
	Timezone *string `json:"timezone"`
}

// StockPage is a page of goods.
type StockPage struct {
	// The goods, by id.
	Stocks []Stock `json:"stocks"`

	// The cursor of the next page. Null at the end.
	Next *string `json:"next"`
}

// StoreStatus is its Redis.
type StoreStatus struct {
	// Where it is, without credentials.
	URL string `json:"url"`

	// The prefix of its keys.
	Namespace *string `json:"namespace"`

	// The number of partitions.
	Partitions int64 `json:"partitions"`

	// The number of partitions that answered just now.
	ReachablePartitions int64 `json:"reachable_partitions"`

	// The format of the stored data.
	Format int64 `json:"format"`
}

// Winner is a winner of a final period.
type Winner struct {
	// Who it is.
	Member string `json:"member"`

	// The rank that won. In a league it is within the group.
	Rank int64 `json:"rank"`

	// The prize.
	Amount int64 `json:"amount"`

	// When it was claimed, or credited by a board with a currency. Null until then.
	ClaimedAt *time.Time `json:"claimed_at"`
}

// BalanceOptions is the options of `Credit` and `Debit`.
type BalanceOptions struct {
	// Why the balance changes, in up to 128 bytes. The event has it. The method's name by
	// default.
	Reason string
}

func (o BalanceOptions) addTo(fields optionFields) {
	fields.setIfGiven("reason", &o.Reason)
}

// BoardChanges is the options of `UpdateBoard`. What is left out stays as it is, and `null`
// removes an option.
type BoardChanges struct {
	// A score made at this time or later is refused.
	EndsAt time.Time

	// Removes EndsAt.
	RemoveEndsAt bool

	// How many past periods are kept. Those beyond it are dropped at once.
	Keep *int64

	// How many scores a member may submit in a period. They are counted only while there is a
	// limit.
	MaxSubmissions *int64

	// Removes MaxSubmissions.
	RemoveMaxSubmissions bool

	// The prizes of the periods that are not yet final.
	Rewards []Reward

	// Removes Rewards.
	RemoveRewards bool

	// In those periods, a score that is worse than this wins no prize.
	RewardThreshold *int64

	// Removes RewardThreshold.
	RemoveRewardThreshold bool

	// What its members are. A change hides or shows those whom `BanUser` bans.
	Members Members

	// Any JSON, up to 2 KiB.
	Metadata any

	// Removes Metadata.
	RemoveMetadata bool
}

func (o BoardChanges) addTo(fields optionFields) {
	fields.setIfGiven("ends_at", &o.EndsAt)
	fields.removeIf(o.RemoveEndsAt, "ends_at")
	fields.setIfGiven("keep", &o.Keep)
	fields.setIfGiven("max_submissions", &o.MaxSubmissions)
	fields.removeIf(o.RemoveMaxSubmissions, "max_submissions")
	fields.setIfGiven("rewards", &o.Rewards)
	fields.removeIf(o.RemoveRewards, "rewards")
	fields.setIfGiven("reward_threshold", &o.RewardThreshold)
	fields.removeIf(o.RemoveRewardThreshold, "reward_threshold")
	fields.setIfGiven("members", &o.Members)
	fields.setIfGiven("metadata", &o.Metadata)
	fields.removeIf(o.RemoveMetadata, "metadata")
}

// BoardOptions is the options of `CreateBoard`.
type BoardOptions struct {
	// Which scores rank first. `desc` by default.
	Order Order

	// What a submitted score does to the stored one. `best` by default.
	Operator Operator

	// How often the board starts afresh. Never by default.
	Period Cadence

	// An IANA time zone, such as `Asia/Shanghai`. `UTC` by default, but a board with periods
	// needs it if `starts_at` has an offset.
	Timezone string

	// How many past periods are kept. 12 by default.
	Keep *int64

	// A score made before this is refused. It also sets the local time and the day at which
	// periods turn.
	StartsAt time.Time

	// A score made at this time or later is refused.
	EndsAt time.Time

	// How many days, weeks or months a period lasts, up to 1,000. It needs `period` and
	// `starts_at`.
	Every *int64

	// Gives each score a subscore, and says which rank first among equal scores.
	Subscore Order

	// How equal results rank. `first` by default.
	Ties Ties

	// Makes it a league: in each period, members fill groups of this size, and rank within them.
	GroupSize *int64

	// How many scores a member may submit in a period.
	MaxSubmissions *int64

	// Up to 100 prizes, by rising rank.
	Rewards []Reward

	// A score that is worse than this wins no prize, whatever its rank.
	RewardThreshold *int64

	// Has the prizes credited in this currency when their period is final, with no claim.
	Currency string

	// What its members are. `users` by default. `BanUser` and `EraseUser` leave a board of
	// `teams` alone.
	Members Members

	// Any JSON but `null`, up to 2 KiB.
	Metadata any
}

func (o BoardOptions) addTo(fields optionFields) {
	fields.setIfGiven("order", &o.Order)
	fields.setIfGiven("operator", &o.Operator)
	fields.setIfGiven("period", &o.Period)
	fields.setIfGiven("timezone", &o.Timezone)
	fields.setIfGiven("keep", &o.Keep)
	fields.setIfGiven("starts_at", &o.StartsAt)
	fields.setIfGiven("ends_at", &o.EndsAt)
	fields.setIfGiven("every", &o.Every)
	fields.setIfGiven("subscore", &o.Subscore)
	fields.setIfGiven("ties", &o.Ties)
	fields.setIfGiven("group_size", &o.GroupSize)
	fields.setIfGiven("max_submissions", &o.MaxSubmissions)
	fields.setIfGiven("rewards", &o.Rewards)
	fields.setIfGiven("reward_threshold", &o.RewardThreshold)
	fields.setIfGiven("currency", &o.Currency)
	fields.setIfGiven("members", &o.Members)
	fields.setIfGiven("metadata", &o.Metadata)
}

// EnvelopeOptions is the options of `CreateEnvelope`.
type EnvelopeOptions struct {
	// Who sends it, and gets the refund.
	SenderID string

	// How long it stays open. 24 hours by default.
	TTLSeconds *int64

	// How the amount is cut. `random` by default.
	Split Split

	// The fewest cents that a share may have. 1 by default.
	MinShare *int64

	// The most cents that a share may have.
	MaxShare *int64

	// Any JSON of up to 2 KiB, such as a greeting.
	Metadata any
}

func (o EnvelopeOptions) addTo(fields optionFields) {
	fields.setIfGiven("sender_id", &o.SenderID)
	fields.setIfGiven("ttl_seconds", &o.TTLSeconds)
	fields.setIfGiven("split", &o.Split)
	fields.setIfGiven("min_share", &o.MinShare)
	fields.setIfGiven("max_share", &o.MaxShare)
	fields.setIfGiven("metadata", &o.Metadata)
}

// HoldOptions is the options of `Hold` and `HoldCart`.
type HoldOptions struct {
	// The buyer. A good with a price or a per-user limit needs one.
	UserID string

	// How long the units are held. 15 minutes by default.
	TTLSeconds *int64
}

func (o HoldOptions) addTo(fields optionFields) {
	fields.setIfGiven("user_id", &o.UserID)
	fields.setIfGiven("ttl_seconds", &o.TTLSeconds)
}

// ListAdminCallsOptions is the options of `ListAdminCalls`.
type ListAdminCallsOptions struct {
	// The `next` of the page before.
	Cursor string

	// The most rows. 100 by default.
	Count *int64

	// At this time or later.
	Since time.Time

	// Before this time.
	Until time.Time
}

func (o ListAdminCallsOptions) addTo(fields optionFields) {
	fields.setIfGiven("cursor", &o.Cursor)
	fields.setIfGiven("count", &o.Count)
	fields.setIfGiven("since", &o.Since)
	fields.setIfGiven("until", &o.Until)
}

// ListBansOptions is the options of `ListBannedMembers` and `ListBannedUsers`.
type ListBansOptions struct {
	// The `next` of the page before.
	Cursor string

	// About how many rows. 100 by default.
	Count *int64
}

func (o ListBansOptions) addTo(fields optionFields) {
	fields.setIfGiven("cursor", &o.Cursor)
	fields.setIfGiven("count", &o.Count)
}

// ListEnvelopesOptions is the options of `ListEnvelopes`.
type ListEnvelopesOptions struct {
	// Only those of this sender.
	SenderID string

	// Only those in this state.
	State EnvelopeState

	// The `next` of the page before.
	Cursor string

	// The most rows. 100 by default.
	Count *int64
}

func (o ListEnvelopesOptions) addTo(fields optionFields) {
	fields.setIfGiven("sender_id", &o.SenderID)
	fields.setIfGiven("state", &o.State)
	fields.setIfGiven("cursor", &o.Cursor)
	fields.setIfGiven("count", &o.Count)
}

// ListEventsOptions is the options of `ListEvents`. An event must match all that are given.
type ListEventsOptions struct {
	// The sender, grabber, buyer or winner, or whose balance it is.
	UserID string

	// The envelope, the good, the board or the currency.
	TargetID string

	// The hold, order or cart.
	HoldID string

	// What happened.
	Kind EventKind

	// At this time or later.
	Since time.Time

	// Before this time.
	Until time.Time

	// The `next` of the page before.
	Cursor string

	// The most rows. 100 by default.
	Count *int64
}

func (o ListEventsOptions) addTo(fields optionFields) {
	fields.setIfGiven("user_id", &o.UserID)
	fields.setIfGiven("target_id", &o.TargetID)
	fields.setIfGiven("hold_id", &o.HoldID)
	fields.setIfGiven("kind", &o.Kind)
	fields.setIfGiven("since", &o.Since)
	fields.setIfGiven("until", &o.Until)
	fields.setIfGiven("cursor", &o.Cursor)
	fields.setIfGiven("count", &o.Count)
}

// ListRewardsOptions is the options of `ListRewards`.
type ListRewardsOptions struct {
	// The period's name, on a board that has periods.
	Period string

	// The `next` of the page before.
	Cursor string

	// The most rows. 100 by default.
	Count *int64

	// Only this member, who is not listed if they have won nothing.
	Member string
}

func (o ListRewardsOptions) addTo(fields optionFields) {
	fields.setIfGiven("period", &o.Period)
	fields.setIfGiven("cursor", &o.Cursor)
	fields.setIfGiven("count", &o.Count)
	fields.setIfGiven("member", &o.Member)
}

// ListStockOptions is the options of `ListStock`.
type ListStockOptions struct {
	// What the ids must start with.
	Prefix string

	// The `next` of the page before.
	Cursor string

	// The most rows. 100 by default.
	Count *int64
}

func (o ListStockOptions) addTo(fields optionFields) {
	fields.setIfGiven("prefix", &o.Prefix)
	fields.setIfGiven("cursor", &o.Cursor)
	fields.setIfGiven("count", &o.Count)
}

// PeriodOptions is the options of the methods that work on one period of a board.
type PeriodOptions struct {
	// The period's name. The current one by default.
	Period string
}

func (o PeriodOptions) addTo(fields optionFields) {
	fields.setIfGiven("period", &o.Period)
}

// PlayerOptions is the options of `SetPlayer`. What is left out stays as it is.
type PlayerOptions struct {
	// The level. 1 for a new player.
	Lv *int64

	// Experience, 0 for a new player. If it is enough for more levels, they come at the next
	// `AddPlayerExp`.
	Exp *int64

	// Whether the player is online. `true` for a new player.
	Online *bool
}

func (o PlayerOptions) addTo(fields optionFields) {
	fields.setIfGiven("lv", &o.Lv)
	fields.setIfGiven("exp", &o.Exp)
	fields.setIfGiven("online", &o.Online)
}

// RangeOptions is the options of `GetRange`.
type RangeOptions struct {
	// The period's name. The current one by default.
	Period string

	// The group, from 1, which a league needs.
	Group *int64
}

func (o RangeOptions) addTo(fields optionFields) {
	fields.setIfGiven("period", &o.Period)
	fields.setIfGiven("group", &o.Group)
}

// ReadEventsOptions is the options of `ReadEvents`.
type ReadEventsOptions struct {
	// How long to wait for an event at the feed's end, up to 5,000 ms. Not at all by default.
	WaitMS *int64
}

func (o ReadEventsOptions) addTo(fields optionFields) {
	fields.setIfGiven("wait_ms", &o.WaitMS)
}

// RefundOptions is the options of `RefundHold`.
type RefundOptions struct {
	// The units to refund. All that are left by default.
	Quantity *int64

	// Whether the units go back on sale, as they do by default. If not, the good's total falls
	// by as many.
	Restock *bool

	// Refunds only if exactly this many units have been refunded so far. So two people who act
	// on one complaint refund it once.
	IfRefunded *int64
}

func (o RefundOptions) addTo(fields optionFields) {
	fields.setIfGiven("quantity", &o.Quantity)
	fields.setIfGiven("restock", &o.Restock)
	fields.setIfGiven("if_refunded", &o.IfRefunded)
}

// ReserveOptions is the options of `Reserve`.
type ReserveOptions struct {
	// The buyer. A good with a price or a per-user limit needs one.
	UserID string

	// Stores the sale as a confirmed hold with this id, which can be looked up and refunded.
	OrderID string
}

func (o ReserveOptions) addTo(fields optionFields) {
	fields.setIfGiven("user_id", &o.UserID)
	fields.setIfGiven("order_id", &o.OrderID)
}

// ScoreOptions is the options of `SubmitScore`.
type ScoreOptions struct {
	// Any JSON but `null`, up to 2 KiB. It replaces the stored one, unless `best` discards the
	// score.
	Metadata any

	// When the score was made, which puts a late one in its own period. Now by default.
	At time.Time

	// Orders equal scores, on a board that has subscores. 0 by default.
	Subscore *int64
}

func (o ScoreOptions) addTo(fields optionFields) {
	fields.setIfGiven("metadata", &o.Metadata)
	fields.setIfGiven("at", &o.At)
	fields.setIfGiven("subscore", &o.Subscore)
}

// SendEnvelopeOptions is the options of `SendEnvelope`.
type SendEnvelopeOptions struct {
	// How long it stays open. 24 hours by default.
	TTLSeconds *int64

	// How the amount is cut. `random` by default.
	Split Split

	// The fewest cents that a share may have. 1 by default.
	MinShare *int64

	// The most cents that a share may have.
	MaxShare *int64

	// Any JSON of up to 2 KiB, such as a greeting.
	Metadata any
}

func (o SendEnvelopeOptions) addTo(fields optionFields) {
	fields.setIfGiven("ttl_seconds", &o.TTLSeconds)
	fields.setIfGiven("split", &o.Split)
	fields.setIfGiven("min_share", &o.MinShare)
	fields.setIfGiven("max_share", &o.MaxShare)
	fields.setIfGiven("metadata", &o.Metadata)
}

// SetScoreOptions is the options of `SetScore`.
type SetScoreOptions struct {
	// The period's name. The current one by default.
	Period string

	// The subscore, on a board that has them. The stored one by default.
	Subscore *int64

	// Any JSON but `null`, up to 2 KiB. The stored one by default.
	Metadata any
}

func (o SetScoreOptions) addTo(fields optionFields) {
	fields.setIfGiven("period", &o.Period)
	fields.setIfGiven("subscore", &o.Subscore)
	fields.setIfGiven("metadata", &o.Metadata)
}

// StandingsOptions is the options of `GetStandings`.
type StandingsOptions struct {
	// The boards to look in. All by default.
	Boards []string
}

func (o StandingsOptions) addTo(fields optionFields) {
	fields.setIfGiven("boards", &o.Boards)
}

// StockOptions is the options of `SetStock`. One that is left out stays as it is, and `null`
// removes it.
type StockOptions struct {
	// The most that one user may buy and hold.
	PerUserLimit *int64

	// Removes PerUserLimit.
	RemovePerUserLimit bool

	// When the sale opens.
	OpensAt time.Time

	// Removes OpensAt.
	RemoveOpensAt bool

	// When the sale closes.
	ClosesAt time.Time

	// Removes ClosesAt.
	RemoveClosesAt bool

	// What each unit costs its buyer's balance. It needs `currency`, and removing either removes
	// both.
	Price *int64

	// Removes Price.
	RemovePrice bool

	// The currency of the price.
	Currency string

	// Removes Currency.
	RemoveCurrency bool

	// Makes `per_user_limit` hold for each day, week or month. It needs that limit, and is
	// removed with it.
	LimitPeriod Cadence

	// Removes LimitPeriod.
	RemoveLimitPeriod bool

	// The IANA time zone of `limit_period`, such as `Asia/Shanghai`. `UTC` by default.
	Timezone string

	// Removes Timezone.
	RemoveTimezone bool
}

func (o StockOptions) addTo(fields optionFields) {
	fields.setIfGiven("per_user_limit", &o.PerUserLimit)
	fields.removeIf(o.RemovePerUserLimit, "per_user_limit")
	fields.setIfGiven("opens_at", &o.OpensAt)
	fields.removeIf(o.RemoveOpensAt, "opens_at")
	fields.setIfGiven("closes_at", &o.ClosesAt)
	fields.removeIf(o.RemoveClosesAt, "closes_at")
	fields.setIfGiven("price", &o.Price)
	fields.removeIf(o.RemovePrice, "price")
	fields.setIfGiven("currency", &o.Currency)
	fields.removeIf(o.RemoveCurrency, "currency")
	fields.setIfGiven("limit_period", &o.LimitPeriod)
	fields.removeIf(o.RemoveLimitPeriod, "limit_period")
	fields.setIfGiven("timezone", &o.Timezone)
	fields.removeIf(o.RemoveTimezone, "timezone")
}
