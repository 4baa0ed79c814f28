-- Deletes a board with its periods and bans. Returns whether there was one.

local Standings = require("boards.standings")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local keys = require("keys")

return function(name)
  boards.refuse_if_levels(name)
  local board = boards.find(name)
  if not board then
    return false
  end
  for number in pairs(calendar.stored(board)) do
    Standings.of(board, number):delete()
  end
  redis.call("UNLINK", keys.board .. name, keys.bans .. name)
  redis.call("SREM", keys.boards, name)
  boards.forget(name)
  return true
end
