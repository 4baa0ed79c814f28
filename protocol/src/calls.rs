//! A call of each built-in method, to be run alone or atomically with others.
//!
//! Generated from the method table by scripts/generate. Do not edit.

use crate::params::{Name, PlayerId};
use crate::types::*;
use crate::{Request, TypedCall};

/// Lists the store's last 100,000 admin writes, newest first, with who made each and how it
/// ended.
#[rustfmt::skip]
pub fn list_admin_calls(options: ListAdminCallsOptions) -> TypedCall<AdminCallPage> {
    TypedCall::new(Request::new("ListAdminCalls").param(options))
}

/// Submits a score, which the board's operator applies. Returns the member's entry.
#[rustfmt::skip]
pub fn submit_score(board: impl Into<Name>, member: impl Into<Name>, score: i64, options: ScoreOptions) -> TypedCall<Entry> {
    TypedCall::new(Request::new("SubmitScore").param(board.into()).param(member.into()).param(score).param(options))
}

/// Returns up to `count` entries from index `start`, where 0 is the leader. A league needs
/// `group`.
#[rustfmt::skip]
pub fn get_range(board: impl Into<Name>, start: i64, count: i64, options: RangeOptions) -> TypedCall<Page> {
    TypedCall::new(Request::new("GetRange").param(board.into()).param(start).param(count).param(options))
}

/// Returns `count` entries with the member in the middle, or as near it as the board's ends
/// allow.
#[rustfmt::skip]
pub fn get_around(board: impl Into<Name>, member: impl Into<Name>, count: i64, options: PeriodOptions) -> TypedCall<Page> {
    TypedCall::new(Request::new("GetAround").param(board.into()).param(member.into()).param(count).param(options))
}

/// Returns the entries of these members in rank order, leaving out those with no rank.
#[rustfmt::skip]
pub fn get_ranks(board: impl Into<Name>, members: &[Name], options: PeriodOptions) -> TypedCall<Page> {
    TypedCall::new(Request::new("GetRanks").param(board.into()).param(members).param(options))
}

/// Removes a member's score from one period. Returns `false` if there was none.
#[rustfmt::skip]
pub fn remove_score(board: impl Into<Name>, member: impl Into<Name>, options: PeriodOptions) -> TypedCall<bool> {
    TypedCall::new(Request::new("RemoveScore").param(board.into()).param(member.into()).param(options))
}

/// Bans a member from a board, or lifts the ban. Returns `false` if that was so already.
#[rustfmt::skip]
pub fn ban_member(board: impl Into<Name>, member: impl Into<Name>, banned: bool) -> TypedCall<bool> {
    TypedCall::new(Request::new("BanMember").param(board.into()).param(member.into()).param(banned))
}

/// Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the
/// other kind of ban.
#[rustfmt::skip]
pub fn is_member_banned(board: impl Into<Name>, member: impl Into<Name>) -> TypedCall<bool> {
    TypedCall::new(Request::new("IsMemberBanned").param(board.into()).param(member.into()))
}

/// Lists the members whom `BanMember` has banned from a board, in no order.
#[rustfmt::skip]
pub fn list_banned_members(board: impl Into<Name>, options: ListBansOptions) -> TypedCall<BanPage> {
    TypedCall::new(Request::new("ListBannedMembers").param(board.into()).param(options))
}

/// Corrects a member's score, whatever the board's operator. Returns the member's entry.
#[rustfmt::skip]
pub fn set_score(board: impl Into<Name>, member: impl Into<Name>, score: i64, options: SetScoreOptions) -> TypedCall<Entry> {
    TypedCall::new(Request::new("SetScore").param(board.into()).param(member.into()).param(score).param(options))
}

/// Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the
/// members are new.
#[rustfmt::skip]
pub fn load_scores(board: impl Into<Name>, rows: &[LoadedScore], options: PeriodOptions) -> TypedCall<i64> {
    TypedCall::new(Request::new("LoadScores").param(board.into()).param(rows).param(options))
}

/// Returns a member's entry in the current period of each board on which they rank, by board.
#[rustfmt::skip]
pub fn get_standings(member: impl Into<Name>, options: StandingsOptions) -> TypedCall<Vec<Standing>> {
    TypedCall::new(Request::new("GetStandings").param(member.into()).param(options))
}

/// Claims a member's prize for a final period. Returns the claim, or `null` if no prize is
/// due.
#[rustfmt::skip]
pub fn claim_reward(board: impl Into<Name>, member: impl Into<Name>, options: PeriodOptions) -> TypedCall<Option<Claim>> {
    TypedCall::new(Request::new("ClaimReward").param(board.into()).param(member.into()).param(options))
}

/// Lists the winners of a final period by rank, each with their prize and the time of any
/// claim.
#[rustfmt::skip]
pub fn list_rewards(board: impl Into<Name>, options: ListRewardsOptions) -> TypedCall<RewardPage> {
    TypedCall::new(Request::new("ListRewards").param(board.into()).param(options))
}

/// Makes a leaderboard, and returns it.
#[rustfmt::skip]
pub fn create_board(board: impl Into<Name>, options: BoardOptions) -> TypedCall<Board> {
    TypedCall::new(Request::new("CreateBoard").param(board.into()).param(options))
}

/// Lists up to `count` periods that a board with these options would have, from its current
/// one.
#[rustfmt::skip]
pub fn preview_periods(count: i64, options: BoardOptions) -> TypedCall<Vec<Period>> {
    TypedCall::new(Request::new("PreviewPeriods").param(count).param(options))
}

/// Returns a board, or `null`.
#[rustfmt::skip]
pub fn get_board(board: impl Into<Name>) -> TypedCall<Option<Board>> {
    TypedCall::new(Request::new("GetBoard").param(board.into()))
}

/// Changes some rules of a board, and returns it.
#[rustfmt::skip]
pub fn update_board(board: impl Into<Name>, options: BoardChanges) -> TypedCall<Board> {
    TypedCall::new(Request::new("UpdateBoard").param(board.into()).param(options))
}

/// Lists the boards by name, the built-in `lv` among them.
#[rustfmt::skip]
pub fn list_boards() -> TypedCall<Vec<Board>> {
    TypedCall::new(Request::new("ListBoards"))
}

/// Deletes a board with all its periods, bans and claims. Returns `false` if there was none.
#[rustfmt::skip]
pub fn delete_board(board: impl Into<Name>) -> TypedCall<bool> {
    TypedCall::new(Request::new("DeleteBoard").param(board.into()))
}

/// Lists a board's current period, and the kept ones that have had a score or are final,
/// newest first.
#[rustfmt::skip]
pub fn list_periods(board: impl Into<Name>) -> TypedCall<Vec<Period>> {
    TypedCall::new(Request::new("ListPeriods").param(board.into()))
}

/// Makes a period that has ended final, and returns it.
#[rustfmt::skip]
pub fn finalize_period(board: impl Into<Name>, period: &str) -> TypedCall<Period> {
    TypedCall::new(Request::new("FinalizePeriod").param(board.into()).param(period))
}

/// Ends a board now if it has not ended, and makes all of it final. Returns the board.
#[rustfmt::skip]
pub fn finalize_board(board: impl Into<Name>) -> TypedCall<Board> {
    TypedCall::new(Request::new("FinalizeBoard").param(board.into()))
}

/// Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the
/// envelope.
#[rustfmt::skip]
pub fn create_envelope(envelope_id: impl Into<Name>, amount: i64, count: i64, options: EnvelopeOptions) -> TypedCall<Envelope> {
    TypedCall::new(Request::new("CreateEnvelope").param(envelope_id.into()).param(amount).param(count).param(options))
}

/// Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance.
/// Returns the envelope.
#[rustfmt::skip]
pub fn send_envelope(envelope_id: impl Into<Name>, sender_id: impl Into<Name>, currency: impl Into<Name>, amount: i64, count: i64, options: SendEnvelopeOptions) -> TypedCall<Envelope> {
    TypedCall::new(Request::new("SendEnvelope").param(envelope_id.into()).param(sender_id.into()).param(currency.into()).param(amount).param(count).param(options))
}

/// Takes one share of an envelope for a user, and returns it in cents.
#[rustfmt::skip]
pub fn grab(user_id: impl Into<Name>, envelope_id: impl Into<Name>) -> TypedCall<i64> {
    TypedCall::new(Request::new("Grab").param(user_id.into()).param(envelope_id.into()))
}

/// Returns an envelope, or `null`.
#[rustfmt::skip]
pub fn get_envelope(envelope_id: impl Into<Name>) -> TypedCall<Option<Envelope>> {
    TypedCall::new(Request::new("GetEnvelope").param(envelope_id.into()))
}

/// Closes an open envelope and refunds what is left, once. Returns the envelope as it then
/// is.
#[rustfmt::skip]
pub fn close_envelope(envelope_id: impl Into<Name>) -> TypedCall<Envelope> {
    TypedCall::new(Request::new("CloseEnvelope").param(envelope_id.into()))
}

/// Returns a user's share of an envelope, or `null`.
#[rustfmt::skip]
pub fn get_grab(user_id: impl Into<Name>, envelope_id: impl Into<Name>) -> TypedCall<Option<Grab>> {
    TypedCall::new(Request::new("GetGrab").param(user_id.into()).param(envelope_id.into()))
}

/// Lists up to `count` grabs of an envelope from index `start`, in the order that they were
/// made.
#[rustfmt::skip]
pub fn list_grabs(envelope_id: impl Into<Name>, start: i64, count: i64) -> TypedCall<Grabs> {
    TypedCall::new(Request::new("ListGrabs").param(envelope_id.into()).param(start).param(count))
}

/// Lists the envelopes that are in Redis, newest first, a page at a time.
#[rustfmt::skip]
pub fn list_envelopes(options: ListEnvelopesOptions) -> TypedCall<EnvelopePage> {
    TypedCall::new(Request::new("ListEnvelopes").param(options))
}

/// Reads up to `count` events of the ledger in commit order, from cursor `null` or an earlier
/// `next`.
#[rustfmt::skip]
pub fn read_events(cursor: Option<&str>, count: i64, options: ReadEventsOptions) -> TypedCall<Events> {
    TypedCall::new(Request::new("ReadEvents").param(cursor).param(count).param(options))
}

/// Lists the ledger's events that match, newest first.
#[rustfmt::skip]
pub fn list_events(options: ListEventsOptions) -> TypedCall<EventPage> {
    TypedCall::new(Request::new("ListEvents").param(options))
}

/// Returns `"pong"`, without asking Redis.
#[rustfmt::skip]
pub fn ping() -> TypedCall<String> {
    TypedCall::new(Request::new("Ping"))
}

/// Describes every method: its docs, its role, and JSON Schemas of its parameters and its
/// result.
#[rustfmt::skip]
pub fn list_methods() -> TypedCall<Vec<MethodInfo>> {
    TypedCall::new(Request::new("ListMethods"))
}

/// Returns this caller's role, and the methods that it may call.
#[rustfmt::skip]
pub fn get_access() -> TypedCall<Access> {
    TypedCall::new(Request::new("GetAccess"))
}

/// Counts the calls that this node has answered since it started, by method, errorcode and
/// latency.
#[rustfmt::skip]
pub fn get_call_stats() -> TypedCall<CallStats> {
    TypedCall::new(Request::new("GetCallStats"))
}

/// Reports the node's version, its store, its queue depth and the ledger's backlog.
#[rustfmt::skip]
pub fn status() -> TypedCall<Status> {
    TypedCall::new(Request::new("Status"))
}

/// Adds experience to a player, who gains a level for every 100, or as the level curve says.
#[rustfmt::skip]
pub fn add_player_exp(player_id: impl Into<PlayerId>, exp: i64) -> TypedCall<bool> {
    TypedCall::new(Request::new("AddPlayerExp").param(player_id.into()).param(exp))
}

/// Adds experience as `AddPlayerExp` does, and returns what it did.
#[rustfmt::skip]
pub fn gain_exp(player_id: impl Into<PlayerId>, exp: i64) -> TypedCall<Gain> {
    TypedCall::new(Request::new("GainExp").param(player_id.into()).param(exp))
}

/// Sets the exp from each level to the next, starting at level 1. Returns the steps.
#[rustfmt::skip]
pub fn set_level_curve(steps: Option<&[i64]>) -> TypedCall<Option<Vec<i64>>> {
    TypedCall::new(Request::new("SetLevelCurve").param(steps))
}

/// Returns the steps of the level curve, or `null` if every level takes 100.
#[rustfmt::skip]
pub fn get_level_curve() -> TypedCall<Option<Vec<i64>>> {
    TypedCall::new(Request::new("GetLevelCurve"))
}

/// Lists ranked players as one snapshot: the highest level first, then the first to reach it.
#[rustfmt::skip]
pub fn get_player_by_lv_rank(start: i64, count: i64) -> TypedCall<Vec<Player>> {
    TypedCall::new(Request::new("GetPlayerByLvRank").param(start).param(count))
}

/// Creates a player, at level 1 and online, or updates what is given. Returns the player.
#[rustfmt::skip]
pub fn set_player(player_id: impl Into<PlayerId>, player_name: &str, options: PlayerOptions) -> TypedCall<Player> {
    TypedCall::new(Request::new("SetPlayer").param(player_id.into()).param(player_name).param(options))
}

/// Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns
/// how many are new.
#[rustfmt::skip]
pub fn load_players(rows: &[LoadedPlayer]) -> TypedCall<i64> {
    TypedCall::new(Request::new("LoadPlayers").param(rows))
}

/// Returns a player, or `null`.
#[rustfmt::skip]
pub fn get_player(player_id: impl Into<PlayerId>) -> TypedCall<Option<Player>> {
    TypedCall::new(Request::new("GetPlayer").param(player_id.into()))
}

/// Deletes a player, from the ranking too. Returns `false` if there was none.
#[rustfmt::skip]
pub fn delete_player(player_id: impl Into<PlayerId>) -> TypedCall<bool> {
    TypedCall::new(Request::new("DeletePlayer").param(player_id.into()))
}

/// Puts a good on sale, or changes its total or its rules. Returns the stock.
#[rustfmt::skip]
pub fn set_stock(good_id: impl Into<Name>, total: i64, options: StockOptions) -> TypedCall<Stock> {
    TypedCall::new(Request::new("SetStock").param(good_id.into()).param(total).param(options))
}

/// Deletes a good with its buyers' counts. Returns `false` if there was none.
#[rustfmt::skip]
pub fn delete_stock(good_id: impl Into<Name>) -> TypedCall<bool> {
    TypedCall::new(Request::new("DeleteStock").param(good_id.into()))
}

/// Adds units to a good's total, or takes some from it if they are negative. Returns the
/// stock.
#[rustfmt::skip]
pub fn add_stock(good_id: impl Into<Name>, units: i64) -> TypedCall<Stock> {
    TypedCall::new(Request::new("AddStock").param(good_id.into()).param(units))
}

/// Returns a good's stock, or `null`.
#[rustfmt::skip]
pub fn get_stock(good_id: impl Into<Name>) -> TypedCall<Option<Stock>> {
    TypedCall::new(Request::new("GetStock").param(good_id.into()))
}

/// Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be
/// had.
#[rustfmt::skip]
pub fn reserve(good_id: impl Into<Name>, quantity: i64, options: ReserveOptions) -> TypedCall<i64> {
    TypedCall::new(Request::new("Reserve").param(good_id.into()).param(quantity).param(options))
}

/// Sets aside every item or none, until they are confirmed or cancelled, or their time runs
/// out. Returns the cart.
#[rustfmt::skip]
pub fn hold_cart(cart_id: impl Into<Name>, items: &[CartItem], options: HoldOptions) -> TypedCall<Cart> {
    TypedCall::new(Request::new("HoldCart").param(cart_id.into()).param(items).param(options))
}

/// Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets
/// `expired`.
#[rustfmt::skip]
pub fn confirm_cart(cart_id: impl Into<Name>) -> TypedCall<Cart> {
    TypedCall::new(Request::new("ConfirmCart").param(cart_id.into()))
}

/// Frees all of a cart if it is held. Returns the cart as it then is.
#[rustfmt::skip]
pub fn cancel_cart(cart_id: impl Into<Name>) -> TypedCall<Cart> {
    TypedCall::new(Request::new("CancelCart").param(cart_id.into()))
}

/// Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as
/// it then is.
#[rustfmt::skip]
pub fn extend_cart(cart_id: impl Into<Name>, ttl_seconds: i64) -> TypedCall<Cart> {
    TypedCall::new(Request::new("ExtendCart").param(cart_id.into()).param(ttl_seconds))
}

/// Returns a cart, or `null`.
#[rustfmt::skip]
pub fn get_cart(cart_id: impl Into<Name>) -> TypedCall<Option<Cart>> {
    TypedCall::new(Request::new("GetCart").param(cart_id.into()))
}

/// Sets units aside until they are confirmed or cancelled, or their time runs out. Returns
/// the hold.
#[rustfmt::skip]
pub fn hold(good_id: impl Into<Name>, hold_id: impl Into<Name>, quantity: i64, options: HoldOptions) -> TypedCall<Hold> {
    TypedCall::new(Request::new("Hold").param(good_id.into()).param(hold_id.into()).param(quantity).param(options))
}

/// Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets
/// `expired`.
#[rustfmt::skip]
pub fn confirm_hold(good_id: impl Into<Name>, hold_id: impl Into<Name>) -> TypedCall<Hold> {
    TypedCall::new(Request::new("ConfirmHold").param(good_id.into()).param(hold_id.into()))
}

/// Frees a hold's units if it is held. Returns the hold as it then is.
#[rustfmt::skip]
pub fn cancel_hold(good_id: impl Into<Name>, hold_id: impl Into<Name>) -> TypedCall<Hold> {
    TypedCall::new(Request::new("CancelHold").param(good_id.into()).param(hold_id.into()))
}

/// Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as
/// it then is.
#[rustfmt::skip]
pub fn extend_hold(good_id: impl Into<Name>, hold_id: impl Into<Name>, ttl_seconds: i64) -> TypedCall<Hold> {
    TypedCall::new(Request::new("ExtendHold").param(good_id.into()).param(hold_id.into()).param(ttl_seconds))
}

/// Refunds units of a confirmed hold, order or item of a cart. Returns the hold as it then
/// is.
#[rustfmt::skip]
pub fn refund_hold(good_id: impl Into<Name>, hold_id: impl Into<Name>, options: RefundOptions) -> TypedCall<Hold> {
    TypedCall::new(Request::new("RefundHold").param(good_id.into()).param(hold_id.into()).param(options))
}

/// Returns a hold, or `null`.
#[rustfmt::skip]
pub fn get_hold(good_id: impl Into<Name>, hold_id: impl Into<Name>) -> TypedCall<Option<Hold>> {
    TypedCall::new(Request::new("GetHold").param(good_id.into()).param(hold_id.into()))
}

/// Lists up to `count` of a good's held holds from index `start`, the first to expire first.
#[rustfmt::skip]
pub fn list_holds(good_id: impl Into<Name>, start: i64, count: i64) -> TypedCall<Holds> {
    TypedCall::new(Request::new("ListHolds").param(good_id.into()).param(start).param(count))
}

/// Lists the goods by the bytes of their ids, a page at a time.
#[rustfmt::skip]
pub fn list_stock(options: ListStockOptions) -> TypedCall<StockPage> {
    TypedCall::new(Request::new("ListStock").param(options))
}

/// Bans a user from every board, future ones too, or lifts that ban. Returns `false` if it
/// was so already.
#[rustfmt::skip]
pub fn ban_user(user_id: impl Into<Name>, banned: bool) -> TypedCall<bool> {
    TypedCall::new(Request::new("BanUser").param(user_id.into()).param(banned))
}

/// Returns whether `BanUser` has banned a user from every board.
#[rustfmt::skip]
pub fn is_user_banned(user_id: impl Into<Name>) -> TypedCall<bool> {
    TypedCall::new(Request::new("IsUserBanned").param(user_id.into()))
}

/// Lists the users whom `BanUser` has banned from every board, in pages as
/// `ListBannedMembers` gives them.
#[rustfmt::skip]
pub fn list_banned_users(options: ListBansOptions) -> TypedCall<BanPage> {
    TypedCall::new(Request::new("ListBannedUsers").param(options))
}

/// Erases a user, about a second's work at a time. Call it again, with a fresh request id,
/// until `done`.
#[rustfmt::skip]
pub fn erase_user(user_id: impl Into<Name>) -> TypedCall<Erasure> {
    TypedCall::new(Request::new("EraseUser").param(user_id.into()))
}

/// Adds to a user's balance of a currency, which needs no creating. Returns the new balance.
#[rustfmt::skip]
pub fn credit(user_id: impl Into<Name>, currency: impl Into<Name>, amount: i64, options: BalanceOptions) -> TypedCall<i64> {
    TypedCall::new(Request::new("Credit").param(user_id.into()).param(currency.into()).param(amount).param(options))
}

/// Takes from a user's balance of a currency. Returns the new balance.
#[rustfmt::skip]
pub fn debit(user_id: impl Into<Name>, currency: impl Into<Name>, amount: i64, options: BalanceOptions) -> TypedCall<i64> {
    TypedCall::new(Request::new("Debit").param(user_id.into()).param(currency.into()).param(amount).param(options))
}

/// Returns a user's balance of each of these currencies, with 0 for none.
#[rustfmt::skip]
pub fn get_balances(user_id: impl Into<Name>, currencies: &[Name]) -> TypedCall<std::collections::BTreeMap<String, i64>> {
    TypedCall::new(Request::new("GetBalances").param(user_id.into()).param(currencies))
}

/// Lists, by name, the currencies in which anyone has had a balance.
#[rustfmt::skip]
pub fn list_currencies() -> TypedCall<Vec<String>> {
    TypedCall::new(Request::new("ListCurrencies"))
}
