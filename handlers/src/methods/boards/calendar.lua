-- Which period a moment is in. Periods are numbered, so one begins when the clock says so, with no job to
-- run. They count from the one that has 1970-01-01, or as schedule.lua says. A board without periods has the
-- one period 0.

local batch = require("store.batch")
local call = require("store.call")
local dates = require("boards.dates")
local keys = require("store.keys")
local per_run = require("store.per_run")
local refuse = require("store.refuse")
local schedule = require("boards.schedule")
local util = require("store.util")
local validate = require("store.validate")

local validate_state = validate.one_of({ open = true, final = true })

local calendar = {}

function calendar.period_at(board, millis)
  if not board.period then
    return 0
  elseif board.starts_at then
    return schedule.period_at(board, millis)
  end
  local day = dates.local_time(board.timezone, millis)
  if board.period == "weekly" then
    -- 1970 began on a Thursday.
    return math.floor((day + 3) / 7)
  end
  return board.period == "monthly" and dates.month_of(day) or day
end

-- The current period, if the board ended at `ends_at`. After its end, its last period stays the current one.
function calendar.current_with_end(board, ends_at)
  return calendar.period_at(board, math.min(batch.now(), (ends_at or math.huge) - 1))
end

-- By board.
local current_periods = per_run.cache()

function calendar.current(board)
  local current = current_periods()
  current[board] = current[board] or calendar.current_with_end(board, board.ends_at)
  return current[board]
end

function calendar.is_kept(board, number)
  return number >= calendar.current(board) - board.keep
end

-- The periods that have data or are final: a map from number to "open" or "final".
function calendar.stored(name)
  local key = keys.periods .. name
  local stored, states = call("HGETALL", key), {}
  for position = 1, #stored, 2 do
    local number = validate.integer(stored[position], key, "a period's number")
    states[number] = validate_state(stored[position + 1], key, "a period's state")
  end
  return states
end

-- "open" or "final", or false if the period has no data.
function calendar.stored_state(board, number)
  local key = keys.periods .. board.board
  local state = call("HGET", key, util.digits(number))
  return state and validate_state(state, key, "the period's state")
end

-- The same, except that on a final board a period with no data is final too.
function calendar.state_of(board, number)
  return board.final and "final" or calendar.stored_state(board, number)
end

-- The same, for a period that is to change.
function calendar.require_open(board, number)
  local state = calendar.state_of(board, number)
  if state == "final" then
    refuse("Conflict", board.period and "that period is final" or "the board is final")
  end
  return state
end

function calendar.set_state(name, number, state)
  call("HSET", keys.periods .. name, util.digits(number), state)
end

-- What the keys of a period end with. `board_of_period` in keys.rs reads it.
function calendar.key_suffix(name, number)
  return util.digits(number) .. ":" .. name
end

-- The board's name and the period's number in such a suffix, or nil.
function calendar.parse_suffix(suffix)
  local number, name = suffix:match("^(%-?%d+):(.+)$")
  return name, tonumber(number)
end

return calendar
