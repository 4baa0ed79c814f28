-- Returns the page of `count` members around one, shifted at the ends of the board or group to stay full.
--
-- period: {cadence, number}, or nil for the current one.

local leagues = require("boards.leagues")
local views = require("boards.views")

return function(name, period, member, count)
  local ranking, group = views.open(name, period), nil
  if views.is_league(ranking) then
    group = select(5, ranking:find(member)) or leagues.group_of(ranking, member)
    if not group then
      return views.page(ranking, 0, 0, 0, 0)
    end
  end
  local index, base, total = ranking:index_of(member), views.bounds(ranking, group)
  if not index then
    return views.page(ranking, base, total, 0, 0)
  end
  local centred = index - base - math.floor(count / 2)
  return views.page(ranking, base, total, math.max(math.min(centred, total - count), 0), count)
end
