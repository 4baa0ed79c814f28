-- Turns the numbers of periods into what callers name them by, and back.

local calendar = require("boards.calendar")
local dates = require("boards.dates")
local refuse = require("store.refuse")
local schedule = require("boards.schedule")

local NOON_MS = 12 * 3600000

local names = {}

-- The `PeriodNumber` of calendar.rs that names a period: {cadence, number}.
function names.of(board, number)
  if board.starts_at then
    return { "daily", schedule.first_day(board, number) }
  end
  return { board.period, number }
end

-- The name as callers see it, which is what `PeriodNumber::name` gives.
function names.text_of(board, number)
  local cadence, count = unpack(names.of(board, number))
  -- A week belongs to the year of its Thursday, and 1970 began on one.
  local day = cadence == "weekly" and 7 * count or count
  local month = cadence == "monthly" and count or dates.month_of(day)
  local year = 1970 + math.floor(month / 12)
  if cadence == "weekly" then
    return string.format(
      "%04d-W%02d",
      year,
      math.floor((day - dates.first_day_of_month(month - month % 12)) / 7) + 1
    )
  end
  local text = string.format("%04d-%02d", year, month % 12 + 1)
  return cadence == "daily" and string.format("%s-%02d", text, day - dates.first_day_of_month(month) + 1)
    or text
end

-- The period that has the day which a caller gave, or else the current one.
local function example(board, cadence, number)
  local is_day = cadence == "daily" and number >= 0
  local noon = is_day and dates.instant_of(board.timezone, number, NOON_MS)
  return names.text_of(board, noon and calendar.period_at(board, noon) or calendar.current(board))
end

local function number_of(board, cadence, number)
  if not board.period then
    refuse("ParameterNotMatch", "period: this board has no periods")
  elseif board.starts_at then
    local near = schedule.number_near(board, number)
    if cadence ~= "daily" or near < 0 or schedule.first_day(board, near) ~= number then
      refuse(
        "ParameterNotMatch",
        "period: expected the first local date of a period, such as %s",
        example(board, cadence, number)
      )
    end
    return near
  elseif cadence ~= board.period then
    refuse(
      "ParameterNotMatch",
      "period: this board is %s, not %s, so a period has a name such as %s",
      board.period,
      cadence,
      example(board, cadence, number)
    )
  end
  return number
end

-- The number of the period that a caller chose as {cadence, number}, or of the current one for nil.
function names.choose(board, chosen)
  if not chosen then
    return board.period and calendar.current(board) or 0
  end
  local number = number_of(board, chosen[1], chosen[2])
  if number > calendar.current(board) then
    refuse("NotFound", "that period has not begun")
  elseif not calendar.is_kept(board, number) then
    refuse("NotFound", "that period is no longer kept: the board keeps %d past ones", board.keep)
  end
  return number
end

-- One of the `PeriodRows` of calendar.rs.
function names.row_of(board, number, is_final)
  local row = { names.of(board, number), is_final }
  if board.starts_at then
    row[3] = { schedule.start_of(board, number), schedule.start_of(board, number + 1) }
  end
  return row
end

return names
