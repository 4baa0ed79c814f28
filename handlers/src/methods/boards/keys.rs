//! The keys of named boards.

ranknode_store::key_families! {
    boards: "ranknode:boards", Set, ByMember;
    board: "ranknode:board:", Hash, ById;
    periods: "ranknode:periods:", Hash, ById;
    ranking: "ranknode:ranking:", Zset, ByIdIn(board_of_period);
    members: "ranknode:members:", Hash, ByIdIn(board_of_period);
    seats: "ranknode:seats:", Hash, ByIdIn(board_of_period);
    submissions: "ranknode:submissions:", Hash, ByIdIn(board_of_period);
    rewards: "ranknode:rewards:", String, ByIdIn(board_of_period);
    claims: "ranknode:claims:", Hash, ByIdIn(board_of_period);
    winners: "ranknode:winners:", Zset, ByIdIn(board_of_period);
    winner_lists: "ranknode:winner-lists:", Hash, ById;
    unlisted_periods: "ranknode:unlisted-periods", Zset, ByMemberIn(board_of_period);
    payouts: "ranknode:payouts:", Hash, ById;
    bans: "ranknode:bans:", Set, ById;
    user_bans: "ranknode:user-bans", Set, Everywhere;
    zone: "ranknode:zone:", Zset, Everywhere;
}

/// `calendar.lua` ends the keys of a period with `NUMBER:BOARD`.
fn board_of_period(rest: &[u8]) -> Option<&[u8]> {
    rest.splitn(2, |&byte| byte == b':').nth(1)
}
