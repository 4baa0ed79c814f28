-- Returns the `PeriodRows` of calendar.rs: the current period and the stored ones that are kept.

local boards = require("boards.boards")
local calendar = require("boards.calendar")
local period_names = require("boards.period_names")

return function(name)
  local board, rows = boards.existing(name), {}
  if board.period then
    local states, current = calendar.stored(name), calendar.current(board)
    for number = current, current - board.keep, -1 do
      if number == current or states[number] then
        rows[#rows + 1] = period_names.row_of(board, number, board.final ~= nil or states[number] == "final")
      end
    end
  end
  return { board.timezone, rows, board.ends_at }
end
