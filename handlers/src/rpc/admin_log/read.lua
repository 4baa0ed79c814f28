-- Returns {entries, next number or 0}: up to `count` of the `StoredEntry` of entry.rs, newest first, from the
-- number `first`, or from the newest if that is nil. Either bound of their time may be nil.

local blocks = require("admin_log.blocks")
local call = require("store.call")
local validate = require("store.validate")
local digits = require("store.util").digits

local KEPT_CALLS = require("admin_log.constants").KEPT_CALLS

-- A page ends after so many numbers that give no row. Replays leave such gaps, and so does `until_ms`.
local MOST_MISSES = 2000

local function read_entry(number)
  local key, field = blocks.key_of(number), digits(number)
  local stored = call("HMGET", key, field, field .. ":user", field .. ":params", field .. ":more")
  local text, user, params, more = unpack(stored)
  if not text then
    return nil
  end
  local errorcode, at, anonymous = text:match("^(%d+):(%d+):(.*)$")
  return {
    at = validate.time(at, key, field),
    errorcode = validate.integer(errorcode, key, field),
    anonymous = anonymous,
    user = user or nil,
    params = params or nil,
    is_unfinished = more ~= false,
  }
end

-- The number at which to go on from an entry that is too late. It leaps a block if all of that is too late.
local function before(number, until_ms)
  local far = number > blocks.ENTRIES and read_entry(number - blocks.ENTRIES)
  return far and far.at >= until_ms and number - blocks.ENTRIES or number - 1
end

return function(first, count, since_ms, until_ms)
  local last = blocks.last_number()
  local number, oldest = math.min(first or last, last), math.max(last - KEPT_CALLS + 1, 1)
  local entries, misses = {}, 0
  while number >= oldest and #entries < count and misses < MOST_MISSES do
    local entry = read_entry(number)
    if not entry then
      number, misses = number - 1, misses + 1
    elseif until_ms and entry.at >= until_ms then
      number, misses = before(number, until_ms), misses + 1
    elseif since_ms and entry.at < since_ms then
      return { entries, 0 }
    else
      entries[#entries + 1], number = entry, number - 1
    end
  end
  return { entries, number >= oldest and number or 0 }
end
