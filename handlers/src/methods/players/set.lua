-- Creates a player or updates what is not nil, and keeps the ranking in step. Returns the row.

local player = require("players.player")
local ranking = require("players.ranking")

return function(id, name, lv, exp, online)
  local row = player.changed_row(id, name, lv, exp, online)
  if lv then
    -- The level is compared with the ranking's and not the hash's, since the Go original reset the hash at
    -- its start and left the ranking as it was.
    if lv <= 1 then
      ranking.remove(id)
    elseif lv ~= ranking.level_of(id) then
      ranking.place(id, lv)
    end
  end
  player.write(row)
  return row
end
