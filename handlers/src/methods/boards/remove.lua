-- Removes a member's score from one period. Returns whether there was one.
--
-- period: {cadence, number}, or nil for the current one.

local Standings = require("boards.standings")
local already_so = require("store.already_so")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local call = require("store.call")
local period_names = require("boards.period_names")

return function(name, member, period)
  boards.refuse_if_levels(name)
  local board = boards.existing(name)
  local number = period_names.choose(board, period)
  calendar.require_open(board, number)
  local standings = Standings.of(board, number)
  local standing = standings:find(member)
  if not standing then
    return already_so(false, "the member has no score there")
  end
  standings:hide(member, standing)
  call("HDEL", standings.members, member)
  return true
end
