-- Returns the `RewardPage` with up to `count` winners of a final period, from the place `first` on.

local boards = require("boards.boards")
local call = require("store.call")
local keys = require("store.keys")
local payouts = require("prizes.payouts")
local phase = require("store.phase")
local util = require("store.util")
local winners = require("prizes.winners")

return function(name, period, first, count)
  boards.refuse_if_levels(name)
  phase.require_current()
  local standings = winners.final_period(boards.existing(name), period)
  winners.require_whole_list(standings)
  local key, page = keys.claims .. standings.suffix, { rewards = {} }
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
    local member = found[2 * position - 1]
    page.rewards[position] = payouts.parse_prize(call("HGET", key, member) or "", key)
    page.rewards[position].member = member
  end
  page.next = found[2 * count + 2] and util.digits(found[2 * count + 2])
  return page
end
