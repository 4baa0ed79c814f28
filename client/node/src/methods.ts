// Generated from the method table by scripts/generate. Do not edit.

import type { CallOptions } from "./request.js";
import type * as types from "./types.js";

export const READ_ONLY_METHODS: ReadonlySet<string> = new Set([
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
]);

/** A typed function for each method. */
export abstract class Methods {
  protected abstract callAs<T>(method: string, params: unknown[], options: [options?: CallOptions]): Promise<T>;

  /**
   * Lists the store's last 100,000 admin writes, newest first, with who made each and how it
   * ended.
   *
   * They include `RefundHold`, and a `SetPlayer` that sets a level or exp under a token that
   * has a name.
   *
   * A page can be short, or even empty, so go on until `next` is `null`.
   */
  listAdminCalls(
    ...options: [options?: types.ListAdminCallsOptions & CallOptions]
  ): Promise<types.AdminCallPage> {
    return this.callAs("ListAdminCalls", [], options);
  }

  /**
   * Submits a score, which the board's operator applies. Returns the member's entry.
   *
   * Ties go to the first to reach the score, and a call that changes no score changes no rank.
   * An `at` up to 5 minutes ahead counts as now.
   *
   * Errorcodes: 3 if `at` is over 5 minutes ahead. 4 if there is no such board. 5 if the
   * member is banned or has used up `max_submissions`, the time is outside the board's, the
   * period is final or no longer kept, or the board is `lv`. 6 if a sum would pass 2^53 - 1.
   */
  submitScore(
    board: types.Name,
    member: types.Name,
    score: number,
    ...options: [options?: types.ScoreOptions & CallOptions]
  ): Promise<types.Entry> {
    return this.callAs("SubmitScore", [board, member, score], options);
  }

  /**
   * Returns up to `count` entries from index `start`, where 0 is the leader. A league needs
   * `group`.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   */
  getRange(
    board: types.Name,
    start: number,
    count: number,
    ...options: [options?: types.RangeOptions & CallOptions]
  ): Promise<types.Page> {
    return this.callAs("GetRange", [board, start, count], options);
  }

  /**
   * Returns `count` entries with the member in the middle, or as near it as the board's ends
   * allow.
   *
   * In a league they are of the member's group. There are no entries if the member has no
   * rank.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   */
  getAround(
    board: types.Name,
    member: types.Name,
    count: number,
    ...options: [options?: types.PeriodOptions & CallOptions]
  ): Promise<types.Page> {
    return this.callAs("GetAround", [board, member, count], options);
  }

  /**
   * Returns the entries of these members in rank order, leaving out those with no rank.
   *
   * In a league they are sorted by group, and then by rank.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   */
  getRanks(
    board: types.Name,
    members: readonly types.Name[],
    ...options: [options?: types.PeriodOptions & CallOptions]
  ): Promise<types.Page> {
    return this.callAs("GetRanks", [board, members], options);
  }

  /**
   * Removes a member's score from one period. Returns `false` if there was none.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   * 5 if the period is final, or the board is `lv`.
   */
  removeScore(
    board: types.Name,
    member: types.Name,
    ...options: [options?: types.PeriodOptions & CallOptions]
  ): Promise<boolean> {
    return this.callAs("RemoveScore", [board, member], options);
  }

  /**
   * Bans a member from a board, or lifts the ban. Returns `false` if that was so already.
   *
   * A ban hides the member from every period that is not final, and refuses their scores.
   * Lifting it gives back their places. On `lv` it also hides the player from
   * `GetPlayerByLvRank`.
   *
   * Errorcodes: 4 if there is no such board.
   */
  banMember(
    board: types.Name,
    member: types.Name,
    banned: boolean,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("BanMember", [board, member, banned], options);
  }

  /**
   * Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the
   * other kind of ban.
   *
   * Errorcodes: 4 if there is no such board.
   */
  isMemberBanned(
    board: types.Name,
    member: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("IsMemberBanned", [board, member], options);
  }

  /**
   * Lists the members whom `BanMember` has banned from a board, in no order.
   *
   * A page can have fewer or more than `count`, so go on until `next` is `null`. If bans
   * change meanwhile, a member may be listed twice.
   *
   * Errorcodes: 4 if there is no such board.
   */
  listBannedMembers(
    board: types.Name,
    ...options: [options?: types.ListBansOptions & CallOptions]
  ): Promise<types.BanPage> {
    return this.callAs("ListBannedMembers", [board], options);
  }

  /**
   * Corrects a member's score, whatever the board's operator. Returns the member's entry.
   *
   * The member keeps their arrival, by which ties rank, and uses no submission. A member who
   * has no score gets this one.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   * 5 if the member is banned, the period is final, or the board is `lv`.
   */
  setScore(
    board: types.Name,
    member: types.Name,
    score: number,
    ...options: [options?: types.SetScoreOptions & CallOptions]
  ): Promise<types.Entry> {
    return this.callAs("SetScore", [board, member, score], options);
  }

  /**
   * Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the
   * members are new.
   *
   * Each replaces the member's score, whatever the board's operator, and uses no submission.
   * Each is a new arrival, so equal scores rank in the order of the rows. A banned member's
   * score stays hidden.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   * 5 if the period is final, a `group` is full or is not the member's own, or the board is
   * `lv`.
   */
  loadScores(
    board: types.Name,
    rows: readonly types.LoadedScore[],
    ...options: [options?: types.PeriodOptions & CallOptions]
  ): Promise<number> {
    return this.callAs("LoadScores", [board, rows], options);
  }

  /**
   * Returns a member's entry in the current period of each board on which they rank, by board.
   *
   * A board that does not exist is passed over. It reads 200 boards of one partition at a
   * time, so over more than that it is not one snapshot.
   */
  getStandings(
    member: types.Name,
    ...options: [options?: types.StandingsOptions & CallOptions]
  ): Promise<types.Standing[]> {
    return this.callAs("GetStandings", [member], options);
  }

  /**
   * Claims a member's prize for a final period. Returns the claim, or `null` if no prize is
   * due.
   *
   * Only the first claim has `first`, and makes a `reward_claimed` event. A board with periods
   * needs `period`. Claims leave with their period or board. A board with a currency has
   * credited its prizes already, so no claim there is `first`.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   * 5 if the period is not final, its list of winners is lost, the member is the pseudonym of
   * an erased user, or the board is `lv`.
   */
  claimReward(
    board: types.Name,
    member: types.Name,
    ...options: [options?: types.PeriodOptions & CallOptions]
  ): Promise<types.Claim | null> {
    return this.callAs("ClaimReward", [board, member], options);
  }

  /**
   * Lists the winners of a final period by rank, each with their prize and the time of any
   * claim.
   *
   * In a league they are listed group by group. A board with periods needs `period`.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   * 5 if the period is not final, its list of winners is lost, or the board is `lv`.
   */
  listRewards(
    board: types.Name,
    ...options: [options?: types.ListRewardsOptions & CallOptions]
  ): Promise<types.RewardPage> {
    return this.callAs("ListRewards", [board], options);
  }

  /**
   * Makes a leaderboard, and returns it.
   *
   * The same call again changes nothing.
   *
   * Errorcodes: 5 if a board with this name has other options, the name is `lv`, or on a
   * Cluster the board is in another partition than its currency. 6 if the partition has 10,000
   * boards.
   */
  createBoard(
    board: types.Name,
    ...options: [options?: types.BoardOptions & CallOptions]
  ): Promise<types.Board> {
    return this.callAs("CreateBoard", [board], options);
  }

  /**
   * Lists up to `count` periods that a board with these options would have, from its current
   * one.
   *
   * It stores nothing, and refuses options that do not go together as `CreateBoard` does.
   */
  previewPeriods(
    count: number,
    ...options: [options?: types.BoardOptions & CallOptions]
  ): Promise<types.Period[]> {
    return this.callAs("PreviewPeriods", [count], options);
  }

  /** Returns a board, or `null`. */
  getBoard(
    board: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Board | null> {
    return this.callAs("GetBoard", [board], options);
  }

  /**
   * Changes some rules of a board, and returns it.
   *
   * A final period keeps the rewards and the threshold that it had.
   *
   * Errorcodes: 4 if there is no such board. 5 for a new `ends_at` if the board is final, if a
   * later period has scores, or if it would drop stored periods and the call does not give
   * `keep`. 5 also for `teams` on a board with a currency, and if the board is `lv`.
   */
  updateBoard(
    board: types.Name,
    ...options: [options?: types.BoardChanges & CallOptions]
  ): Promise<types.Board> {
    return this.callAs("UpdateBoard", [board], options);
  }

  /**
   * Lists the boards by name, the built-in `lv` among them.
   *
   * On a Cluster it reads each partition apart, so it is not one snapshot.
   */
  listBoards(
    ...options: [options?: CallOptions]
  ): Promise<types.Board[]> {
    return this.callAs("ListBoards", [], options);
  }

  /**
   * Deletes a board with all its periods, bans and claims. Returns `false` if there was none.
   *
   * Errorcodes: 5 if the board is `lv`.
   */
  deleteBoard(
    board: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("DeleteBoard", [board], options);
  }

  /**
   * Lists a board's current period, and the kept ones that have had a score or are final,
   * newest first.
   *
   * Errorcodes: 4 if there is no such board.
   */
  listPeriods(
    board: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Period[]> {
    return this.callAs("ListPeriods", [board], options);
  }

  /**
   * Makes a period that has ended final, and returns it.
   *
   * No late score, removal or ban changes a final period, so its rewards can be claimed. Each
   * winner gets a `reward_due` event before the reply, and on a board with a currency is
   * credited then.
   *
   * Errorcodes: 4 if there is no such board, or the period has not begun or is no longer kept.
   * 5 if the period has not ended. 6 if the board's prizes would pass 2^53 - 1 in all. 9 if
   * there are too many winners for one call, so call again.
   */
  finalizePeriod(
    board: types.Name,
    period: string,
    ...options: [options?: CallOptions]
  ): Promise<types.Period> {
    return this.callAs("FinalizePeriod", [board, period], options);
  }

  /**
   * Ends a board now if it has not ended, and makes all of it final. Returns the board.
   *
   * Its last period stays the current one. Its winners are recorded as `FinalizePeriod` does.
   *
   * Errorcodes: 4 if there is no such board. 5 if the board is `lv`. 6 and 9 as for
   * `FinalizePeriod`.
   */
  finalizeBoard(
    board: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Board> {
    return this.callAs("FinalizeBoard", [board], options);
  }

  /**
   * Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the
   * envelope.
   *
   * The same call again changes nothing. A finished envelope is forgotten after the retention
   * time, 7 days by default, and from then on its id makes a new one.
   *
   * Errorcodes: 3 if the amount cannot make such shares. 5 if an envelope with this id was
   * made with other parameters, or by another program. 6 for over 100,000 shares.
   */
  createEnvelope(
    envelopeId: types.Name,
    amount: number,
    count: number,
    ...options: [options?: types.EnvelopeOptions & CallOptions]
  ): Promise<types.Envelope> {
    return this.callAs("CreateEnvelope", [envelopeId, amount, count], options);
  }

  /**
   * Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance.
   * Returns the envelope.
   *
   * Each grab credits its grabber, and the refund credits the sender. The same call again pays
   * nothing.
   *
   * Errorcodes: 5 if the balance is too small, or on a Cluster the envelope is in another
   * partition than its currency. Also those of `CreateEnvelope`.
   */
  sendEnvelope(
    envelopeId: types.Name,
    senderId: types.Name,
    currency: types.Name,
    amount: number,
    count: number,
    ...options: [options?: types.SendEnvelopeOptions & CallOptions]
  ): Promise<types.Envelope> {
    return this.callAs("SendEnvelope", [envelopeId, senderId, currency, amount, count], options);
  }

  /**
   * Takes one share of an envelope for a user, and returns it in cents.
   *
   * Returns -1 if this user has one already, and -2 if none is left: the envelope is emptied,
   * closed, expired or unknown. A share of an envelope with a currency is credited to the
   * user.
   *
   * Errorcodes: 5 if the envelope's currency is in another partition. 6 if the user's balance
   * would pass 2^53 - 1.
   */
  grab(
    userId: types.Name,
    envelopeId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<number> {
    return this.callAs("Grab", [userId, envelopeId], options);
  }

  /** Returns an envelope, or `null`. */
  getEnvelope(
    envelopeId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Envelope | null> {
    return this.callAs("GetEnvelope", [envelopeId], options);
  }

  /**
   * Closes an open envelope and refunds what is left, once. Returns the envelope as it then
   * is.
   *
   * Errorcodes: 4 if there is no such envelope. 5 if its currency is in another partition. 6
   * if the sender's balance is above 2^62.
   */
  closeEnvelope(
    envelopeId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Envelope> {
    return this.callAs("CloseEnvelope", [envelopeId], options);
  }

  /** Returns a user's share of an envelope, or `null`. */
  getGrab(
    userId: types.Name,
    envelopeId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Grab | null> {
    return this.callAs("GetGrab", [userId, envelopeId], options);
  }

  /**
   * Lists up to `count` grabs of an envelope from index `start`, in the order that they were
   * made.
   *
   * Errorcodes: 4 if there is no such envelope.
   */
  listGrabs(
    envelopeId: types.Name,
    start: number,
    count: number,
    ...options: [options?: CallOptions]
  ): Promise<types.Grabs> {
    return this.callAs("ListGrabs", [envelopeId, start, count], options);
  }

  /**
   * Lists the envelopes that are in Redis, newest first, a page at a time.
   *
   * A page can be short if some have just ended, so go on until `next` is `null`.
   */
  listEnvelopes(
    ...options: [options?: types.ListEnvelopesOptions & CallOptions]
  ): Promise<types.EnvelopePage> {
    return this.callAs("ListEnvelopes", [], options);
  }

  /**
   * Reads up to `count` events of the ledger in commit order, from cursor `null` or an earlier
   * `next`.
   *
   * No event is ever skipped. At the end there are no events, and `next` stays good for later
   * ones. A page has at most 10,000 events, whatever `count` is. While it waits, so do the
   * replies to later calls on its connection.
   *
   * Errorcodes: 5 if the store has no ledger, or the cursor is from another ledger.
   */
  readEvents(
    cursor: types.Name | null,
    count: number,
    ...options: [options?: types.ReadEventsOptions & CallOptions]
  ): Promise<types.Events> {
    return this.callAs("ReadEvents", [cursor, count], options);
  }

  /**
   * Lists the ledger's events that match, newest first.
   *
   * With several filters a page can be short, or even empty, so go on until `next` is `null`.
   *
   * Errorcodes: 5 if the store has no ledger.
   */
  listEvents(
    ...options: [options?: types.ListEventsOptions & CallOptions]
  ): Promise<types.EventPage> {
    return this.callAs("ListEvents", [], options);
  }

  /** Returns `"pong"`, without asking Redis. */
  ping(
    ...options: [options?: CallOptions]
  ): Promise<string> {
    return this.callAs("Ping", [], options);
  }

  /**
   * Describes every method: its docs, its role, and JSON Schemas of its parameters and its
   * result.
   */
  listMethods(
    ...options: [options?: CallOptions]
  ): Promise<types.MethodInfo[]> {
    return this.callAs("ListMethods", [], options);
  }

  /** Returns this caller's role, and the methods that it may call. */
  getAccess(
    ...options: [options?: CallOptions]
  ): Promise<types.Access> {
    return this.callAs("GetAccess", [], options);
  }

  /**
   * Counts the calls that this node has answered since it started, by method, errorcode and
   * latency.
   */
  getCallStats(
    ...options: [options?: CallOptions]
  ): Promise<types.CallStats> {
    return this.callAs("GetCallStats", [], options);
  }

  /**
   * Reports the node's version, its store, its queue depth and the ledger's backlog.
   *
   * It answers while Redis is away, too.
   */
  status(
    ...options: [options?: CallOptions]
  ): Promise<types.Status> {
    return this.callAs("Status", [], options);
  }

  /**
   * Adds experience to a player, who gains a level for every 100, or as the level curve says.
   *
   * Returns `false` if there is no such player. A fraction of `exp` is dropped. Negative `exp`
   * can take a player's exp below 0, but never takes a level. A player joins the ranking at
   * the first level-up.
   *
   * Errorcodes: 6 if the exp or the level would pass its limit.
   */
  addPlayerExp(
    playerId: types.PlayerId,
    exp: number,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("AddPlayerExp", [playerId, exp], options);
  }

  /**
   * Adds experience as `AddPlayerExp` does, and returns what it did.
   *
   * Errorcodes: 4 if there is no such player. 6 if the exp or the level would pass its limit.
   */
  gainExp(
    playerId: types.PlayerId,
    exp: number,
    ...options: [options?: CallOptions]
  ): Promise<types.Gain> {
    return this.callAs("GainExp", [playerId, exp], options);
  }

  /**
   * Sets the exp from each level to the next, starting at level 1. Returns the steps.
   *
   * Past the last step, exp grows and the level does not. `null` means 100 for every level.
   * Levels already reached are kept, and the new curve applies to a player's stored exp when
   * the player next gains some.
   */
  setLevelCurve(
    steps: readonly number[] | null,
    ...options: [options?: CallOptions]
  ): Promise<number[] | null> {
    return this.callAs("SetLevelCurve", [steps], options);
  }

  /** Returns the steps of the level curve, or `null` if every level takes 100. */
  getLevelCurve(
    ...options: [options?: CallOptions]
  ): Promise<number[] | null> {
    return this.callAs("GetLevelCurve", [], options);
  }

  /**
   * Lists ranked players as one snapshot: the highest level first, then the first to reach it.
   *
   * The window is Redis's `start` to `start + count - 1`, where a negative index counts from
   * the end. So `0, 0` is everyone.
   */
  getPlayerByLvRank(
    start: number,
    count: number,
    ...options: [options?: CallOptions]
  ): Promise<types.Player[]> {
    return this.callAs("GetPlayerByLvRank", [start, count], options);
  }

  /**
   * Creates a player, at level 1 and online, or updates what is given. Returns the player.
   *
   * A new level moves the player in the ranking, behind those already at it. Level 1 is
   * unranked.
   */
  setPlayer(
    playerId: types.PlayerId,
    playerName: string,
    ...options: [options?: types.PlayerOptions & CallOptions]
  ): Promise<types.Player> {
    return this.callAs("SetPlayer", [playerId, playerName], options);
  }

  /**
   * Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns
   * how many are new.
   *
   * Each goes behind those who are at their level already, so equal levels rank in the order
   * of the rows.
   */
  loadPlayers(
    rows: readonly types.LoadedPlayer[],
    ...options: [options?: CallOptions]
  ): Promise<number> {
    return this.callAs("LoadPlayers", [rows], options);
  }

  /** Returns a player, or `null`. */
  getPlayer(
    playerId: types.PlayerId,
    ...options: [options?: CallOptions]
  ): Promise<types.Player | null> {
    return this.callAs("GetPlayer", [playerId], options);
  }

  /** Deletes a player, from the ranking too. Returns `false` if there was none. */
  deletePlayer(
    playerId: types.PlayerId,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("DeletePlayer", [playerId], options);
  }

  /**
   * Puts a good on sale, or changes its total or its rules. Returns the stock.
   *
   * Sales are kept. An option that is left out stays as it is, and `null` removes it.
   *
   * With a price, a sale, hold or cart pays from its buyer's balance when it is made.
   * Cancelling, expiry and refunds give back the price that was paid.
   *
   * With a `limit_period`, the limit starts afresh at local midnight: daily, on Monday, or on
   * the first.
   *
   * Errorcodes: 5 if the total is below what is sold and held, or on a Cluster the good is in
   * another partition than its currency.
   */
  setStock(
    goodId: types.Name,
    total: number,
    ...options: [options?: types.StockOptions & CallOptions]
  ): Promise<types.Stock> {
    return this.callAs("SetStock", [goodId, total], options);
  }

  /**
   * Deletes a good with its buyers' counts. Returns `false` if there was none.
   *
   * Its orders can no longer be refunded, and leave Redis after the retention time. A new good
   * with the same id starts afresh, and knows nothing of them.
   *
   * Errorcodes: 5 while any of its units are held.
   */
  deleteStock(
    goodId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("DeleteStock", [goodId], options);
  }

  /**
   * Adds units to a good's total, or takes some from it if they are negative. Returns the
   * stock.
   *
   * Unlike `SetStock`, it is right when several callers restock at once.
   *
   * Errorcodes: 4 if there is no such good. 5 if the total would be below what is sold and
   * held. 6 if it would pass 2^53 - 1.
   */
  addStock(
    goodId: types.Name,
    units: number,
    ...options: [options?: CallOptions]
  ): Promise<types.Stock> {
    return this.callAs("AddStock", [goodId, units], options);
  }

  /**
   * Returns a good's stock, or `null`.
   *
   * An expired hold counts as held until it is freed. That lags when over 1,000 expire at
   * once, and a sale that needs their units meanwhile gets errorcode 8. None is freed while
   * writes of stock are refused.
   */
  getStock(
    goodId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Stock | null> {
    return this.callAs("GetStock", [goodId], options);
  }

  /**
   * Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be
   * had.
   *
   * It cannot be had if the good is short, unknown or not on sale now, or the user would pass
   * its limit or cannot pay its price.
   *
   * With an `order_id`, the same call again sells nothing and returns `quantity`, or 0 once
   * all of the order is refunded.
   *
   * Errorcodes: 3 if the good needs a `user_id`. 5 if the `order_id` was used with another
   * quantity or user, or for a hold or a cart, or if the good's currency is in another
   * partition.
   */
  reserve(
    goodId: types.Name,
    quantity: number,
    ...options: [options?: types.ReserveOptions & CallOptions]
  ): Promise<number> {
    return this.callAs("Reserve", [goodId, quantity], options);
  }

  /**
   * Sets aside every item or none, until they are confirmed or cancelled, or their time runs
   * out. Returns the cart.
   *
   * It takes 1 to 100 items, each good once. Each becomes a hold with the cart's id, which
   * `GetHold` and `RefundHold` work on. If any cannot be had the cart's state is `refused`,
   * and nothing is stored. The same call again returns the cart's present state.
   *
   * On a Cluster, give the cart and its goods the same tag, as in `{shop}cart-1` and
   * `{shop}sword`.
   *
   * Errorcodes: 3 if a good needs a `user_id`. 5 if the id was used with other items or
   * another user, or for a hold or an order, or on a Cluster a good is in another partition
   * than the cart.
   */
  holdCart(
    cartId: types.Name,
    items: readonly types.CartItem[],
    ...options: [options?: types.HoldOptions & CallOptions]
  ): Promise<types.Cart> {
    return this.callAs("HoldCart", [cartId, items], options);
  }

  /**
   * Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets
   * `expired`.
   *
   * Errorcodes: 4 if there is no such cart.
   */
  confirmCart(
    cartId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Cart> {
    return this.callAs("ConfirmCart", [cartId], options);
  }

  /**
   * Frees all of a cart if it is held. Returns the cart as it then is.
   *
   * A cancel that overtakes its cart makes that cart `cancelled` when it arrives.
   *
   * Errorcodes: 5 if the currency that paid for it is in another partition. 6 if the buyer's
   * balance is above 2^62.
   */
  cancelCart(
    cartId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Cart> {
    return this.callAs("CancelCart", [cartId], options);
  }

  /**
   * Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as
   * it then is.
   *
   * Errorcodes: 4 if there is no such cart.
   */
  extendCart(
    cartId: types.Name,
    ttlSeconds: number,
    ...options: [options?: CallOptions]
  ): Promise<types.Cart> {
    return this.callAs("ExtendCart", [cartId, ttlSeconds], options);
  }

  /** Returns a cart, or `null`. */
  getCart(
    cartId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Cart | null> {
    return this.callAs("GetCart", [cartId], options);
  }

  /**
   * Sets units aside until they are confirmed or cancelled, or their time runs out. Returns
   * the hold.
   *
   * If they cannot be had its state is `refused`, and nothing is stored. The same call again
   * returns the hold's present state.
   *
   * Errorcodes: 3 if the good needs a `user_id`. 5 if the id was used with another quantity or
   * user, or for an order or a cart, or if the good's currency is in another partition.
   */
  hold(
    goodId: types.Name,
    holdId: types.Name,
    quantity: number,
    ...options: [options?: types.HoldOptions & CallOptions]
  ): Promise<types.Hold> {
    return this.callAs("Hold", [goodId, holdId, quantity], options);
  }

  /**
   * Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets
   * `expired`.
   *
   * Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
   * was deleted.
   */
  confirmHold(
    goodId: types.Name,
    holdId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Hold> {
    return this.callAs("ConfirmHold", [goodId, holdId], options);
  }

  /**
   * Frees a hold's units if it is held. Returns the hold as it then is.
   *
   * A cancel that overtakes its hold makes that hold `cancelled` when it arrives.
   *
   * Errorcodes: 5 if the hold is an item of a cart, or the currency that paid for it is in
   * another partition. 6 if the buyer's balance is above 2^62.
   */
  cancelHold(
    goodId: types.Name,
    holdId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Hold> {
    return this.callAs("CancelHold", [goodId, holdId], options);
  }

  /**
   * Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as
   * it then is.
   *
   * Errorcodes: 4 if there is no such hold. 5 if the hold is an item of a cart, or its good
   * was deleted.
   */
  extendHold(
    goodId: types.Name,
    holdId: types.Name,
    ttlSeconds: number,
    ...options: [options?: CallOptions]
  ): Promise<types.Hold> {
    return this.callAs("ExtendHold", [goodId, holdId, ttlSeconds], options);
  }

  /**
   * Refunds units of a confirmed hold, order or item of a cart. Returns the hold as it then
   * is.
   *
   * They go back on sale unless `restock` is `false`. Each call with a `quantity` refunds
   * more, so retry it only with its request id.
   *
   * A hold that is no longer held is forgotten after the retention time, 7 days by default.
   * From then on it cannot be refunded, and its id makes a new hold.
   *
   * Errorcodes: 4 if there is no such hold. 5 if `quantity` is above what is left,
   * `if_refunded` does not hold, or the good was deleted. 6 if the buyer's balance is above
   * 2^62.
   */
  refundHold(
    goodId: types.Name,
    holdId: types.Name,
    ...options: [options?: types.RefundOptions & CallOptions]
  ): Promise<types.Hold> {
    return this.callAs("RefundHold", [goodId, holdId], options);
  }

  /** Returns a hold, or `null`. */
  getHold(
    goodId: types.Name,
    holdId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Hold | null> {
    return this.callAs("GetHold", [goodId, holdId], options);
  }

  /**
   * Lists up to `count` of a good's held holds from index `start`, the first to expire first.
   *
   * The items of carts are among them. An unknown good has none.
   */
  listHolds(
    goodId: types.Name,
    start: number,
    count: number,
    ...options: [options?: CallOptions]
  ): Promise<types.Holds> {
    return this.callAs("ListHolds", [goodId, start, count], options);
  }

  /**
   * Lists the goods by the bytes of their ids, a page at a time.
   *
   * A good that another program made in Redis is listed after `SetStock`, `AddStock` or
   * `ranknode upgrade`.
   */
  listStock(
    ...options: [options?: types.ListStockOptions & CallOptions]
  ): Promise<types.StockPage> {
    return this.callAs("ListStock", [], options);
  }

  /**
   * Bans a user from every board, future ones too, or lifts that ban. Returns `false` if it
   * was so already.
   *
   * It acts as `BanMember` does, and on `lv` too if the id is an integer. Lifting it leaves a
   * board's own ban. It leaves a board of teams alone.
   *
   * Errorcodes: 6 if a partition's boards keep over 200,000 periods. 9 on a Cluster if only
   * some partitions have the change, so call again.
   */
  banUser(
    userId: types.Name,
    banned: boolean,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("BanUser", [userId, banned], options);
  }

  /** Returns whether `BanUser` has banned a user from every board. */
  isUserBanned(
    userId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<boolean> {
    return this.callAs("IsUserBanned", [userId], options);
  }

  /**
   * Lists the users whom `BanUser` has banned from every board, in pages as
   * `ListBannedMembers` gives them.
   */
  listBannedUsers(
    ...options: [options?: types.ListBansOptions & CallOptions]
  ): Promise<types.BanPage> {
    return this.callAs("ListBannedUsers", [], options);
  }

  /**
   * Erases a user, about a second's work at a time. Call it again, with a fresh request id,
   * until `done`.
   *
   * It deletes the player and the open scores. Elsewhere, the ledger included, one random
   * pseudonym takes the id's place and the metadata is dropped, so ranks and sums stand. It
   * leaves a board of teams alone.
   *
   * Errorcodes: 5 while the user has a held hold, or has sent or grabbed an open envelope.
   */
  eraseUser(
    userId: types.Name,
    ...options: [options?: CallOptions]
  ): Promise<types.Erasure> {
    return this.callAs("EraseUser", [userId], options);
  }

  /**
   * Adds to a user's balance of a currency, which needs no creating. Returns the new balance.
   *
   * The call is not in the admin log: its `credited` event has the name of the caller's token.
   * Each call adds more, so retry it only with its request id.
   *
   * Errorcodes: 5 while the user is being erased. 6 if the balance would pass 2^53 - 1, or the
   * partition has 10,000 currencies.
   */
  credit(
    userId: types.Name,
    currency: types.Name,
    amount: number,
    ...options: [options?: types.BalanceOptions & CallOptions]
  ): Promise<number> {
    return this.callAs("Credit", [userId, currency, amount], options);
  }

  /**
   * Takes from a user's balance of a currency. Returns the new balance.
   *
   * Each call takes more, so retry it only with its request id.
   *
   * Errorcodes: 5 if the balance is too small. The text gives the balance.
   */
  debit(
    userId: types.Name,
    currency: types.Name,
    amount: number,
    ...options: [options?: types.BalanceOptions & CallOptions]
  ): Promise<number> {
    return this.callAs("Debit", [userId, currency, amount], options);
  }

  /**
   * Returns a user's balance of each of these currencies, with 0 for none.
   *
   * On a Cluster it reads each partition apart, and within `Atomic` the currencies must be in
   * one.
   */
  getBalances(
    userId: types.Name,
    currencies: readonly types.Name[],
    ...options: [options?: CallOptions]
  ): Promise<Record<string, number>> {
    return this.callAs("GetBalances", [userId, currencies], options);
  }

  /** Lists, by name, the currencies in which anyone has had a balance. */
  listCurrencies(
    ...options: [options?: CallOptions]
  ): Promise<string[]> {
    return this.callAs("ListCurrencies", [], options);
  }
}
