-- Returns the `PeriodRows` of calendar.rs: up to `count` periods of a board that is not stored, from
-- its current one.
--
-- period: a cadence, or nil for a board that has no periods.
-- options: the `StoredOptions` of rules.rs, or nil. offsets: as create.lua takes them.

local calendar = require("boards.calendar")
local period_names = require("boards.period_names")

return function(period, timezone, options, offsets, count)
  if not period then
    return { timezone, {} }
  end
  local board, rows = options or {}, {}
  board.period, board.timezone = period, offsets
  local first = calendar.current(board)
  local last = board.ends_at and calendar.period_at(board, board.ends_at - 1) or math.huge
  for number = first, math.min(first + count - 1, last) do
    rows[#rows + 1] = period_names.row_of(board, number, false)
  end
  return { timezone, rows, board.ends_at }
end
