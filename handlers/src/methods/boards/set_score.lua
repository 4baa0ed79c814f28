-- Corrects a member's result. Returns the page of that one member.
--
-- period: {cadence, number}, or nil for the current one. subscore, metadata: nil keeps the stored one.

local bans = require("boards.bans")
local overwrite = require("boards.overwrite")
local views = require("boards.views")

return function(name, member, score, period, subscore, metadata)
  local standings = overwrite.open(name, period)
  local ban_kinds = bans.kinds_on(standings.board)
  if ban_kinds then
    bans.require_admitted(name, member, ban_kinds)
  end
  overwrite.all(
    standings,
    { { member = member, score = score, subscore = subscore, metadata = metadata } },
    true
  )
  return views.page_of(standings, member)
end
