-- Returns whether the board has a ban of its own on the member.

local bans = require("boards.bans")
local boards = require("boards.boards")
local level_bans = require("players.level_bans")

return function(name, member)
  if boards.existing(name) == boards.LEVELS then
    return level_bans.has_own(member)
  end
  return bans.has_own_ban(name, member)
end
