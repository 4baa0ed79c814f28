//! A function of the client for each method. Generated from the method table by scripts/generate. Do not edit.

use ranknode_protocol::calls;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::*;

use crate::{Client, Error};

#[rustfmt::skip]
impl Client {
    /// Lists the store's last 100,000 admin writes, newest first, with who made each and how it
    /// ended.
    ///
    /// They include `RefundHold`, and a `SetPlayer` that sets a level or exp under a token that
    /// has a name.
    ///
    /// A page can be short, or even empty, so go on until `next` is `null`.
    pub async fn list_admin_calls(&self, options: ListAdminCallsOptions) -> Result<AdminCallPage, Error> {
        self.run(calls::list_admin_calls(options)).await
    }

    /// Submits a score, which the board's operator applies. Returns the member's entry.
    ///
    /// Ties go to the first to reach the score, and a call that changes no score changes no rank.
    /// An `at` up to 5 minutes ahead counts as now.
    ///
    /// Errorcodes: 3 if `at` is over 5 minutes ahead. 4 if there is no such board. 5 if the
    /// member is banned or has used up `max_submissions`, the time is outside the board's, the
    /// period is final or no longer kept, or the board is `lv`. 6 if a sum would pass 2^53 - 1.
    pub async fn submit_score(&self, board: impl Into<Name>, member: impl Into<Name>, score: i64, options: ScoreOptions) -> Result<Entry, Error> {
        self.run(calls::submit_score(board, member, score, options)).await
    }

    /// Returns `count` entries with the member in the middle, or as near it as the board's ends
    /// allow.
    ///
    /// In a league they are of the member's group. There are no entries if the member has no
    /// rank.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    pub async fn get_around(&self, board: impl Into<Name>, member: impl Into<Name>, count: i64, options: PeriodOptions) -> Result<Page, Error> {
        self.run(calls::get_around(board, member, count, options)).await
    }

    /// Returns the entries of these members in rank order, leaving out those with no rank.
    ///
    /// In a league they are sorted by group, and then by rank.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    pub async fn get_ranks(&self, board: impl Into<Name>, members: &[Name], options: PeriodOptions) -> Result<Page, Error> {
        self.run(calls::get_ranks(board, members, options)).await
    }

    /// Removes a member's score from one period. Returns `false` if there was none.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    /// 5 if the period is final, or the board is `lv`.
    pub async fn remove_score(&self, board: impl Into<Name>, member: impl Into<Name>, options: PeriodOptions) -> Result<bool, Error> {
        self.run(calls::remove_score(board, member, options)).await
    }

    /// Bans a member from a board, or lifts the ban. Returns `false` if that was so already.
    ///
    /// A ban hides the member from every period that is not final, and refuses their scores.
    /// Lifting it gives back their places. On `lv` it also hides the player from
    /// `GetPlayerByLvRank`.
    ///
    /// Errorcodes: 4 if there is no such board.
    pub async fn ban_member(&self, board: impl Into<Name>, member: impl Into<Name>, banned: bool) -> Result<bool, Error> {
        self.run(calls::ban_member(board, member, banned)).await
    }

    /// Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the
    /// other kind of ban.
    ///
    /// Errorcodes: 4 if there is no such board.
    pub async fn is_member_banned(&self, board: impl Into<Name>, member: impl Into<Name>) -> Result<bool, Error> {
        self.run(calls::is_member_banned(board, member)).await
    }

    /// Lists the members whom `BanMember` has banned from a board, in no order.
    ///
    /// A page can have fewer or more than `count`, so go on until `next` is `null`. If bans
    /// change meanwhile, a member may be listed twice.
    ///
    /// Errorcodes: 4 if there is no such board.
    pub async fn list_banned_members(&self, board: impl Into<Name>, options: ListBansOptions) -> Result<BanPage, Error> {
        self.run(calls::list_banned_members(board, options)).await
    }

    /// Corrects a member's score, whatever the board's operator. Returns the member's entry.
    ///
    /// The member keeps their arrival, by which ties rank, and uses no submission. A member who
    /// has no score gets this one.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    /// 5 if the member is banned, the period is final, or the board is `lv`.
    pub async fn set_score(&self, board: impl Into<Name>, member: impl Into<Name>, score: i64, options: SetScoreOptions) -> Result<Entry, Error> {
        self.run(calls::set_score(board, member, score, options)).await
    }

    /// Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the
    /// members are new.
    ///
    /// Each replaces the member's score, whatever the board's operator, and uses no submission.
    /// Each is a new arrival, so equal scores rank in the order of the rows. A banned member's
    /// score stays hidden.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    /// 5 if the period is final, a `group` is full or is not the member's own, or the board is
    /// `lv`.
    pub async fn load_scores(&self, board: impl Into<Name>, rows: &[LoadedScore], options: PeriodOptions) -> Result<i64, Error> {
        self.run(calls::load_scores(board, rows, options)).await
    }

    /// Returns a member's entry in the current period of each board on which they rank, by board.
    ///
    /// A board that does not exist is passed over. It reads 200 boards of one partition at a
    /// time, so over more than that it is not one snapshot.
    pub async fn get_standings(&self, member: impl Into<Name>, options: StandingsOptions) -> Result<Vec<Standing>, Error> {
        self.run(calls::get_standings(member, options)).await
    }

    /// Claims a member's prize for a final period. Returns the claim, or `null` if no prize is
    /// due.
    ///
    /// Only the first claim has `first`, and makes a `reward_claimed` event. A board with periods
    /// needs `period`. Claims leave with their period or board. A board with a currency has
    /// credited its prizes already, so no claim there is `first`.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    /// 5 if the period is not final, its list of winners is lost, the member is the pseudonym of
    /// an erased user, or the board is `lv`.
    pub async fn claim_reward(&self, board: impl Into<Name>, member: impl Into<Name>, options: PeriodOptions) -> Result<Option<Claim>, Error> {
        self.run(calls::claim_reward(board, member, options)).await
    }

    /// Lists the winners of a final period by rank, each with their prize and the time of any
    /// claim.
    ///
    /// In a league they are listed group by group. A board with periods needs `period`.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    /// 5 if the period is not final, its list of winners is lost, or the board is `lv`.
    pub async fn list_rewards(&self, board: impl Into<Name>, options: ListRewardsOptions) -> Result<RewardPage, Error> {
        self.run(calls::list_rewards(board, options)).await
    }

    /// Makes a leaderboard, and returns it.
    ///
    /// The same call again changes nothing.
    ///
    /// Errorcodes: 5 if a board with this name has other options, the name is `lv`, or on a
    /// Cluster the board is in another partition than its currency. 6 if the partition has 10,000
    /// boards.
    pub async fn create_board(&self, board: impl Into<Name>, options: BoardOptions) -> Result<Board, Error> {
        self.run(calls::create_board(board, options)).await
    }

    /// Lists up to `count` periods that a board with these options would have, from its current
    /// one.
    ///
    /// It stores nothing, and refuses options that do not go together as `CreateBoard` does.
    pub async fn preview_periods(&self, count: i64, options: BoardOptions) -> Result<Vec<Period>, Error> {
        self.run(calls::preview_periods(count, options)).await
    }

    /// Returns a board, or `null`.
    pub async fn get_board(&self, board: impl Into<Name>) -> Result<Option<Board>, Error> {
        self.run(calls::get_board(board)).await
    }

    /// Changes some rules of a board, and returns it.
    ///
    /// A final period keeps the rewards and the threshold that it had.
    ///
    /// Errorcodes: 4 if there is no such board. 5 for a new `ends_at` if the board is final, if a
    /// later period has scores, or if it would drop stored periods and the call does not give
    /// `keep`. 5 also for `teams` on a board with a currency, and if the board is `lv`.
    pub async fn update_board(&self, board: impl Into<Name>, options: BoardChanges) -> Result<Board, Error> {
        self.run(calls::update_board(board, options)).await
    }

    /// Lists the boards by name, the built-in `lv` among them.
    ///
    /// On a Cluster it reads each partition apart, so it is not one snapshot.
    pub async fn list_boards(&self) -> Result<Vec<Board>, Error> {
        self.run(calls::list_boards()).await
    }

    /// Deletes a board with all its periods, bans and claims. Returns `false` if there was none.
    ///
    /// Errorcodes: 5 if the board is `lv`.
    pub async fn delete_board(&self, board: impl Into<Name>) -> Result<bool, Error> {
        self.run(calls::delete_board(board)).await
    }

    /// Lists a board's current period, and the kept ones that have had a score or are final,
    /// newest first.
    ///
    /// Errorcodes: 4 if there is no such board.
    pub async fn list_periods(&self, board: impl Into<Name>) -> Result<Vec<Period>, Error> {
        self.run(calls::list_periods(board)).await
    }

    /// Makes a period that has ended final, and returns it.
    ///
    /// No late score, removal or ban changes a final period, so its rewards can be claimed. Each
    /// winner gets a `reward_due` event before the reply, and on a board with a currency is
    /// credited then.
    ///
    /// Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
    /// 5 if the period has not ended. 6 if the board's prizes would pass 2^53 - 1 in all. 9 if
    /// there are too many winners for one call, so call again.
    pub async fn finalize_period(&self, board: impl Into<Name>, period: &str) -> Result<Period, Error> {
        self.run(calls::finalize_period(board, period)).await
    }

    /// Ends a board now if it has not ended, and makes all of it final. Returns the board.
    ///
    /// Its last period stays the current one. Its winners are recorded as `FinalizePeriod` does.
    ///
    /// Errorcodes: 4 if there is no such board. 5 if the board is `lv`. 6 and 9 as for
    /// `FinalizePeriod`.
    pub async fn finalize_board(&self, board: impl Into<Name>) -> Result<Board, Error> {
        self.run(calls::finalize_board(board)).await
    }

    /// Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the
    /// envelope.
    ///
    /// The same call again changes nothing. A finished envelope is forgotten after the retention
    /// time, 7 days by default, and from then on its id makes a new one.
    ///
    /// Errorcodes: 3 if the amount cannot make such shares. 5 if an envelope with this id was
    /// made with other parameters, or by another program. 6 for over 100,000 shares.
    pub async fn create_envelope(&self, envelope_id: impl Into<Name>, amount: i64, count: i64, options: EnvelopeOptions) -> Result<Envelope, Error> {
        self.run(calls::create_envelope(envelope_id, amount, count, options)).await
    }

    /// Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance.
    /// Returns the envelope.
    ///
    /// Each grab credits its grabber, and the refund credits the sender. The same call again pays
    /// nothing.
    ///
    /// Errorcodes: 5 if the balance is too small, or on a Cluster the envelope is in another
    /// partition than its currency. Also those of `CreateEnvelope`.
    pub async fn send_envelope(&self, envelope_id: impl Into<Name>, sender_id: impl Into<Name>, currency: impl Into<Name>, amount: i64, count: i64, options: SendEnvelopeOptions) -> Result<Envelope, Error> {
        self.run(calls::send_envelope(envelope_id, sender_id, currency, amount, count, options)).await
    }

    /// Takes one share of an envelope for a user, and returns it in cents.
    ///
    /// Returns -1 if this user has one already, and -2 if none is left: the envelope is emptied,
    /// closed, expired or unknown. A share of an envelope with a currency is credited to the
    /// user.
    ///
    /// Errorcodes: 5 if the envelope's currency is in another partition. 6 if the user's balance
    /// would pass 2^53 - 1.
    pub async fn grab(&self, user_id: impl Into<Name>, envelope_id: impl Into<Name>) -> Result<i64, Error> {
        self.run(calls::grab(user_id, envelope_id)).await
    }

    /// Returns an envelope, or `null`.
    pub async fn get_envelope(&self, envelope_id: impl Into<Name>) -> Result<Option<Envelope>, Error> {
        self.run(calls::get_envelope(envelope_id)).await
    }

    /// Closes an open envelope and refunds what is left, once. Returns the envelope as it then
    /// is.
    ///
    /// Errorcodes: 4 if there is no such envelope. 5 if its currency is in another partition. 6
    /// if the sender's balance is above 2^62.
    pub async fn close_envelope(&self, envelope_id: impl Into<Name>) -> Result<Envelope, Error> {
        self.run(calls::close_envelope(envelope_id)).await
    }

    /// Returns a user's share of an envelope, or `null`.
    pub async fn get_grab(&self, user_id: impl Into<Name>, envelope_id: impl Into<Name>) -> Result<Option<Grab>, Error> {
        self.run(calls::get_grab(user_id, envelope_id)).await
    }

    /// Lists up to `count` grabs of an envelope from index `start`, in the order that they were
    /// made.
    ///
    /// Errorcodes: 4 if there is no such envelope.
    pub async fn list_grabs(&self, envelope_id: impl Into<Name>, start: i64, count: i64) -> Result<Grabs, Error> {
        self.run(calls::list_grabs(envelope_id, start, count)).await
    }

    /// Lists the envelopes that are in Redis, newest first, a page at a time.
    ///
    /// A page can be short if some have just ended, so go on until `next` is `null`.
    pub async fn list_envelopes(&self, options: ListEnvelopesOptions) -> Result<EnvelopePage, Error> {
        self.run(calls::list_envelopes(options)).await
    }

    /// Lists the ledger's events that match, newest first.
    ///
    /// With several filters a page can be short, or even empty, so go on until `next` is `null`.
    ///
    /// Errorcodes: 5 if the store has no ledger.
    pub async fn list_events(&self, options: ListEventsOptions) -> Result<EventPage, Error> {
        self.run(calls::list_events(options)).await
    }

    /// Returns `"pong"`, without asking Redis.
    pub async fn ping(&self) -> Result<String, Error> {
        self.run(calls::ping()).await
    }

    /// Describes every method: its docs, its role, and JSON Schemas of its parameters and its
    /// result.
    pub async fn list_methods(&self) -> Result<Vec<MethodInfo>, Error> {
        self.run(calls::list_methods()).await
    }

    /// Returns this caller's role, and the methods that it may call.
    pub async fn get_access(&self) -> Result<Access, Error> {
        self.run(calls::get_access()).await
    }

    /// Counts the calls that this node has answered since it started, by method, errorcode and
    /// latency.
    pub async fn get_call_stats(&self) -> Result<CallStats, Error> {
        self.run(calls::get_call_stats()).await
    }

    /// Reports the node's version, its store, its queue depth and the ledger's backlog.
    ///
    /// It answers while Redis is away, too.
    pub async fn status(&self) -> Result<Status, Error> {
        self.run(calls::status()).await
    }

    /// Adds experience to a player, who gains a level for every 100, or as the level curve says.
    ///
    /// Returns `false` if there is no such player. A fraction of `exp` is dropped. Negative `exp`
    /// can take a player's exp below 0, but never takes a level. A player joins the ranking at
    /// the first level-up.
    ///
    /// Errorcodes: 6 if the exp or the level would pass its limit.
    pub async fn add_player_exp(&self, player_id: i64, exp: i64) -> Result<bool, Error> {
        self.run(calls::add_player_exp(player_id, exp)).await
    }

    /// Adds experience as `AddPlayerExp` does, and returns what it did.
    ///
    /// Errorcodes: 4 if there is no such player. 6 if the exp or the level would pass its limit.
    pub async fn gain_exp(&self, player_id: i64, exp: i64) -> Result<Gain, Error> {
        self.run(calls::gain_exp(player_id, exp)).await
    }

    /// Sets the exp from each level to the next, starting at level 1. Returns the steps.
    ///
    /// Past the last step, exp grows and the level does not. `null` means 100 for every level.
    /// Levels already reached are kept, and the new curve applies to a player's stored exp when
    /// the player next gains some.
    pub async fn set_level_curve(&self, steps: Option<&[i64]>) -> Result<Option<Vec<i64>>, Error> {
        self.run(calls::set_level_curve(steps)).await
    }

    /// Returns the steps of the level curve, or `null` if every level takes 100.
    pub async fn get_level_curve(&self) -> Result<Option<Vec<i64>>, Error> {
        self.run(calls::get_level_curve()).await
    }

    /// Lists ranked players as one snapshot: the highest level first, then the first to reach it.
    ///
    /// The window is Redis's `start` to `start + count - 1`, where a negative index counts from
    /// the end. So `0, 0` is everyone.
    pub async fn get_player_by_lv_rank(&self, start: i64, count: i64) -> Result<Vec<Player>, Error> {
        self.run(calls::get_player_by_lv_rank(start, count)).await
    }

    /// Creates a player, at level 1 and online, or updates what is given. Returns the player.
    ///
    /// A new level moves the player in the ranking, behind those already at it. Level 1 is
    /// unranked.
    pub async fn set_player(&self, player_id: i64, player_name: &str, options: PlayerOptions) -> Result<Player, Error> {
        self.run(calls::set_player(player_id, player_name, options)).await
    }

    /// Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns
    /// how many are new.
    ///
    /// Each goes behind those who are at their level already, so equal levels rank in the order
    /// of the rows.
    pub async fn load_players(&self, rows: &[LoadedPlayer]) -> Result<i64, Error> {
        self.run(calls::load_players(rows)).await
    }

    /// Returns a player, or `null`.
    pub async fn get_player(&self, player_id: i64) -> Result<Option<Player>, Error> {
        self.run(calls::get_player(player_id)).await
    }

    /// Deletes a player, from the ranking too. Returns `false` if there was none.
    pub async fn delete_player(&self, player_id: i64) -> Result<bool, Error> {
        self.run(calls::delete_player(player_id)).await
    }

    /// Puts a good on sale, or changes its total or its rules. Returns the stock.
    ///
    /// Sales are kept. An option that is left out stays as it is, and `null` removes it.
    ///
    /// With a price, a sale, hold or cart pays from its buyer's balance when it is made.
    /// Cancelling, expiry and refunds give back the price that was paid.
    ///
    /// With a `limit_period`, the limit starts afresh at local midnight: daily, on Monday, or on
    /// the first.
    ///
    /// Errorcodes: 5 if the total is below what is sold and held, or on a Cluster the good is in
    /// another partition than its currency.
    pub async fn set_stock(&self, good_id: impl Into<Name>, total: i64, options: StockOptions) -> Result<Stock, Error> {
        self.run(calls::set_stock(good_id, total, options)).await
    }

    /// Deletes a good with its buyers' counts. Returns `false` if there was none.
    ///
    /// Its orders can no longer be refunded, and leave Redis after the retention time. A new good
    /// with the same id starts afresh, and knows nothing of them.
    ///
    /// Errorcodes: 5 while any of its units are held.
    pub async fn delete_stock(&self, good_id: impl Into<Name>) -> Result<bool, Error> {
        self.run(calls::delete_stock(good_id)).await
    }

    /// Adds units to a good's total, or takes some from it if they are negative. Returns the
    /// stock.
    ///
    /// Unlike `SetStock`, it is right when several callers restock at once.
    ///
    /// Errorcodes: 4 if there is no such good. 5 if the total would be below what is sold and
    /// held. 6 if it would pass 2^53 - 1.
    pub async fn add_stock(&self, good_id: impl Into<Name>, units: i64) -> Result<Stock, Error> {
        self.run(calls::add_stock(good_id, units)).await
    }

    /// Returns a good's stock, or `null`.
    ///
    /// An expired hold counts as held until it is freed. That lags when over 1,000 expire at
    /// once, and a sale that needs their units meanwhile gets errorcode 8. None is freed while
    /// writes of stock are refused.
    pub async fn get_stock(&self, good_id: impl Into<Name>) -> Result<Option<Stock>, Error> {
        self.run(calls::get_stock(good_id)).await
    }

    /// Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be
    /// had.
    ///
    /// It cannot be had if the good is short, unknown or not on sale now, or the user would pass
    /// its limit or cannot pay its price.
    ///
    /// With an `order_id`, the same call again sells nothing and returns `quantity`, or 0 once
    /// all of the order is refunded.
    ///
    /// Errorcodes: 3 if the good needs a `user_id`. 5 if the `order_id` was used with another
    /// quantity or user, or for a hold or a cart, or if the good's currency is in another
    /// partition.
    pub async fn reserve(&self, good_id: impl Into<Name>, quantity: i64, options: ReserveOptions) -> Result<i64, Error> {
        self.run(calls::reserve(good_id, quantity, options)).await
    }

    /// Sets aside every item or none, until they are confirmed or cancelled, or their time runs
    /// out. Returns the cart.
    ///
    /// It takes 1 to 100 items, each good once. Each becomes a hold with the cart's id, which
    /// `GetHold` and `RefundHold` work on. If any cannot be had the cart's state is `refused`,
    /// and nothing is stored. The same call again returns the cart's present state.
    ///
    /// On a Cluster, give the cart and its goods the same tag, as in `{shop}cart-1` and
    /// `{shop}sword`.
    ///
    /// Errorcodes: 3 if a good needs a `user_id`. 5 if the id was used with other items or
    /// another user, or for a hold or an order, or on a Cluster a good is in another partition
    /// than the cart.
    pub async fn hold_cart(&self, cart_id: impl Into<Name>, items: &[CartItem], options: HoldOptions) -> Result<Cart, Error> {
        self.run(calls::hold_cart(cart_id, items, options)).await
    }

    /// Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets
    /// `expired`.
    ///
    /// Errorcodes: 4 if there is no such cart.
    pub async fn confirm_cart(&self, cart_id: impl Into<Name>) -> Result<Cart, Error> {
        self.run(calls::confirm_cart(cart_id)).await
    }

    /// Frees all of a cart if it is held. Returns the cart as it then is.
    ///
    /// A cancel that overtakes its cart makes that cart `cancelled` when it arrives.
    ///
    /// Errorcodes: 5 if the currency that paid for it is in another partition. 6 if the buyer's
    /// balance is above 2^62.
    pub async fn cancel_cart(&self, cart_id: impl Into<Name>) -> Result<Cart, Error> {
        self.run(calls::cancel_cart(cart_id)).await
    }

    /// Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as
    /// it then is.
    ///
    /// Errorcodes: 4 if there is no such cart.
    pub async fn extend_cart(&self, cart_id: impl Into<Name>, ttl_seconds: i64) -> Result<Cart, Error> {
        self.run(calls::extend_cart(cart_id, ttl_seconds)).await
    }

    /// Returns a cart, or `null`.
    pub async fn get_cart(&self, cart_id: impl Into<Name>) -> Result<Option<Cart>, Error> {
        self.run(calls::get_cart(cart_id)).await
    }

    /// Sets units aside until they are confirmed or cancelled, or their time runs out. Returns
    /// the hold.
    ///
    /// If they cannot be had its state is `refused`, and nothing is stored. The same call again
    /// returns the hold's present state.
    ///
    /// Errorcodes: 3 if the good needs a `user_id`. 5 if the id was used with another quantity or
    /// user, or for an order or a cart, or if the good's currency is in another partition.
    pub async fn hold(&self, good_id: impl Into<Name>, hold_id: impl Into<Name>, quantity: i64, options: HoldOptions) -> Result<Hold, Error> {
        self.run(calls::hold(good_id, hold_id, quantity, options)).await
    }

    /// Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets
    /// `expired`.
    ///
    /// Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
    /// was deleted.
    pub async fn confirm_hold(&self, good_id: impl Into<Name>, hold_id: impl Into<Name>) -> Result<Hold, Error> {
        self.run(calls::confirm_hold(good_id, hold_id)).await
    }

    /// Frees a hold's units if it is held. Returns the hold as it then is.
    ///
    /// A cancel that overtakes its hold makes that hold `cancelled` when it arrives.
    ///
    /// Errorcodes: 5 if the hold is an item of a cart, or the currency that paid for it is in
    /// another partition. 6 if the buyer's balance is above 2^62.
    pub async fn cancel_hold(&self, good_id: impl Into<Name>, hold_id: impl Into<Name>) -> Result<Hold, Error> {
        self.run(calls::cancel_hold(good_id, hold_id)).await
    }

    /// Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as
    /// it then is.
    ///
    /// Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
    /// was deleted.
    pub async fn extend_hold(&self, good_id: impl Into<Name>, hold_id: impl Into<Name>, ttl_seconds: i64) -> Result<Hold, Error> {
        self.run(calls::extend_hold(good_id, hold_id, ttl_seconds)).await
    }

    /// Returns a hold, or `null`.
    pub async fn get_hold(&self, good_id: impl Into<Name>, hold_id: impl Into<Name>) -> Result<Option<Hold>, Error> {
        self.run(calls::get_hold(good_id, hold_id)).await
    }

    /// Lists up to `count` of a good's held holds from index `start`, the first to expire first.
    ///
    /// The items of carts are among them. An unknown good has none.
    pub async fn list_holds(&self, good_id: impl Into<Name>, start: i64, count: i64) -> Result<Holds, Error> {
        self.run(calls::list_holds(good_id, start, count)).await
    }

    /// Lists the goods by the bytes of their ids, a page at a time.
    ///
    /// A good that another program made in Redis is listed after `SetStock`, `AddStock` or
    /// `ranknode upgrade`.
    pub async fn list_stock(&self, options: ListStockOptions) -> Result<StockPage, Error> {
        self.run(calls::list_stock(options)).await
    }

    /// Bans a user from every board, future ones too, or lifts that ban. Returns `false` if it
    /// was so already.
    ///
    /// It acts as `BanMember` does, and on `lv` too if the id is an integer. Lifting it leaves a
    /// board's own ban. It leaves a board of teams alone.
    ///
    /// Errorcodes: 6 if a partition's boards keep over 200,000 periods. 9 on a Cluster if only
    /// some partitions have the change, so call again.
    pub async fn ban_user(&self, user_id: impl Into<Name>, banned: bool) -> Result<bool, Error> {
        self.run(calls::ban_user(user_id, banned)).await
    }

    /// Returns whether `BanUser` has banned a user from every board.
    pub async fn is_user_banned(&self, user_id: impl Into<Name>) -> Result<bool, Error> {
        self.run(calls::is_user_banned(user_id)).await
    }

    /// Lists the users whom `BanUser` has banned from every board, in pages as
    /// `ListBannedMembers` gives them.
    pub async fn list_banned_users(&self, options: ListBansOptions) -> Result<BanPage, Error> {
        self.run(calls::list_banned_users(options)).await
    }

    /// Erases a user, about a second's work at a time. Call it again, with a fresh request id,
    /// until `done`.
    ///
    /// It deletes the player and the open scores. Elsewhere, the ledger included, one random
    /// pseudonym takes the id's place and the metadata is dropped, so ranks and sums stand. It
    /// leaves a board of teams alone.
    ///
    /// Errorcodes: 5 while the user has a held hold, or has sent or grabbed an open envelope.
    pub async fn erase_user(&self, user_id: impl Into<Name>) -> Result<Erasure, Error> {
        self.run(calls::erase_user(user_id)).await
    }

    /// Adds to a user's balance of a currency, which needs no creating. Returns the new balance.
    ///
    /// The call is not in the admin log: its `credited` event has the name of the caller's token.
    /// Each call adds more, so retry it only with its request id.
    ///
    /// Errorcodes: 5 while the user is being erased. 6 if the balance would pass 2^53 - 1, or the
    /// partition has 10,000 currencies.
    pub async fn credit(&self, user_id: impl Into<Name>, currency: impl Into<Name>, amount: i64, options: BalanceOptions) -> Result<i64, Error> {
        self.run(calls::credit(user_id, currency, amount, options)).await
    }

    /// Takes from a user's balance of a currency. Returns the new balance.
    ///
    /// Each call takes more, so retry it only with its request id.
    ///
    /// Errorcodes: 5 if the balance is too small. The text gives the balance.
    pub async fn debit(&self, user_id: impl Into<Name>, currency: impl Into<Name>, amount: i64, options: BalanceOptions) -> Result<i64, Error> {
        self.run(calls::debit(user_id, currency, amount, options)).await
    }

    /// Returns a user's balance of each of these currencies, with 0 for none.
    ///
    /// On a Cluster it reads each partition apart, and within `Atomic` the currencies must be in
    /// one.
    pub async fn get_balances(&self, user_id: impl Into<Name>, currencies: &[Name]) -> Result<std::collections::BTreeMap<String, i64>, Error> {
        self.run(calls::get_balances(user_id, currencies)).await
    }

    /// Lists, by name, the currencies in which anyone has had a balance.
    pub async fn list_currencies(&self) -> Result<Vec<String>, Error> {
        self.run(calls::list_currencies()).await
    }
}
