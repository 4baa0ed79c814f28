// Code generated from the method table by scripts/generate. DO NOT EDIT.

package ranknode

// SubmitScoreCall makes a call of SubmitScore, which submits a score, which the board's
// operator applies. Returns the member's entry.
func SubmitScoreCall(board string, member string, score int64, options ...ScoreOptions) *Call[Entry] {
	return NewCall[Entry]("SubmitScore", withOptions([]any{board, member, score}, options)...)
}

// GetRangeCall makes a call of GetRange, which returns up to `count` entries from index
// `start`, where 0 is the leader. A league needs `group`.
func GetRangeCall(board string, start int64, count int64, options ...RangeOptions) *Call[Page] {
	return NewCall[Page]("GetRange", withOptions([]any{board, start, count}, options)...)
}

// GetAroundCall makes a call of GetAround, which returns `count` entries with the member in
// the middle, or as near it as the board's ends allow.
func GetAroundCall(board string, member string, count int64, options ...PeriodOptions) *Call[Page] {
	return NewCall[Page]("GetAround", withOptions([]any{board, member, count}, options)...)
}

// GetRanksCall makes a call of GetRanks, which returns the entries of these members in rank
// order, leaving out those with no rank.
func GetRanksCall(board string, members []string, options ...PeriodOptions) *Call[Page] {
	return NewCall[Page]("GetRanks", withOptions([]any{board, neverNil(members)}, options)...)
}

// RemoveScoreCall makes a call of RemoveScore, which removes a member's score from one
// period. Returns `false` if there was none.
func RemoveScoreCall(board string, member string, options ...PeriodOptions) *Call[bool] {
	return NewCall[bool]("RemoveScore", withOptions([]any{board, member}, options)...)
}

// BanMemberCall makes a call of BanMember, which bans a member from a board, or lifts the
// ban. Returns `false` if that was so already.
func BanMemberCall(board string, member string, banned bool) *Call[bool] {
	return NewCall[bool]("BanMember", []any{board, member, banned}...)
}

// IsMemberBannedCall makes a call of IsMemberBanned, which returns whether `BanMember` has
// banned a member from a board. `IsUserBanned` tells of the other kind of ban.
func IsMemberBannedCall(board string, member string) *Call[bool] {
	return NewCall[bool]("IsMemberBanned", []any{board, member}...)
}

// ListBannedMembersCall makes a call of ListBannedMembers, which lists the members whom
// `BanMember` has banned from a board, in no order.
func ListBannedMembersCall(board string, options ...ListBansOptions) *Call[BanPage] {
	return NewCall[BanPage]("ListBannedMembers", withOptions([]any{board}, options)...)
}

// SetScoreCall makes a call of SetScore, which corrects a member's score, whatever the
// board's operator. Returns the member's entry.
func SetScoreCall(board string, member string, score int64, options ...SetScoreOptions) *Call[Entry] {
	return NewCall[Entry]("SetScore", withOptions([]any{board, member, score}, options)...)
}

// LoadScoresCall makes a call of LoadScores, which stores up to 1,000 scores at once, as
// `ranknode-cli load` does. Returns how many of the members are new.
func LoadScoresCall(board string, rows []LoadedScore, options ...PeriodOptions) *Call[int64] {
	return NewCall[int64]("LoadScores", withOptions([]any{board, neverNil(rows)}, options)...)
}

// ClaimRewardCall makes a call of ClaimReward, which claims a member's prize for a final
// period. Returns the claim, or `null` if no prize is due.
func ClaimRewardCall(board string, member string, options ...PeriodOptions) *Call[*Claim] {
	return NewCall[*Claim]("ClaimReward", withOptions([]any{board, member}, options)...)
}

// ListRewardsCall makes a call of ListRewards, which lists the winners of a final period by
// rank, each with their prize and the time of any claim.
func ListRewardsCall(board string, options ...ListRewardsOptions) *Call[RewardPage] {
	return NewCall[RewardPage]("ListRewards", withOptions([]any{board}, options)...)
}

// CreateBoardCall makes a call of CreateBoard, which makes a leaderboard, and returns it.
func CreateBoardCall(board string, options ...BoardOptions) *Call[Board] {
	return NewCall[Board]("CreateBoard", withOptions([]any{board}, options)...)
}

// PreviewPeriodsCall makes a call of PreviewPeriods, which lists up to `count` periods that
// a board with these options would have, from its current one.
func PreviewPeriodsCall(count int64, options ...BoardOptions) *Call[[]Period] {
	return NewCall[[]Period]("PreviewPeriods", withOptions([]any{count}, options)...)
}

// GetBoardCall makes a call of GetBoard, which returns a board, or `null`.
func GetBoardCall(board string) *Call[*Board] {
	return NewCall[*Board]("GetBoard", []any{board}...)
}

// UpdateBoardCall makes a call of UpdateBoard, which changes some rules of a board, and
// returns it.
func UpdateBoardCall(board string, options ...BoardChanges) *Call[Board] {
	return NewCall[Board]("UpdateBoard", withOptions([]any{board}, options)...)
}

// DeleteBoardCall makes a call of DeleteBoard, which deletes a board with all its periods,
// bans and claims. Returns `false` if there was none.
func DeleteBoardCall(board string) *Call[bool] {
	return NewCall[bool]("DeleteBoard", []any{board}...)
}

// ListPeriodsCall makes a call of ListPeriods, which lists a board's current period, and the
// kept ones that have had a score or are final, newest first.
func ListPeriodsCall(board string) *Call[[]Period] {
	return NewCall[[]Period]("ListPeriods", []any{board}...)
}

// CreateEnvelopeCall makes a call of CreateEnvelope, which puts `amount` cents in an
// envelope of `count` shares, each at least 1 cent. Returns the envelope.
func CreateEnvelopeCall(envelopeID string, amount int64, count int64, options ...EnvelopeOptions) *Call[Envelope] {
	return NewCall[Envelope]("CreateEnvelope", withOptions([]any{envelopeID, amount, count}, options)...)
}

// SendEnvelopeCall makes a call of SendEnvelope, which makes an envelope as `CreateEnvelope`
// does, and pays for it from the sender's balance. Returns the envelope.
func SendEnvelopeCall(envelopeID string, senderID string, currency string, amount int64, count int64, options ...SendEnvelopeOptions) *Call[Envelope] {
	return NewCall[Envelope]("SendEnvelope", withOptions([]any{envelopeID, senderID, currency, amount, count}, options)...)
}

// GrabCall makes a call of Grab, which takes one share of an envelope for a user, and
// returns it in cents.
func GrabCall(userID string, envelopeID string) *Call[int64] {
	return NewCall[int64]("Grab", []any{userID, envelopeID}...)
}

// GetEnvelopeCall makes a call of GetEnvelope, which returns an envelope, or `null`.
func GetEnvelopeCall(envelopeID string) *Call[*Envelope] {
	return NewCall[*Envelope]("GetEnvelope", []any{envelopeID}...)
}

// CloseEnvelopeCall makes a call of CloseEnvelope, which closes an open envelope and refunds
// what is left, once. Returns the envelope as it then is.
func CloseEnvelopeCall(envelopeID string) *Call[Envelope] {
	return NewCall[Envelope]("CloseEnvelope", []any{envelopeID}...)
}

// GetGrabCall makes a call of GetGrab, which returns a user's share of an envelope, or
// `null`.
func GetGrabCall(userID string, envelopeID string) *Call[*Grab] {
	return NewCall[*Grab]("GetGrab", []any{userID, envelopeID}...)
}

// ListGrabsCall makes a call of ListGrabs, which lists up to `count` grabs of an envelope
// from index `start`, in the order that they were made.
func ListGrabsCall(envelopeID string, start int64, count int64) *Call[Grabs] {
	return NewCall[Grabs]("ListGrabs", []any{envelopeID, start, count}...)
}

// AddPlayerExpCall makes a call of AddPlayerExp, which adds experience to a player, who
// gains a level for every 100, or as the level curve says.
func AddPlayerExpCall(playerID int64, exp int64) *Call[bool] {
	return NewCall[bool]("AddPlayerExp", []any{playerID, exp}...)
}

// GainExpCall makes a call of GainExp, which adds experience as `AddPlayerExp` does, and
// returns what it did.
func GainExpCall(playerID int64, exp int64) *Call[Gain] {
	return NewCall[Gain]("GainExp", []any{playerID, exp}...)
}

// SetLevelCurveCall makes a call of SetLevelCurve, which sets the exp from each level to the
// next, starting at level 1. Returns the steps.
func SetLevelCurveCall(steps []int64) *Call[[]int64] {
	return NewCall[[]int64]("SetLevelCurve", []any{steps}...)
}

// GetLevelCurveCall makes a call of GetLevelCurve, which returns the steps of the level
// curve, or `null` if every level takes 100.
func GetLevelCurveCall() *Call[[]int64] {
	return NewCall[[]int64]("GetLevelCurve", []any{}...)
}

// GetPlayerByLvRankCall makes a call of GetPlayerByLvRank, which lists ranked players as one
// snapshot: the highest level first, then the first to reach it.
func GetPlayerByLvRankCall(start int64, count int64) *Call[[]Player] {
	return NewCall[[]Player]("GetPlayerByLvRank", []any{start, count}...)
}

// SetPlayerCall makes a call of SetPlayer, which creates a player, at level 1 and online, or
// updates what is given. Returns the player.
func SetPlayerCall(playerID int64, playerName string, options ...PlayerOptions) *Call[Player] {
	return NewCall[Player]("SetPlayer", withOptions([]any{playerID, playerName}, options)...)
}

// LoadPlayersCall makes a call of LoadPlayers, which creates or updates up to 1,000 players
// at once, as `ranknode-cli load lv` does. Returns how many are new.
func LoadPlayersCall(rows []LoadedPlayer) *Call[int64] {
	return NewCall[int64]("LoadPlayers", []any{neverNil(rows)}...)
}

// GetPlayerCall makes a call of GetPlayer, which returns a player, or `null`.
func GetPlayerCall(playerID int64) *Call[*Player] {
	return NewCall[*Player]("GetPlayer", []any{playerID}...)
}

// DeletePlayerCall makes a call of DeletePlayer, which deletes a player, from the ranking
// too. Returns `false` if there was none.
func DeletePlayerCall(playerID int64) *Call[bool] {
	return NewCall[bool]("DeletePlayer", []any{playerID}...)
}

// SetStockCall makes a call of SetStock, which puts a good on sale, or changes its total or
// its rules. Returns the stock.
func SetStockCall(goodID string, total int64, options ...StockOptions) *Call[Stock] {
	return NewCall[Stock]("SetStock", withOptions([]any{goodID, total}, options)...)
}

// DeleteStockCall makes a call of DeleteStock, which deletes a good with its buyers' counts.
// Returns `false` if there was none.
func DeleteStockCall(goodID string) *Call[bool] {
	return NewCall[bool]("DeleteStock", []any{goodID}...)
}

// AddStockCall makes a call of AddStock, which adds units to a good's total, or takes some
// from it if they are negative. Returns the stock.
func AddStockCall(goodID string, units int64) *Call[Stock] {
	return NewCall[Stock]("AddStock", []any{goodID, units}...)
}

// GetStockCall makes a call of GetStock, which returns a good's stock, or `null`.
func GetStockCall(goodID string) *Call[*Stock] {
	return NewCall[*Stock]("GetStock", []any{goodID}...)
}

// ReserveCall makes a call of Reserve, which sells `quantity` units of a good, all or none.
// Returns `quantity`, or 0 if it cannot be had.
func ReserveCall(goodID string, quantity int64, options ...ReserveOptions) *Call[int64] {
	return NewCall[int64]("Reserve", withOptions([]any{goodID, quantity}, options)...)
}

// HoldCartCall makes a call of HoldCart, which sets aside every item or none, until they are
// confirmed or cancelled, or their time runs out. Returns the cart.
func HoldCartCall(cartID string, items []CartItem, options ...HoldOptions) *Call[Cart] {
	return NewCall[Cart]("HoldCart", withOptions([]any{cartID, neverNil(items)}, options)...)
}

// ConfirmCartCall makes a call of ConfirmCart, which sells all of a cart if it is held.
// Returns the cart as it then is, so a late call gets `expired`.
func ConfirmCartCall(cartID string) *Call[Cart] {
	return NewCall[Cart]("ConfirmCart", []any{cartID}...)
}

// CancelCartCall makes a call of CancelCart, which frees all of a cart if it is held.
// Returns the cart as it then is.
func CancelCartCall(cartID string) *Call[Cart] {
	return NewCall[Cart]("CancelCart", []any{cartID}...)
}

// ExtendCartCall makes a call of ExtendCart, which extends a held cart, so that it lasts at
// least `ttl_seconds` from now. Returns the cart as it then is.
func ExtendCartCall(cartID string, ttlSeconds int64) *Call[Cart] {
	return NewCall[Cart]("ExtendCart", []any{cartID, ttlSeconds}...)
}

// GetCartCall makes a call of GetCart, which returns a cart, or `null`.
func GetCartCall(cartID string) *Call[*Cart] {
	return NewCall[*Cart]("GetCart", []any{cartID}...)
}

// HoldCall makes a call of Hold, which sets units aside until they are confirmed or
// cancelled, or their time runs out. Returns the hold.
func HoldCall(goodID string, holdID string, quantity int64, options ...HoldOptions) *Call[Hold] {
	return NewCall[Hold]("Hold", withOptions([]any{goodID, holdID, quantity}, options)...)
}

// ConfirmHoldCall makes a call of ConfirmHold, which sells a hold's units if it is held.
// Returns the hold as it then is, so a late call gets `expired`.
func ConfirmHoldCall(goodID string, holdID string) *Call[Hold] {
	return NewCall[Hold]("ConfirmHold", []any{goodID, holdID}...)
}

// CancelHoldCall makes a call of CancelHold, which frees a hold's units if it is held.
// Returns the hold as it then is.
func CancelHoldCall(goodID string, holdID string) *Call[Hold] {
	return NewCall[Hold]("CancelHold", []any{goodID, holdID}...)
}

// ExtendHoldCall makes a call of ExtendHold, which extends a held hold, so that it lasts at
// least `ttl_seconds` from now. Returns the hold as it then is.
func ExtendHoldCall(goodID string, holdID string, ttlSeconds int64) *Call[Hold] {
	return NewCall[Hold]("ExtendHold", []any{goodID, holdID, ttlSeconds}...)
}

// RefundHoldCall makes a call of RefundHold, which refunds units of a confirmed hold, order
// or item of a cart. Returns the hold as it then is.
func RefundHoldCall(goodID string, holdID string, options ...RefundOptions) *Call[Hold] {
	return NewCall[Hold]("RefundHold", withOptions([]any{goodID, holdID}, options)...)
}

// GetHoldCall makes a call of GetHold, which returns a hold, or `null`.
func GetHoldCall(goodID string, holdID string) *Call[*Hold] {
	return NewCall[*Hold]("GetHold", []any{goodID, holdID}...)
}

// ListHoldsCall makes a call of ListHolds, which lists up to `count` of a good's held holds
// from index `start`, the first to expire first.
func ListHoldsCall(goodID string, start int64, count int64) *Call[Holds] {
	return NewCall[Holds]("ListHolds", []any{goodID, start, count}...)
}

// IsUserBannedCall makes a call of IsUserBanned, which returns whether `BanUser` has banned
// a user from every board.
func IsUserBannedCall(userID string) *Call[bool] {
	return NewCall[bool]("IsUserBanned", []any{userID}...)
}

// ListBannedUsersCall makes a call of ListBannedUsers, which lists the users whom `BanUser`
// has banned from every board, in pages as `ListBannedMembers` gives them.
func ListBannedUsersCall(options ...ListBansOptions) *Call[BanPage] {
	return NewCall[BanPage]("ListBannedUsers", withOptions([]any{}, options)...)
}

// CreditCall makes a call of Credit, which adds to a user's balance of a currency, which
// needs no creating. Returns the new balance.
func CreditCall(userID string, currency string, amount int64, options ...BalanceOptions) *Call[int64] {
	return NewCall[int64]("Credit", withOptions([]any{userID, currency, amount}, options)...)
}

// DebitCall makes a call of Debit, which takes from a user's balance of a currency. Returns
// the new balance.
func DebitCall(userID string, currency string, amount int64, options ...BalanceOptions) *Call[int64] {
	return NewCall[int64]("Debit", withOptions([]any{userID, currency, amount}, options)...)
}

// GetBalancesCall makes a call of GetBalances, which returns a user's balance of each of
// these currencies, with 0 for none.
func GetBalancesCall(userID string, currencies []string) *Call[map[string]int64] {
	return NewCall[map[string]int64]("GetBalances", []any{userID, neverNil(currencies)}...)
}
