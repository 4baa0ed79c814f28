-- Makes a period that has ended final. Returns the `PeriodRows` of calendar.rs, with that one period.

local boards = require("boards.boards")
local calendar = require("boards.calendar")

local function has_ended(board, number)
  local is_over = board.final or require("store.batch").now() >= (board.ends_at or math.huge)
  return is_over or number < calendar.current(board)
end

return function(name, period)
  require("store.phase").require_serving()
  local board = boards.existing(name)
  local number = calendar.choose(board, period)
  if not has_ended(board, number) then
    require("store.refuse")("Conflict", "that period has not ended")
  elseif not calendar.stored_state(board, number) then
    require("boards.retention").require_undropped(board, number)
  end
  local row = require("boards.period_names").row_of(board, number, true)
  local standings, winners = require("boards.standings").of(board, number), require("prizes.winners")
  if winners.needs_list(standings) then
    winners.begin_list(standings)
  end
  calendar.set_state(name, number, "final")
  standings.is_open = nil
  return { board.timezone, { row }, board.ends_at }
end
