-- Pays a member's prize for a final period, once. Returns the `Claim`, or nil if none is due.
--
-- period: {cadence, number}, or nil on a board without periods.

local batch = require("store.batch")
local boards = require("boards.boards")
local call = require("store.call")
local came_to_nothing = require("store.came_to_nothing")
local events = require("prizes.events")
local keys = require("store.keys")
local payouts = require("prizes.payouts")
local pseudonyms = require("erasure.pseudonyms")
local refuse = require("store.refuse")
local winners = require("prizes.winners")

return function(name, member, period)
  boards.refuse_if_levels(name)
  local standings = winners.final_period(boards.existing(name), period)
  if pseudonyms.is_pseudonym(member) then
    refuse("Conflict", "this member is the pseudonym of an erased user, and cannot claim")
  end
  local key = keys.claims .. standings.suffix
  if call("HEXISTS", key, member) == 0 then
    winners.require_whole_list(standings)
  end
  local stored = call("HGET", key, member)
  if not stored then
    return came_to_nothing(nil, "no prize is due")
  end
  local claim = payouts.parse_prize(stored, key)
  claim.first = not claim.claimed_at
  if not claim.first then
    return came_to_nothing(claim, "the prize was claimed before")
  end
  local payout = payouts.find(name)
  payouts.require_room(payout, claim.amount)
  local place = tonumber(call("ZSCORE", keys.winners .. standings.suffix, member))
  local details = winners.details_of(standings, claim.rank, place)

  claim.claimed_at = batch.now()
  payouts.add_to_part(name, standings.number, claim.amount)
  call("HSET", key, member, payouts.format_prize(claim))
  payout.paid = payout.paid + claim.amount
  payouts.moved(payout, events.REWARD_CLAIMED, member, nil, claim.amount, details)
  return claim
end
