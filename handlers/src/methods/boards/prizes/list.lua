-- Returns the `RewardPage` with up to `count` winners of a final period, from the place `first` on.
-- With a `member`, it has only that one.

local boards = require("boards.boards")
local call = require("store.call")
local keys = require("store.keys")
local payouts = require("prizes.payouts")
local phase = require("store.phase")
local util = require("store.util")
local winners = require("prizes.winners")

return function(name, period, first, count, member)
  boards.refuse_if_levels(name)
  phase.require_current()
  local standings = winners.final_period(boards.existing(name), period)
  winners.require_whole_list(standings)
  local key, page = keys.claims .. standings.suffix, { rewards = {} }
  local function add(winner)
    local prize = payouts.parse_prize(call("HGET", key, winner) or "", key)
    page.rewards[#page.rewards + 1], prize.member = prize, winner
  end
  if member then
    if call("ZSCORE", keys.winners .. standings.suffix, member) then
      add(member)
    end
    return page
  end
  local found = call(
    "ZRANGEBYSCORE",
    keys.winners .. standings.suffix,
    util.digits(first),
    "+inf",
    "WITHSCORES",
    "LIMIT",
    0,
    count + 1
  )
  for position = 1, math.min(#found / 2, count) do
    add(found[2 * position - 1])
  end
  page.next = found[2 * count + 2] and util.digits(found[2 * count + 2])
  return page
end
