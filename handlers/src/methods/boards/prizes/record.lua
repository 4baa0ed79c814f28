-- Follows the step that made a period final, or with nil, all of a board. If it `may_record`, it records some
-- winners, and returns whether more are to be. Otherwise it returns whether there are any winners at all.

local Standings = require("boards.standings")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local lists = require("prizes.winner_lists")
local period_names = require("boards.period_names")
local refuse = require("store.refuse")
local winners = require("prizes.winners")

return function(name, period, may_record)
  local board = boards.existing(name)
  local chosen = period and period_names.choose(board, period)
  if not (board.final or chosen and calendar.stored_state(board, chosen) == "final") then
    refuse("NotFound", "it is no longer final, since Redis has gone back or the board was made again")
  end
  for number in pairs(chosen and { [chosen] = true } or calendar.stored(name)) do
    if
      lists.find(name, number) and (not may_record or winners.continue_list(Standings.of(board, number)))
    then
      return true
    end
  end
  return false
end
