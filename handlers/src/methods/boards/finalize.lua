-- Makes a period that has ended final. Returns the `PeriodRows` of calendar.rs, with that one period.

local Standings = require("boards.standings")
local already_so = require("store.already_so")
local batch = require("store.batch")
local boards = require("boards.boards")
local calendar = require("boards.calendar")
local period_names = require("boards.period_names")
local phase = require("store.phase")
local refuse = require("store.refuse")
local retention = require("boards.retention")
local winners = require("prizes.winners")

local function has_ended(board, number)
  local is_over = board.final or batch.now() >= (board.ends_at or math.huge)
  return is_over or number < calendar.current(board)
end

return function(name, period)
  phase.require_serving()
  local board = boards.existing(name)
  local number = period_names.choose(board, period)
  if not has_ended(board, number) then
    refuse("Conflict", "that period has not ended")
  end
  local state = calendar.stored_state(board, number)
  if board.final or state == "final" then
    already_so(nil, "that period is final already")
  end
  if not state then
    retention.require_undropped(board, number)
  end
  local row = period_names.row_of(board, number, true)
  local standings = Standings.of(board, number)
  if winners.needs_list(standings) then
    winners.begin_list(standings)
  end
  calendar.set_state(name, number, "final")
  standings.is_open = nil
  return { board.timezone, { row }, board.ends_at }
end
