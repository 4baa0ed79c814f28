-- Creates or updates players, each as the latest to reach their level. Returns how many are new.
--
-- rows: {id, name, lv, exp, online} for each, where the last two may be nil.

local player = require("players.player")
local ranking = require("players.ranking")

return function(rows)
  local changed, levels, new_count = {}, {}, 0
  for place, given in ipairs(rows) do
    local row, is_new = player.changed_row(unpack(given, 1, 5))
    changed[place], levels[given[3]], new_count = row, true, new_count + (is_new and 1 or 0)
  end
  ranking.validate_keys(levels)

  for place, row in ipairs(changed) do
    local id, _, lv = unpack(rows[place], 1, 3)
    if lv > 1 then
      ranking.place(id, lv)
    else
      ranking.remove(id)
    end
    player.write(row)
  end
  return new_count
end
