//! A typed call for each method. docs/methods.md describes them in full.

use ranknode_protocol::Request;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::*;
use serde::de::DeserializeOwned;

use crate::{Client, Error};

/// The parameters before a semicolon are names, which may be given as text or as integers.
macro_rules! calls {
    ($($(#[$doc:meta])* $function:ident = $method:literal ($($name:ident),* $(; $($param:ident: $type:ty),+)?) -> $returns:ty;)+) => {
        impl Client {
            $(
                $(#[$doc])*
                pub async fn $function(&self $(, $name: impl Into<Name>)* $($(, $param: $type)+)?) -> Result<$returns, Error> {
                    self.typed(Request::new($method)$(.param($name.into()))*$($(.param($param))+)?).await
                }
            )+
        }
    };
}

impl Client {
    async fn typed<T: DeserializeOwned>(&self, request: Request) -> Result<T, Error> {
        self.call(request).await?.parse().map_err(|error| Error::BadReply(error.to_string()))
    }
}

calls! {
    /// Adds experience. Returns `false` if there is no such player.
    add_player_exp = "AddPlayerExp" (; player_id: i64, exp: i64) -> bool;
    /// Lists ranked players from index `start`.
    get_player_by_lv_rank = "GetPlayerByLvRank" (; start: i64, count: i64) -> Vec<Player>;
    /// Creates a player, or updates what is given.
    set_player = "SetPlayer" (; player_id: i64, player_name: &str, options: PlayerOptions) -> Player;
    /// Looks up a player.
    get_player = "GetPlayer" (; player_id: i64) -> Option<Player>;
    /// Deletes a player. Returns `false` if there was none.
    delete_player = "DeletePlayer" (; player_id: i64) -> bool;

    /// Puts `amount` cents in an envelope of `count` shares.
    create_envelope = "CreateEnvelope" (envelope_id; amount: i64, count: i64, options: EnvelopeOptions) -> Envelope;
    /// Takes a share and returns its cents: -1 if the user has one already, and -2 if none is left.
    grab = "Grab" (user_id, envelope_id) -> i64;
    /// Looks up an envelope.
    get_envelope = "GetEnvelope" (envelope_id) -> Option<Envelope>;
    /// Closes an envelope, and refunds what is left.
    close_envelope = "CloseEnvelope" (envelope_id) -> Envelope;
    /// Looks up a user's share.
    get_grab = "GetGrab" (user_id, envelope_id) -> Option<Grab>;
    /// Lists an envelope's grabs in the order made.
    list_grabs = "ListGrabs" (envelope_id; start: i64, count: i64) -> Grabs;

    /// Puts a good on sale, or changes its total or its rules.
    set_stock = "SetStock" (good_id; total: i64, options: StockOptions) -> Stock;
    /// Looks up a good's stock.
    get_stock = "GetStock" (good_id) -> Option<Stock>;
    /// Sells `quantity` units and returns that number, or 0 if they cannot be had.
    reserve = "Reserve" (good_id; quantity: i64, options: ReserveOptions) -> i64;
    /// Sets units aside while a buyer pays.
    hold = "Hold" (good_id, hold_id; quantity: i64, options: HoldOptions) -> Hold;
    /// Sells a hold's units if it is held.
    confirm_hold = "ConfirmHold" (good_id, hold_id) -> Hold;
    /// Frees a hold's units if it is held.
    cancel_hold = "CancelHold" (good_id, hold_id) -> Hold;
    /// Puts a hold's units back on sale if it is confirmed.
    refund_hold = "RefundHold" (good_id, hold_id) -> Hold;
    /// Looks up a hold.
    get_hold = "GetHold" (good_id, hold_id) -> Option<Hold>;
    /// Reads the ledger in commit order, from `None` or an earlier `next`.
    read_events = "ReadEvents" (; cursor: Option<&str>, count: i64) -> Events;

    /// Makes a leaderboard.
    create_board = "CreateBoard" (board; options: BoardOptions) -> Board;
    /// Lists the boards.
    list_boards = "ListBoards" () -> Vec<Board>;
    /// Deletes a board. Returns `false` if there was none.
    delete_board = "DeleteBoard" (board) -> bool;
    /// Submits a score, and returns the member's entry.
    submit_score = "SubmitScore" (board, member; score: i64, options: ScoreOptions) -> Entry;
    /// Reads entries from index `start`, where 0 is the leader.
    get_range = "GetRange" (board; start: i64, count: i64, options: PeriodOptions) -> Page;
    /// Reads `count` entries around a member.
    get_around = "GetAround" (board, member; count: i64, options: PeriodOptions) -> Page;
    /// Reads the entries of these members, in rank order.
    get_ranks = "GetRanks" (board; members: &[Name], options: PeriodOptions) -> Page;
    /// Removes a member's score. Returns `false` if there was none.
    remove_score = "RemoveScore" (board, member; options: PeriodOptions) -> bool;
    /// Bans a member, or lifts the ban. Returns `false` if that was so already.
    ban_member = "BanMember" (board, member; banned: bool) -> bool;
    /// Lists a board's periods, newest first.
    list_periods = "ListPeriods" (board) -> Vec<Period>;
    /// Makes a period that has ended final.
    finalize_period = "FinalizePeriod" (board; period: &str) -> Period;

    /// Returns `"pong"`.
    ping = "Ping" () -> String;
    /// Describes every method.
    list_methods = "ListMethods" () -> Vec<MethodInfo>;
    /// Reports how one of the nodes is doing.
    status = "Status" () -> Status;
}
