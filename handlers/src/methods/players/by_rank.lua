-- Returns the rows of the players from index `first` to `last`, which count from the end if negative.

local call = require("store.call")
local keys = require("store.keys")
local player = require("players.player")
local util = require("store.util")

return function(first, last)
  local total = call("ZCARD", keys.level_ranking)
  first = math.max(first < 0 and total + first or first, 0)
  last = math.min(last < 0 and total + last or last, total - 1)
  local rows = {}
  if first <= last then
    util.limit_rows(last - first + 1)
    local ids = call("ZREVRANGE", keys.level_ranking, util.digits(first), util.digits(last))
    for position = 1, #ids do
      -- An id whose hash was deleted by hand has no row, and is passed over.
      rows[#rows + 1] = player.row(ids[position])
    end
  end
  return rows
end
