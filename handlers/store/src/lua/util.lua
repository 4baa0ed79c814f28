-- Ways around the limits of Lua in Redis.

local call = require("store.call")
local limits = require("limits")
local refuse = require("store.refuse")

local format = string.format

local util = {}

-- `unpack` fails near 8,000 values. This is even, so that pairs stay together.
local CHUNK = 2000

-- Most counts are small, and to look one up takes a tenth of the time to print or to parse it.
local DIGITS_OF_SMALL, SMALL_BY_DIGITS = {}, {}
for integer = 0, 1000 do
  DIGITS_OF_SMALL[integer], SMALL_BY_DIGITS[tostring(integer)] = tostring(integer), integer
end
util.SMALL_BY_DIGITS = SMALL_BY_DIGITS

-- An integer's digits. Lua prints only 14 of them, and some releases of Redis write 1e+08.
function util.digits(integer)
  return DIGITS_OF_SMALL[integer] or format("%d", integer)
end

-- Runs `command key items...` for a list of any length.
function util.write_all(command, key, items)
  for first = 1, #items, CHUNK do
    call(command, key, unpack(items, first, math.min(first + CHUNK - 1, #items)))
  end
end

-- Gives a hash these fields of `record`, and deletes those of them that it lacks. `names` are words.
function util.set_fields(key, names, record)
  local values, absent = {}, {}
  for name in names:gmatch("%S+") do
    local value = record[name]
    if value then
      values[#values + 1] = name
      values[#values + 1] = type(value) == "string" and value or util.digits(value)
    else
      absent[#absent + 1] = name
    end
  end
  call("HSET", key, unpack(values))
  util.write_all("HDEL", key, absent)
end

-- The values of any number of a hash's fields, with `false` for those that it lacks.
function util.read_all(key, fields)
  local values = {}
  for first = 1, #fields, CHUNK do
    local chunk = call("HMGET", key, unpack(fields, first, math.min(first + CHUNK - 1, #fields)))
    if #fields <= CHUNK then
      return chunk
    end
    for position = 1, #chunk do
      values[first + position - 1] = chunk[position]
    end
  end
  return values
end

-- Refuses a reply of more rows than the protocol allows.
function util.limit_rows(rows)
  local limit = limits.ROWS
  if rows > limit then
    refuse("LimitExceeded", "the reply would have %d rows: the limit is %d", rows, limit)
  end
end

-- The first and last index of up to `count` rows from `start`, out of `total`. Nothing if there are none.
function util.window(start, count, total)
  local rows = math.min(count, total - start)
  if rows > 0 then
    util.limit_rows(rows)
    return start, start + rows - 1
  end
end

return util
