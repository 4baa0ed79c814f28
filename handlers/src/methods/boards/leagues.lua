-- The seats of a league. In each period, members fill the groups in the order of their first score.
--
-- A seat is never freed, so the number of seats says which group is being filled.

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local leagues = {}

local function key_of(standings)
  return keys.seats .. standings.suffix
end

function leagues.group_count(standings)
  return math.ceil(call("HLEN", key_of(standings)) / standings.board.group_size)
end

-- The group of the member's seat, or false.
function leagues.group_of(standings, member)
  local group = call("HGET", key_of(standings), member)
  return group and validate.integer(group, key_of(standings), "the member's group")
end

function leagues.next_group(standings)
  return math.floor(call("HLEN", key_of(standings)) / standings.board.group_size) + 1
end

function leagues.seat(standings, member, group)
  call("HSET", key_of(standings), member, util.digits(group))
end

return leagues
