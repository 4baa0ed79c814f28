// Code generated from the method table by scripts/generate. DO NOT EDIT.

package ranknode

import "context"

var readOnlyMethods = setOf(
	"ListAdminCalls",
	"GetRange",
	"GetAround",
	"GetRanks",
	"IsMemberBanned",
	"ListBannedMembers",
	"GetStandings",
	"ListRewards",
	"PreviewPeriods",
	"GetBoard",
	"ListBoards",
	"ListPeriods",
	"GetEnvelope",
	"GetGrab",
	"ListGrabs",
	"ListEnvelopes",
	"ReadEvents",
	"ListEvents",
	"Ping",
	"ListMethods",
	"GetAccess",
	"GetCallStats",
	"Status",
	"GetLevelCurve",
	"GetPlayerByLvRank",
	"GetPlayer",
	"GetStock",
	"GetCart",
	"GetHold",
	"ListHolds",
	"ListStock",
	"IsUserBanned",
	"ListBannedUsers",
	"GetBalances",
	"ListCurrencies",
)

// ListAdminCalls lists the store's last 100,000 admin writes, newest first, with who made
// each and how it ended.
//
// They include `RefundHold`, and a `SetPlayer` that sets a level or exp under a token that
// has a name.
//
// A page can be short, or even empty, so go on until `next` is `null`.
func (c *Client) ListAdminCalls(ctx context.Context, options ...ListAdminCallsOptions) (AdminCallPage, error) {
	return callAs[AdminCallPage](ctx, c, "ListAdminCalls", withOptions([]any{}, options))
}

// SubmitScore submits a score, which the board's operator applies. Returns the member's
// entry.
//
// Ties go to the first to reach the score, and a call that changes no score changes no rank.
// An `at` up to 5 minutes ahead counts as now.
//
// Errorcodes: 3 if `at` is over 5 minutes ahead. 4 if there is no such board. 5 if the
// member is banned or has used up `max_submissions`, the time is outside the board's, the
// period is final or no longer kept, or the board is `lv`. 6 if a sum would pass 2^53 - 1.
func (c *Client) SubmitScore(ctx context.Context, board string, member string, score int64, options ...ScoreOptions) (Entry, error) {
	return callAs[Entry](ctx, c, "SubmitScore", withOptions([]any{board, member, score}, options))
}

// GetRange returns up to `count` entries from index `start`, where 0 is the leader. A league
// needs `group`.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
func (c *Client) GetRange(ctx context.Context, board string, start int64, count int64, options ...RangeOptions) (Page, error) {
	return callAs[Page](ctx, c, "GetRange", withOptions([]any{board, start, count}, options))
}

// GetAround returns `count` entries with the member in the middle, or as near it as the
// board's ends allow.
//
// In a league they are of the member's group. There are no entries if the member has no
// rank.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
func (c *Client) GetAround(ctx context.Context, board string, member string, count int64, options ...PeriodOptions) (Page, error) {
	return callAs[Page](ctx, c, "GetAround", withOptions([]any{board, member, count}, options))
}

// GetRanks returns the entries of these members in rank order, leaving out those with no
// rank.
//
// In a league they are sorted by group, and then by rank.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
func (c *Client) GetRanks(ctx context.Context, board string, members []string, options ...PeriodOptions) (Page, error) {
	return callAs[Page](ctx, c, "GetRanks", withOptions([]any{board, neverNil(members)}, options))
}

// RemoveScore removes a member's score from one period. Returns `false` if there was none.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
// 5 if the period is final, or the board is `lv`.
func (c *Client) RemoveScore(ctx context.Context, board string, member string, options ...PeriodOptions) (bool, error) {
	return callAs[bool](ctx, c, "RemoveScore", withOptions([]any{board, member}, options))
}

// BanMember bans a member from a board, or lifts the ban. Returns `false` if that was so
// already.
//
// A ban hides the member from every period that is not final, and refuses their scores.
// Lifting it gives back their places. On `lv` it also hides the player from
// `GetPlayerByLvRank`.
//
// Errorcodes: 4 if there is no such board.
func (c *Client) BanMember(ctx context.Context, board string, member string, banned bool) (bool, error) {
	return callAs[bool](ctx, c, "BanMember", []any{board, member, banned})
}

// IsMemberBanned returns whether `BanMember` has banned a member from a board.
// `IsUserBanned` tells of the other kind of ban.
//
// Errorcodes: 4 if there is no such board.
func (c *Client) IsMemberBanned(ctx context.Context, board string, member string) (bool, error) {
	return callAs[bool](ctx, c, "IsMemberBanned", []any{board, member})
}

// ListBannedMembers lists the members whom `BanMember` has banned from a board, in no order.
//
// A page can have fewer or more than `count`, so go on until `next` is `null`. If bans
// change meanwhile, a member may be listed twice.
//
// Errorcodes: 4 if there is no such board.
func (c *Client) ListBannedMembers(ctx context.Context, board string, options ...ListBansOptions) (BanPage, error) {
	return callAs[BanPage](ctx, c, "ListBannedMembers", withOptions([]any{board}, options))
}

// SetScore corrects a member's score, whatever the board's operator. Returns the member's
// entry.
//
// The member keeps their arrival, by which ties rank, and uses no submission. A member who
// has no score gets this one.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
// 5 if the member is banned, the period is final, or the board is `lv`.
func (c *Client) SetScore(ctx context.Context, board string, member string, score int64, options ...SetScoreOptions) (Entry, error) {
	return callAs[Entry](ctx, c, "SetScore", withOptions([]any{board, member, score}, options))
}

// LoadScores stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how
// many of the members are new.
//
// Each replaces the member's score, whatever the board's operator, and uses no submission.
// Each is a new arrival, so equal scores rank in the order of the rows. A banned member's
// score stays hidden.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
// 5 if the period is final, a `group` is full or is not the member's own, or the board is
// `lv`.
func (c *Client) LoadScores(ctx context.Context, board string, rows []LoadedScore, options ...PeriodOptions) (int64, error) {
	return callAs[int64](ctx, c, "LoadScores", withOptions([]any{board, neverNil(rows)}, options))
}

// GetStandings returns a member's entry in the current period of each board on which they
// rank, by board.
//
// A board that does not exist is passed over. It reads 200 boards of one partition at a
// time, so over more than that it is not one snapshot.
func (c *Client) GetStandings(ctx context.Context, member string, options ...StandingsOptions) ([]Standing, error) {
	return callAs[[]Standing](ctx, c, "GetStandings", withOptions([]any{member}, options))
}

// ClaimReward claims a member's prize for a final period. Returns the claim, or `null` if no
// prize is due.
//
// Only the first claim has `first`, and makes a `reward_claimed` event. A board with periods
// needs `period`. Claims leave with their period or board. A board with a currency has
// credited its prizes already, so no claim there is `first`.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
// 5 if the period is not final, its list of winners is lost, the member is the pseudonym of
// an erased user, or the board is `lv`.
func (c *Client) ClaimReward(ctx context.Context, board string, member string, options ...PeriodOptions) (*Claim, error) {
	return callAs[*Claim](ctx, c, "ClaimReward", withOptions([]any{board, member}, options))
}

// ListRewards lists the winners of a final period by rank, each with their prize and the
// time of any claim.
//
// In a league they are listed group by group. A board with periods needs `period`.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
// 5 if the period is not final, its list of winners is lost, or the board is `lv`.
func (c *Client) ListRewards(ctx context.Context, board string, options ...ListRewardsOptions) (RewardPage, error) {
	return callAs[RewardPage](ctx, c, "ListRewards", withOptions([]any{board}, options))
}

// CreateBoard makes a leaderboard, and returns it.
//
// The same call again changes nothing.
//
// Errorcodes: 5 if a board with this name has other options, the name is `lv`, or on a
// Cluster the board is in another partition than its currency. 6 if the partition has 10,000
// boards.
func (c *Client) CreateBoard(ctx context.Context, board string, options ...BoardOptions) (Board, error) {
	return callAs[Board](ctx, c, "CreateBoard", withOptions([]any{board}, options))
}

// PreviewPeriods lists up to `count` periods that a board with these options would have,
// from its current one.
//
// It stores nothing, and refuses options that do not go together as `CreateBoard` does.
func (c *Client) PreviewPeriods(ctx context.Context, count int64, options ...BoardOptions) ([]Period, error) {
	return callAs[[]Period](ctx, c, "PreviewPeriods", withOptions([]any{count}, options))
}

// GetBoard returns a board, or `null`.
func (c *Client) GetBoard(ctx context.Context, board string) (*Board, error) {
	return callAs[*Board](ctx, c, "GetBoard", []any{board})
}

// UpdateBoard changes some rules of a board, and returns it.
//
// A final period keeps the rewards and the threshold that it had.
//
// Errorcodes: 4 if there is no such board. 5 for a new `ends_at` if the board is final, if a
// later period has scores, or if it would drop stored periods and the call does not give
// `keep`. 5 also for `teams` on a board with a currency, and if the board is `lv`.
func (c *Client) UpdateBoard(ctx context.Context, board string, options ...BoardChanges) (Board, error) {
	return callAs[Board](ctx, c, "UpdateBoard", withOptions([]any{board}, options))
}

// ListBoards lists the boards by name, the built-in `lv` among them.
//
// On a Cluster it reads each partition apart, so it is not one snapshot.
func (c *Client) ListBoards(ctx context.Context) ([]Board, error) {
	return callAs[[]Board](ctx, c, "ListBoards", []any{})
}

// DeleteBoard deletes a board with all its periods, bans and claims. Returns `false` if
// there was none.
//
// Errorcodes: 5 if the board is `lv`.
func (c *Client) DeleteBoard(ctx context.Context, board string) (bool, error) {
	return callAs[bool](ctx, c, "DeleteBoard", []any{board})
}

// ListPeriods lists a board's current period, and the kept ones that have had a score or are
// final, newest first.
//
// Errorcodes: 4 if there is no such board.
func (c *Client) ListPeriods(ctx context.Context, board string) ([]Period, error) {
	return callAs[[]Period](ctx, c, "ListPeriods", []any{board})
}

// FinalizePeriod makes a period that has ended final, and returns it.
//
// No late score, removal or ban changes a final period, so its rewards can be claimed. Each
// winner gets a `reward_due` event before the reply, and on a board with a currency is
// credited then.
//
// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
// 5 if the period has not ended. 6 if the board's prizes would pass 2^53 - 1 in all. 9 if
// there are too many winners for one call, so call again.
func (c *Client) FinalizePeriod(ctx context.Context, board string, period string) (Period, error) {
	return callAs[Period](ctx, c, "FinalizePeriod", []any{board, period})
}

// FinalizeBoard ends a board now if it has not ended, and makes all of it final. Returns the
// board.
//
// Its last period stays the current one. Its winners are recorded as `FinalizePeriod` does.
//
// Errorcodes: 4 if there is no such board. 5 if the board is `lv`. 6 and 9 as for
// `FinalizePeriod`.
func (c *Client) FinalizeBoard(ctx context.Context, board string) (Board, error) {
	return callAs[Board](ctx, c, "FinalizeBoard", []any{board})
}

// CreateEnvelope puts `amount` cents in an envelope of `count` shares, each at least 1 cent.
// Returns the envelope.
//
// The same call again changes nothing. A finished envelope is forgotten after the retention
// time, 7 days by default, and from then on its id makes a new one.
//
// Errorcodes: 3 if the amount cannot make such shares. 5 if an envelope with this id was
// made with other parameters, or by another program. 6 for over 100,000 shares.
func (c *Client) CreateEnvelope(ctx context.Context, envelopeID string, amount int64, count int64, options ...EnvelopeOptions) (Envelope, error) {
	return callAs[Envelope](ctx, c, "CreateEnvelope", withOptions([]any{envelopeID, amount, count}, options))
}

// SendEnvelope makes an envelope as `CreateEnvelope` does, and pays for it from the sender's
// balance. Returns the envelope.
//
// Each grab credits its grabber, and the refund credits the sender. The same call again pays
// nothing.
//
// Errorcodes: 5 if the balance is too small, or on a Cluster the envelope is in another
// partition than its currency. Also those of `CreateEnvelope`.
func (c *Client) SendEnvelope(ctx context.Context, envelopeID string, senderID string, currency string, amount int64, count int64, options ...SendEnvelopeOptions) (Envelope, error) {
	return callAs[Envelope](ctx, c, "SendEnvelope", withOptions([]any{envelopeID, senderID, currency, amount, count}, options))
}

// Grab takes one share of an envelope for a user, and returns it in cents.
//
// Returns -1 if this user has one already, and -2 if none is left: the envelope is emptied,
// closed, expired or unknown. A share of an envelope with a currency is credited to the
// user.
//
// Errorcodes: 5 if the envelope's currency is in another partition. 6 if the user's balance
// would pass 2^53 - 1.
func (c *Client) Grab(ctx context.Context, userID string, envelopeID string) (int64, error) {
	return callAs[int64](ctx, c, "Grab", []any{userID, envelopeID})
}

// GetEnvelope returns an envelope, or `null`.
func (c *Client) GetEnvelope(ctx context.Context, envelopeID string) (*Envelope, error) {
	return callAs[*Envelope](ctx, c, "GetEnvelope", []any{envelopeID})
}

// CloseEnvelope closes an open envelope and refunds what is left, once. Returns the envelope
// as it then is.
//
// Errorcodes: 4 if there is no such envelope. 5 if its currency is in another partition. 6
// if the sender's balance is above 2^62.
func (c *Client) CloseEnvelope(ctx context.Context, envelopeID string) (Envelope, error) {
	return callAs[Envelope](ctx, c, "CloseEnvelope", []any{envelopeID})
}

// GetGrab returns a user's share of an envelope, or `null`.
func (c *Client) GetGrab(ctx context.Context, userID string, envelopeID string) (*Grab, error) {
	return callAs[*Grab](ctx, c, "GetGrab", []any{userID, envelopeID})
}

// ListGrabs lists up to `count` grabs of an envelope from index `start`, in the order that
// they were made.
//
// Errorcodes: 4 if there is no such envelope.
func (c *Client) ListGrabs(ctx context.Context, envelopeID string, start int64, count int64) (Grabs, error) {
	return callAs[Grabs](ctx, c, "ListGrabs", []any{envelopeID, start, count})
}

// ListEnvelopes lists the envelopes that are in Redis, newest first, a page at a time.
//
// A page can be short if some have just ended, so go on until `next` is `null`.
func (c *Client) ListEnvelopes(ctx context.Context, options ...ListEnvelopesOptions) (EnvelopePage, error) {
	return callAs[EnvelopePage](ctx, c, "ListEnvelopes", withOptions([]any{}, options))
}

// ReadEvents reads up to `count` events of the ledger in commit order, from cursor `null` or
// an earlier `next`.
//
// No event is ever skipped. At the end there are no events, and `next` stays good for later
// ones. A page has at most 10,000 events, whatever `count` is. While it waits, so do the
// replies to later calls on its connection.
//
// Errorcodes: 5 if the store has no ledger, or the cursor is from another ledger.
func (c *Client) ReadEvents(ctx context.Context, cursor *string, count int64, options ...ReadEventsOptions) (Events, error) {
	return callAs[Events](ctx, c, "ReadEvents", withOptions([]any{cursor, count}, options))
}

// ListEvents lists the ledger's events that match, newest first.
//
// With several filters a page can be short, or even empty, so go on until `next` is `null`.
//
// Errorcodes: 5 if the store has no ledger.
func (c *Client) ListEvents(ctx context.Context, options ...ListEventsOptions) (EventPage, error) {
	return callAs[EventPage](ctx, c, "ListEvents", withOptions([]any{}, options))
}

// Ping returns `"pong"`, without asking Redis.
func (c *Client) Ping(ctx context.Context) (string, error) {
	return callAs[string](ctx, c, "Ping", []any{})
}

// ListMethods describes every method: its docs, its role, and JSON Schemas of its parameters
// and its result.
func (c *Client) ListMethods(ctx context.Context) ([]MethodInfo, error) {
	return callAs[[]MethodInfo](ctx, c, "ListMethods", []any{})
}

// GetAccess returns this caller's role, and the methods that it may call.
func (c *Client) GetAccess(ctx context.Context) (Access, error) {
	return callAs[Access](ctx, c, "GetAccess", []any{})
}

// GetCallStats counts the calls that this node has answered since it started, by method,
// errorcode and latency.
func (c *Client) GetCallStats(ctx context.Context) (CallStats, error) {
	return callAs[CallStats](ctx, c, "GetCallStats", []any{})
}

// Status reports the node's version, its store, its queue depth and the ledger's backlog.
//
// It answers while Redis is away, too.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return callAs[Status](ctx, c, "Status", []any{})
}

// AddPlayerExp adds experience to a player, who gains a level for every 100, or as the level
// curve says.
//
// Returns `false` if there is no such player. A fraction of `exp` is dropped. Negative `exp`
// can take a player's exp below 0, but never takes a level. A player joins the ranking at
// the first level-up.
//
// Errorcodes: 6 if the exp or the level would pass its limit.
func (c *Client) AddPlayerExp(ctx context.Context, playerID int64, exp int64) (bool, error) {
	return callAs[bool](ctx, c, "AddPlayerExp", []any{playerID, exp})
}

// GainExp adds experience as `AddPlayerExp` does, and returns what it did.
//
// Errorcodes: 4 if there is no such player. 6 if the exp or the level would pass its limit.
func (c *Client) GainExp(ctx context.Context, playerID int64, exp int64) (Gain, error) {
	return callAs[Gain](ctx, c, "GainExp", []any{playerID, exp})
}

// SetLevelCurve sets the exp from each level to the next, starting at level 1. Returns the
// steps.
//
// Past the last step, exp grows and the level does not. `null` means 100 for every level.
// Levels already reached are kept, and the new curve applies to a player's stored exp when
// the player next gains some.
func (c *Client) SetLevelCurve(ctx context.Context, steps []int64) ([]int64, error) {
	return callAs[[]int64](ctx, c, "SetLevelCurve", []any{steps})
}

// GetLevelCurve returns the steps of the level curve, or `null` if every level takes 100.
func (c *Client) GetLevelCurve(ctx context.Context) ([]int64, error) {
	return callAs[[]int64](ctx, c, "GetLevelCurve", []any{})
}

// GetPlayerByLvRank lists ranked players as one snapshot: the highest level first, then the
// first to reach it.
//
// The window is Redis's `start` to `start + count - 1`, where a negative index counts from
// the end. So `0, 0` is everyone.
func (c *Client) GetPlayerByLvRank(ctx context.Context, start int64, count int64) ([]Player, error) {
	return callAs[[]Player](ctx, c, "GetPlayerByLvRank", []any{start, count})
}

// SetPlayer creates a player, at level 1 and online, or updates what is given. Returns the
// player.
//
// A new level moves the player in the ranking, behind those already at it. Level 1 is
// unranked.
func (c *Client) SetPlayer(ctx context.Context, playerID int64, playerName string, options ...PlayerOptions) (Player, error) {
	return callAs[Player](ctx, c, "SetPlayer", withOptions([]any{playerID, playerName}, options))
}

// LoadPlayers creates or updates up to 1,000 players at once, as `ranknode-cli load lv`
// does. Returns how many are new.
//
// Each goes behind those who are at their level already, so equal levels rank in the order
// of the rows.
func (c *Client) LoadPlayers(ctx context.Context, rows []LoadedPlayer) (int64, error) {
	return callAs[int64](ctx, c, "LoadPlayers", []any{neverNil(rows)})
}

// GetPlayer returns a player, or `null`.
func (c *Client) GetPlayer(ctx context.Context, playerID int64) (*Player, error) {
	return callAs[*Player](ctx, c, "GetPlayer", []any{playerID})
}

// DeletePlayer deletes a player, from the ranking too. Returns `false` if there was none.
func (c *Client) DeletePlayer(ctx context.Context, playerID int64) (bool, error) {
	return callAs[bool](ctx, c, "DeletePlayer", []any{playerID})
}

// SetStock puts a good on sale, or changes its total or its rules. Returns the stock.
//
// Sales are kept. An option that is left out stays as it is, and `null` removes it.
//
// With a price, a sale, hold or cart pays from its buyer's balance when it is made.
// Cancelling, expiry and refunds give back the price that was paid.
//
// With a `limit_period`, the limit starts afresh at local midnight: daily, on Monday, or on
// the first.
//
// Errorcodes: 5 if the total is below what is sold and held, or on a Cluster the good is in
// another partition than its currency.
func (c *Client) SetStock(ctx context.Context, goodID string, total int64, options ...StockOptions) (Stock, error) {
	return callAs[Stock](ctx, c, "SetStock", withOptions([]any{goodID, total}, options))
}

// DeleteStock deletes a good with its buyers' counts. Returns `false` if there was none.
//
// Its orders can no longer be refunded, and leave Redis after the retention time. A new good
// with the same id starts afresh, and knows nothing of them.
//
// Errorcodes: 5 while any of its units are held.
func (c *Client) DeleteStock(ctx context.Context, goodID string) (bool, error) {
	return callAs[bool](ctx, c, "DeleteStock", []any{goodID})
}

// AddStock adds units to a good's total, or takes some from it if they are negative. Returns
// the stock.
//
// Unlike `SetStock`, it is right when several callers restock at once.
//
// Errorcodes: 4 if there is no such good. 5 if the total would be below what is sold and
// held. 6 if it would pass 2^53 - 1.
func (c *Client) AddStock(ctx context.Context, goodID string, units int64) (Stock, error) {
	return callAs[Stock](ctx, c, "AddStock", []any{goodID, units})
}

// GetStock returns a good's stock, or `null`.
//
// An expired hold counts as held until it is freed. That lags when over 1,000 expire at
// once, and a sale that needs their units meanwhile gets errorcode 8. None is freed while
// writes of stock are refused.
func (c *Client) GetStock(ctx context.Context, goodID string) (*Stock, error) {
	return callAs[*Stock](ctx, c, "GetStock", []any{goodID})
}

// Reserve sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it
// cannot be had.
//
// It cannot be had if the good is short, unknown or not on sale now, or the user would pass
// its limit or cannot pay its price.
//
// With an `order_id`, the same call again sells nothing and returns `quantity`, or 0 once
// all of the order is refunded.
//
// Errorcodes: 3 if the good needs a `user_id`. 5 if the `order_id` was used with another
// quantity or user, or for a hold or a cart, or if the good's currency is in another
// partition.
func (c *Client) Reserve(ctx context.Context, goodID string, quantity int64, options ...ReserveOptions) (int64, error) {
	return callAs[int64](ctx, c, "Reserve", withOptions([]any{goodID, quantity}, options))
}

// HoldCart sets aside every item or none, until they are confirmed or cancelled, or their
// time runs out. Returns the cart.
//
// It takes 1 to 100 items, each good once. Each becomes a hold with the cart's id, which
// `GetHold` and `RefundHold` work on. If any cannot be had the cart's state is `refused`,
// and nothing is stored. The same call again returns the cart's present state.
//
// On a Cluster, give the cart and its goods the same tag, as in `{shop}cart-1` and
// `{shop}sword`.
//
// Errorcodes: 3 if a good needs a `user_id`. 5 if the id was used with other items or
// another user, or for a hold or an order, or on a Cluster a good is in another partition
// than the cart.
func (c *Client) HoldCart(ctx context.Context, cartID string, items []CartItem, options ...HoldOptions) (Cart, error) {
	return callAs[Cart](ctx, c, "HoldCart", withOptions([]any{cartID, neverNil(items)}, options))
}

// ConfirmCart sells all of a cart if it is held. Returns the cart as it then is, so a late
// call gets `expired`.
//
// Errorcodes: 4 if there is no such cart.
func (c *Client) ConfirmCart(ctx context.Context, cartID string) (Cart, error) {
	return callAs[Cart](ctx, c, "ConfirmCart", []any{cartID})
}

// CancelCart frees all of a cart if it is held. Returns the cart as it then is.
//
// A cancel that overtakes its cart makes that cart `cancelled` when it arrives.
//
// Errorcodes: 5 if the currency that paid for it is in another partition. 6 if the buyer's
// balance is above 2^62.
func (c *Client) CancelCart(ctx context.Context, cartID string) (Cart, error) {
	return callAs[Cart](ctx, c, "CancelCart", []any{cartID})
}

// ExtendCart extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns
// the cart as it then is.
//
// Errorcodes: 4 if there is no such cart.
func (c *Client) ExtendCart(ctx context.Context, cartID string, ttlSeconds int64) (Cart, error) {
	return callAs[Cart](ctx, c, "ExtendCart", []any{cartID, ttlSeconds})
}

// GetCart returns a cart, or `null`.
func (c *Client) GetCart(ctx context.Context, cartID string) (*Cart, error) {
	return callAs[*Cart](ctx, c, "GetCart", []any{cartID})
}

// Hold sets units aside until they are confirmed or cancelled, or their time runs out.
// Returns the hold.
//
// If they cannot be had its state is `refused`, and nothing is stored. The same call again
// returns the hold's present state.
//
// Errorcodes: 3 if the good needs a `user_id`. 5 if the id was used with another quantity or
// user, or for an order or a cart, or if the good's currency is in another partition.
func (c *Client) Hold(ctx context.Context, goodID string, holdID string, quantity int64, options ...HoldOptions) (Hold, error) {
	return callAs[Hold](ctx, c, "Hold", withOptions([]any{goodID, holdID, quantity}, options))
}

// ConfirmHold sells a hold's units if it is held. Returns the hold as it then is, so a late
// call gets `expired`.
//
// Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
// was deleted.
func (c *Client) ConfirmHold(ctx context.Context, goodID string, holdID string) (Hold, error) {
	return callAs[Hold](ctx, c, "ConfirmHold", []any{goodID, holdID})
}

// CancelHold frees a hold's units if it is held. Returns the hold as it then is.
//
// A cancel that overtakes its hold makes that hold `cancelled` when it arrives.
//
// Errorcodes: 5 if the hold is an item of a cart, or the currency that paid for it is in
// another partition. 6 if the buyer's balance is above 2^62.
func (c *Client) CancelHold(ctx context.Context, goodID string, holdID string) (Hold, error) {
	return callAs[Hold](ctx, c, "CancelHold", []any{goodID, holdID})
}

// ExtendHold extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns
// the hold as it then is.
//
// Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
// was deleted.
func (c *Client) ExtendHold(ctx context.Context, goodID string, holdID string, ttlSeconds int64) (Hold, error) {
	return callAs[Hold](ctx, c, "ExtendHold", []any{goodID, holdID, ttlSeconds})
}

// RefundHold refunds units of a confirmed hold, order or item of a cart. Returns the hold as
// it then is.
//
// They go back on sale unless `restock` is `false`. Each call with a `quantity` refunds
// more, so retry it only with its request id.
//
// A hold that is no longer held is forgotten after the retention time, 7 days by default.
// From then on it cannot be refunded, and its id makes a new hold.
//
// Errorcodes: 4 if there is no such hold. 5 if `quantity` is above what is left,
// `if_refunded` does not hold, or the good was deleted. 6 if the buyer's balance is above
// 2^62.
func (c *Client) RefundHold(ctx context.Context, goodID string, holdID string, options ...RefundOptions) (Hold, error) {
	return callAs[Hold](ctx, c, "RefundHold", withOptions([]any{goodID, holdID}, options))
}

// GetHold returns a hold, or `null`.
func (c *Client) GetHold(ctx context.Context, goodID string, holdID string) (*Hold, error) {
	return callAs[*Hold](ctx, c, "GetHold", []any{goodID, holdID})
}

// ListHolds lists up to `count` of a good's held holds from index `start`, the first to
// expire first.
//
// The items of carts are among them. An unknown good has none.
func (c *Client) ListHolds(ctx context.Context, goodID string, start int64, count int64) (Holds, error) {
	return callAs[Holds](ctx, c, "ListHolds", []any{goodID, start, count})
}

// ListStock lists the goods by the bytes of their ids, a page at a time.
//
// A good that another program made in Redis is listed after `SetStock`, `AddStock` or
// `ranknode upgrade`.
func (c *Client) ListStock(ctx context.Context, options ...ListStockOptions) (StockPage, error) {
	return callAs[StockPage](ctx, c, "ListStock", withOptions([]any{}, options))
}

// BanUser bans a user from every board, future ones too, or lifts that ban. Returns `false`
// if it was so already.
//
// It acts as `BanMember` does, and on `lv` too if the id is an integer. Lifting it leaves a
// board's own ban. It leaves a board of teams alone.
//
// Errorcodes: 6 if a partition's boards keep over 200,000 periods. 9 on a Cluster if only
// some partitions have the change, so call again.
func (c *Client) BanUser(ctx context.Context, userID string, banned bool) (bool, error) {
	return callAs[bool](ctx, c, "BanUser", []any{userID, banned})
}

// IsUserBanned returns whether `BanUser` has banned a user from every board.
func (c *Client) IsUserBanned(ctx context.Context, userID string) (bool, error) {
	return callAs[bool](ctx, c, "IsUserBanned", []any{userID})
}

// ListBannedUsers lists the users whom `BanUser` has banned from every board, in pages as
// `ListBannedMembers` gives them.
func (c *Client) ListBannedUsers(ctx context.Context, options ...ListBansOptions) (BanPage, error) {
	return callAs[BanPage](ctx, c, "ListBannedUsers", withOptions([]any{}, options))
}

// EraseUser erases a user, about a second's work at a time. Call it again, with a fresh
// request id, until `done`.
//
// It deletes the player and the open scores. Elsewhere, the ledger included, one random
// pseudonym takes the id's place and the metadata is dropped, so ranks and sums stand. It
// leaves a board of teams alone.
//
// Errorcodes: 5 while the user has a held hold, or has sent or grabbed an open envelope.
func (c *Client) EraseUser(ctx context.Context, userID string) (Erasure, error) {
	return callAs[Erasure](ctx, c, "EraseUser", []any{userID})
}

// Credit adds to a user's balance of a currency, which needs no creating. Returns the new
// balance.
//
// The call is not in the admin log: its `credited` event has the name of the caller's token.
// Each call adds more, so retry it only with its request id.
//
// Errorcodes: 5 while the user is being erased. 6 if the balance would pass 2^53 - 1, or the
// partition has 10,000 currencies.
func (c *Client) Credit(ctx context.Context, userID string, currency string, amount int64, options ...BalanceOptions) (int64, error) {
	return callAs[int64](ctx, c, "Credit", withOptions([]any{userID, currency, amount}, options))
}

// Debit takes from a user's balance of a currency. Returns the new balance.
//
// Each call takes more, so retry it only with its request id.
//
// Errorcodes: 5 if the balance is too small. The text gives the balance.
func (c *Client) Debit(ctx context.Context, userID string, currency string, amount int64, options ...BalanceOptions) (int64, error) {
	return callAs[int64](ctx, c, "Debit", withOptions([]any{userID, currency, amount}, options))
}

// GetBalances returns a user's balance of each of these currencies, with 0 for none.
//
// On a Cluster it reads each partition apart, and within `Atomic` the currencies must be in
// one.
func (c *Client) GetBalances(ctx context.Context, userID string, currencies []string) (map[string]int64, error) {
	return callAs[map[string]int64](ctx, c, "GetBalances", []any{userID, neverNil(currencies)})
}

// ListCurrencies lists, by name, the currencies in which anyone has had a balance.
func (c *Client) ListCurrencies(ctx context.Context) ([]string, error) {
	return callAs[[]string](ctx, c, "ListCurrencies", []any{})
}
