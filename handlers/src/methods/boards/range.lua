-- Returns the page of up to `count` members from index `start`.
--
-- period: {cadence, number}, or nil for the current one. group: nil unless the board is a league.

local leagues = require("boards.leagues")
local refuse = require("store.refuse")
local views = require("boards.views")

return function(name, period, start, count, group)
  local ranking = views.open(name, period)
  if views.is_league(ranking) ~= (group ~= nil) then
    local cause = group and "this board has no groups" or "this board is a league, so give {group}, from 1"
    refuse("ParameterNotMatch", "group: %s", cause)
  end
  local base, total = 0, 0
  if not group or group <= leagues.group_count(ranking) then
    base, total = views.bounds(ranking, group)
  end
  return views.page(ranking, base, total, start, count)
end
