-- Arithmetic on local dates. Days and months are numbered from those that have 1970-01-01.

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local floor = math.floor

local DAY_MS = 86400000
local DAYS_BEFORE_MONTH = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334 }
local LEAP_DAYS_BEFORE_1970 = 477

local dates = { DAY_MS = DAY_MS }

function dates.first_day_of_month(number)
  local year, month = 1970 + floor(number / 12), number % 12 + 1
  local last_february = month > 2 and year or year - 1
  local leap_days = floor(last_february / 4) - floor(last_february / 100) + floor(last_february / 400)
  return (year - 1970) * 365 + leap_days - LEAP_DAYS_BEFORE_1970 + DAYS_BEFORE_MONTH[month]
end

function dates.month_of(day)
  -- The average month gives a number that is at most one off, so start from the next.
  local number = floor(day / 30.436875) + 1
  while dates.first_day_of_month(number) > day do
    number = number - 1
  end
  return number
end

-- `timezone` is a stored zone's name, or for a preview, which stores nothing, the zone's changes of offset.
local function offset_at(timezone, millis)
  local second = math.max(floor(millis / 1000), 0)
  if type(timezone) == "table" then
    local position = #timezone
    while timezone[position][1] > second do
      position = position - 1
    end
    return 1000 * timezone[position][2]
  end
  local key = keys.zone .. timezone
  local change = call("ZREVRANGEBYSCORE", key, util.digits(second), "-inf", "LIMIT", "0", "1")[1] or ""
  return 1000 * validate.integer(change:match(" (.*)"), key, "the offset")
end

-- The local day of an instant, and the milliseconds that the local clock shows.
function dates.local_time(timezone, millis)
  local shown = millis + offset_at(timezone, millis)
  return floor(shown / DAY_MS), shown % DAY_MS
end

-- The instant at which the local clock shows `time` on `day`. If it shows that twice, it is the first. If it
-- jumps over it, it is as far behind the jump as the time was behind the jump's start.
function dates.instant_of(timezone, day, time)
  local shown = day * DAY_MS + time
  local before, after = offset_at(timezone, shown - DAY_MS), offset_at(timezone, shown + DAY_MS)
  local is_after = before ~= after
    and offset_at(timezone, shown - before) ~= before
    and offset_at(timezone, shown - after) == after
  return shown - (is_after and after or before)
end

return dates
