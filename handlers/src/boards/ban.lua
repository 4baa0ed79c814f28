-- Bans a member or lifts the ban, in every period that is not final. Returns whether that is a change.

local Standings = require("boards.standings")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local keys = require("keys")

return function(name, member, banned)
  local board = boards.existing(name)
  if board == boards.LEVELS then
    if member ~= "0" and not member:find("^-?[1-9]%d*$") then
      require("store.refuse")("ParameterNotMatch", "member: on the board lv it is a player's id, such as 4")
    end
    return require("players.ranking").set_banned(member, banned)
  elseif redis.call(banned and "SADD" or "SREM", keys.bans .. name, member) == 0 then
    return false
  end
  local change = banned and Standings.hide or Standings.show
  for number, state in pairs(calendar.stored(board)) do
    local standings = Standings.of(board, number)
    local standing = state == "open" and standings:find(member)
    if standing then
      change(standings, member, standing)
    end
  end
  return true
end
