-- The periods of a board that has `starts_at`. They are numbered from 0, and turn at its local time of day.

local dates = require("boards.dates")
local per_run = require("store.per_run")

local floor = math.floor

local schedule = {}

-- By board: the local day, time and month of its start.
local known_origins = per_run.cache()

local function origin_of(board)
  local origins = known_origins()
  if not origins[board] then
    local day, time = dates.local_time(board.timezone, board.starts_at)
    origins[board] = { day = day, time = time, month = dates.month_of(day) }
  end
  return origins[board]
end

local function days_of_period(board)
  return (board.every or 1) * (board.period == "weekly" and 7 or 1)
end

-- The local day on which a period starts. In a month that is too short, that is the last.
function schedule.first_day(board, number)
  local origin = origin_of(board)
  if board.period ~= "monthly" then
    return origin.day + number * days_of_period(board)
  end
  local month = origin.month + number * (board.every or 1)
  local day = dates.first_day_of_month(month) + origin.day - dates.first_day_of_month(origin.month)
  return math.min(day, dates.first_day_of_month(month + 1) - 1)
end

-- The period that starts on `day`, if one does. Otherwise it is the one that has that day, or the next.
function schedule.number_near(board, day)
  local origin = origin_of(board)
  if board.period == "monthly" then
    return floor((dates.month_of(day) - origin.month) / (board.every or 1))
  end
  return floor((day - origin.day) / days_of_period(board))
end

function schedule.start_of(board, number)
  return number == 0 and board.starts_at
    or dates.instant_of(board.timezone, schedule.first_day(board, number), origin_of(board).time)
end

-- Before the board's start it is the first period.
function schedule.period_at(board, millis)
  -- A clock that is put back over midnight shows a day before the one on which the period started.
  local number = math.max(schedule.number_near(board, dates.local_time(board.timezone, millis) + 1), 0)
  while number > 0 and millis < schedule.start_of(board, number) do
    number = number - 1
  end
  return number
end

return schedule
