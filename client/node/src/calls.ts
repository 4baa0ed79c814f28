// Generated from the method table by scripts/generate. Do not edit.

import { Call } from "./call.js";
import type * as types from "./types.js";

/** Submits a score, which the board's operator applies. Returns the member's entry. */
export function submitScore(
  board: types.Name,
  member: types.Name,
  score: number,
  ...options: [options?: types.ScoreOptions]
): Call<types.Entry> {
  return new Call("SubmitScore", [board, member, score], options);
}

/**
 * Returns up to `count` entries from index `start`, where 0 is the leader. A league needs
 * `group`.
 */
export function getRange(
  board: types.Name,
  start: number,
  count: number,
  ...options: [options?: types.RangeOptions]
): Call<types.Page> {
  return new Call("GetRange", [board, start, count], options);
}

/**
 * Returns `count` entries with the member in the middle, or as near it as the board's ends
 * allow.
 */
export function getAround(
  board: types.Name,
  member: types.Name,
  count: number,
  ...options: [options?: types.PeriodOptions]
): Call<types.Page> {
  return new Call("GetAround", [board, member, count], options);
}

/** Returns the entries of these members in rank order, leaving out those with no rank. */
export function getRanks(
  board: types.Name,
  members: readonly types.Name[],
  ...options: [options?: types.PeriodOptions]
): Call<types.Page> {
  return new Call("GetRanks", [board, members], options);
}

/** Removes a member's score from one period. Returns `false` if there was none. */
export function removeScore(
  board: types.Name,
  member: types.Name,
  ...options: [options?: types.PeriodOptions]
): Call<boolean> {
  return new Call("RemoveScore", [board, member], options);
}

/** Bans a member from a board, or lifts the ban. Returns `false` if that was so already. */
export function banMember(
  board: types.Name,
  member: types.Name,
  banned: boolean,
  ...options: []
): Call<boolean> {
  return new Call("BanMember", [board, member, banned], options);
}

/**
 * Returns whether `BanMember` has banned a member from a board. `IsUserBanned` tells of the
 * other kind of ban.
 */
export function isMemberBanned(
  board: types.Name,
  member: types.Name,
  ...options: []
): Call<boolean> {
  return new Call("IsMemberBanned", [board, member], options);
}

/** Lists the members whom `BanMember` has banned from a board, in no order. */
export function listBannedMembers(
  board: types.Name,
  ...options: [options?: types.ListBansOptions]
): Call<types.BanPage> {
  return new Call("ListBannedMembers", [board], options);
}

/** Corrects a member's score, whatever the board's operator. Returns the member's entry. */
export function setScore(
  board: types.Name,
  member: types.Name,
  score: number,
  ...options: [options?: types.SetScoreOptions]
): Call<types.Entry> {
  return new Call("SetScore", [board, member, score], options);
}

/**
 * Stores up to 1,000 scores at once, as `ranknode-cli load` does. Returns how many of the
 * members are new.
 */
export function loadScores(
  board: types.Name,
  rows: readonly types.LoadedScore[],
  ...options: [options?: types.PeriodOptions]
): Call<number> {
  return new Call("LoadScores", [board, rows], options);
}

/**
 * Claims a member's prize for a final period. Returns the claim, or `null` if no prize is
 * due.
 */
export function claimReward(
  board: types.Name,
  member: types.Name,
  ...options: [options?: types.PeriodOptions]
): Call<types.Claim | null> {
  return new Call("ClaimReward", [board, member], options);
}

/**
 * Lists the winners of a final period by rank, each with their prize and the time of any
 * claim.
 */
export function listRewards(
  board: types.Name,
  ...options: [options?: types.ListRewardsOptions]
): Call<types.RewardPage> {
  return new Call("ListRewards", [board], options);
}

/** Makes a leaderboard, and returns it. */
export function createBoard(
  board: types.Name,
  ...options: [options?: types.BoardOptions]
): Call<types.Board> {
  return new Call("CreateBoard", [board], options);
}

/**
 * Lists up to `count` periods that a board with these options would have, from its current
 * one.
 */
export function previewPeriods(
  count: number,
  ...options: [options?: types.BoardOptions]
): Call<types.Period[]> {
  return new Call("PreviewPeriods", [count], options);
}

/** Returns a board, or `null`. */
export function getBoard(
  board: types.Name,
  ...options: []
): Call<types.Board | null> {
  return new Call("GetBoard", [board], options);
}

/** Changes some rules of a board, and returns it. */
export function updateBoard(
  board: types.Name,
  ...options: [options?: types.BoardChanges]
): Call<types.Board> {
  return new Call("UpdateBoard", [board], options);
}

/** Deletes a board with all its periods, bans and claims. Returns `false` if there was none. */
export function deleteBoard(
  board: types.Name,
  ...options: []
): Call<boolean> {
  return new Call("DeleteBoard", [board], options);
}

/**
 * Lists a board's current period, and the kept ones that have had a score or are final,
 * newest first.
 */
export function listPeriods(
  board: types.Name,
  ...options: []
): Call<types.Period[]> {
  return new Call("ListPeriods", [board], options);
}

/**
 * Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the
 * envelope.
 */
export function createEnvelope(
  envelopeId: types.Name,
  amount: number,
  count: number,
  ...options: [options?: types.EnvelopeOptions]
): Call<types.Envelope> {
  return new Call("CreateEnvelope", [envelopeId, amount, count], options);
}

/**
 * Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance.
 * Returns the envelope.
 */
export function sendEnvelope(
  envelopeId: types.Name,
  senderId: types.Name,
  currency: types.Name,
  amount: number,
  count: number,
  ...options: [options?: types.SendEnvelopeOptions]
): Call<types.Envelope> {
  return new Call("SendEnvelope", [envelopeId, senderId, currency, amount, count], options);
}

/** Takes one share of an envelope for a user, and returns it in cents. */
export function grab(
  userId: types.Name,
  envelopeId: types.Name,
  ...options: []
): Call<number> {
  return new Call("Grab", [userId, envelopeId], options);
}

/** Returns an envelope, or `null`. */
export function getEnvelope(
  envelopeId: types.Name,
  ...options: []
): Call<types.Envelope | null> {
  return new Call("GetEnvelope", [envelopeId], options);
}

/**
 * Closes an open envelope and refunds what is left, once. Returns the envelope as it then
 * is.
 */
export function closeEnvelope(
  envelopeId: types.Name,
  ...options: []
): Call<types.Envelope> {
  return new Call("CloseEnvelope", [envelopeId], options);
}

/** Returns a user's share of an envelope, or `null`. */
export function getGrab(
  userId: types.Name,
  envelopeId: types.Name,
  ...options: []
): Call<types.Grab | null> {
  return new Call("GetGrab", [userId, envelopeId], options);
}

/**
 * Lists up to `count` grabs of an envelope from index `start`, in the order that they were
 * made.
 */
export function listGrabs(
  envelopeId: types.Name,
  start: number,
  count: number,
  ...options: []
): Call<types.Grabs> {
  return new Call("ListGrabs", [envelopeId, start, count], options);
}

/** Adds experience to a player, who gains a level for every 100, or as the level curve says. */
export function addPlayerExp(
  playerId: types.PlayerId,
  exp: number,
  ...options: []
): Call<boolean> {
  return new Call("AddPlayerExp", [playerId, exp], options);
}

/** Adds experience as `AddPlayerExp` does, and returns what it did. */
export function gainExp(
  playerId: types.PlayerId,
  exp: number,
  ...options: []
): Call<types.Gain> {
  return new Call("GainExp", [playerId, exp], options);
}

/** Sets the exp from each level to the next, starting at level 1. Returns the steps. */
export function setLevelCurve(
  steps: readonly number[] | null,
  ...options: []
): Call<number[] | null> {
  return new Call("SetLevelCurve", [steps], options);
}

/** Returns the steps of the level curve, or `null` if every level takes 100. */
export function getLevelCurve(
  ...options: []
): Call<number[] | null> {
  return new Call("GetLevelCurve", [], options);
}

/** Lists ranked players as one snapshot: the highest level first, then the first to reach it. */
export function getPlayerByLvRank(
  start: number,
  count: number,
  ...options: []
): Call<types.Player[]> {
  return new Call("GetPlayerByLvRank", [start, count], options);
}

/** Creates a player, at level 1 and online, or updates what is given. Returns the player. */
export function setPlayer(
  playerId: types.PlayerId,
  playerName: string,
  ...options: [options?: types.PlayerOptions]
): Call<types.Player> {
  return new Call("SetPlayer", [playerId, playerName], options);
}

/**
 * Creates or updates up to 1,000 players at once, as `ranknode-cli load lv` does. Returns
 * how many are new.
 */
export function loadPlayers(
  rows: readonly types.LoadedPlayer[],
  ...options: []
): Call<number> {
  return new Call("LoadPlayers", [rows], options);
}

/** Returns a player, or `null`. */
export function getPlayer(
  playerId: types.PlayerId,
  ...options: []
): Call<types.Player | null> {
  return new Call("GetPlayer", [playerId], options);
}

/** Deletes a player, from the ranking too. Returns `false` if there was none. */
export function deletePlayer(
  playerId: types.PlayerId,
  ...options: []
): Call<boolean> {
  return new Call("DeletePlayer", [playerId], options);
}

/** Puts a good on sale, or changes its total or its rules. Returns the stock. */
export function setStock(
  goodId: types.Name,
  total: number,
  ...options: [options?: types.StockOptions]
): Call<types.Stock> {
  return new Call("SetStock", [goodId, total], options);
}

/** Deletes a good with its buyers' counts. Returns `false` if there was none. */
export function deleteStock(
  goodId: types.Name,
  ...options: []
): Call<boolean> {
  return new Call("DeleteStock", [goodId], options);
}

/**
 * Adds units to a good's total, or takes some from it if they are negative. Returns the
 * stock.
 */
export function addStock(
  goodId: types.Name,
  units: number,
  ...options: []
): Call<types.Stock> {
  return new Call("AddStock", [goodId, units], options);
}

/** Returns a good's stock, or `null`. */
export function getStock(
  goodId: types.Name,
  ...options: []
): Call<types.Stock | null> {
  return new Call("GetStock", [goodId], options);
}

/**
 * Sells `quantity` units of a good, all or none. Returns `quantity`, or 0 if it cannot be
 * had.
 */
export function reserve(
  goodId: types.Name,
  quantity: number,
  ...options: [options?: types.ReserveOptions]
): Call<number> {
  return new Call("Reserve", [goodId, quantity], options);
}

/**
 * Sets aside every item or none, until they are confirmed or cancelled, or their time runs
 * out. Returns the cart.
 */
export function holdCart(
  cartId: types.Name,
  items: readonly types.CartItem[],
  ...options: [options?: types.HoldOptions]
): Call<types.Cart> {
  return new Call("HoldCart", [cartId, items], options);
}

/**
 * Sells all of a cart if it is held. Returns the cart as it then is, so a late call gets
 * `expired`.
 */
export function confirmCart(
  cartId: types.Name,
  ...options: []
): Call<types.Cart> {
  return new Call("ConfirmCart", [cartId], options);
}

/** Frees all of a cart if it is held. Returns the cart as it then is. */
export function cancelCart(
  cartId: types.Name,
  ...options: []
): Call<types.Cart> {
  return new Call("CancelCart", [cartId], options);
}

/**
 * Extends a held cart, so that it lasts at least `ttl_seconds` from now. Returns the cart as
 * it then is.
 */
export function extendCart(
  cartId: types.Name,
  ttlSeconds: number,
  ...options: []
): Call<types.Cart> {
  return new Call("ExtendCart", [cartId, ttlSeconds], options);
}

/** Returns a cart, or `null`. */
export function getCart(
  cartId: types.Name,
  ...options: []
): Call<types.Cart | null> {
  return new Call("GetCart", [cartId], options);
}

/**
 * Sets units aside until they are confirmed or cancelled, or their time runs out. Returns
 * the hold.
 */
export function hold(
  goodId: types.Name,
  holdId: types.Name,
  quantity: number,
  ...options: [options?: types.HoldOptions]
): Call<types.Hold> {
  return new Call("Hold", [goodId, holdId, quantity], options);
}

/**
 * Sells a hold's units if it is held. Returns the hold as it then is, so a late call gets
 * `expired`.
 */
export function confirmHold(
  goodId: types.Name,
  holdId: types.Name,
  ...options: []
): Call<types.Hold> {
  return new Call("ConfirmHold", [goodId, holdId], options);
}

/** Frees a hold's units if it is held. Returns the hold as it then is. */
export function cancelHold(
  goodId: types.Name,
  holdId: types.Name,
  ...options: []
): Call<types.Hold> {
  return new Call("CancelHold", [goodId, holdId], options);
}

/**
 * Extends a held hold, so that it lasts at least `ttl_seconds` from now. Returns the hold as
 * it then is.
 */
export function extendHold(
  goodId: types.Name,
  holdId: types.Name,
  ttlSeconds: number,
  ...options: []
): Call<types.Hold> {
  return new Call("ExtendHold", [goodId, holdId, ttlSeconds], options);
}

/**
 * Refunds units of a confirmed hold, order or item of a cart. Returns the hold as it then
 * is.
 */
export function refundHold(
  goodId: types.Name,
  holdId: types.Name,
  ...options: [options?: types.RefundOptions]
): Call<types.Hold> {
  return new Call("RefundHold", [goodId, holdId], options);
}

/** Returns a hold, or `null`. */
export function getHold(
  goodId: types.Name,
  holdId: types.Name,
  ...options: []
): Call<types.Hold | null> {
  return new Call("GetHold", [goodId, holdId], options);
}

/** Lists up to `count` of a good's held holds from index `start`, the first to expire first. */
export function listHolds(
  goodId: types.Name,
  start: number,
  count: number,
  ...options: []
): Call<types.Holds> {
  return new Call("ListHolds", [goodId, start, count], options);
}

/** Returns whether `BanUser` has banned a user from every board. */
export function isUserBanned(
  userId: types.Name,
  ...options: []
): Call<boolean> {
  return new Call("IsUserBanned", [userId], options);
}

/**
 * Lists the users whom `BanUser` has banned from every board, in pages as
 * `ListBannedMembers` gives them.
 */
export function listBannedUsers(
  ...options: [options?: types.ListBansOptions]
): Call<types.BanPage> {
  return new Call("ListBannedUsers", [], options);
}

/** Adds to a user's balance of a currency, which needs no creating. Returns the new balance. */
export function credit(
  userId: types.Name,
  currency: types.Name,
  amount: number,
  ...options: [options?: types.BalanceOptions]
): Call<number> {
  return new Call("Credit", [userId, currency, amount], options);
}

/** Takes from a user's balance of a currency. Returns the new balance. */
export function debit(
  userId: types.Name,
  currency: types.Name,
  amount: number,
  ...options: [options?: types.BalanceOptions]
): Call<number> {
  return new Call("Debit", [userId, currency, amount], options);
}

/** Returns a user's balance of each of these currencies, with 0 for none. */
export function getBalances(
  userId: types.Name,
  currencies: readonly types.Name[],
  ...options: []
): Call<Record<string, number>> {
  return new Call("GetBalances", [userId, currencies], options);
}
