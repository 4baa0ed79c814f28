-- Returns {entries, next number or 0}: up to `count` of the `StoredEntry` of entry.rs, newest first, from the
-- number `first`, or from the newest if that is nil.

local blocks = require("admin_log.blocks")
local call = require("store.call")
local validate = require("store.validate")
local digits = require("store.util").digits

local KEPT_CALLS = require("admin_log.constants").KEPT_CALLS

-- Replays leave gaps in the numbers, and a page ends after so many.
local MOST_GAPS = 2000

local function read_entry(number)
  local key, field = blocks.key_of(number), digits(number)
  local text, user, params = unpack(call("HMGET", key, field, field .. ":user", field .. ":params"))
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
  }
end

return function(first, count)
  local last = blocks.last_number()
  local number, oldest = math.min(first or last, last), math.max(last - KEPT_CALLS + 1, 1)
  local entries, gaps = {}, 0
  while number >= oldest and #entries < count and gaps < MOST_GAPS do
    local entry = read_entry(number)
    entries[#entries + 1], gaps, number = entry, gaps + (entry and 0 or 1), number - 1
  end
  return { entries, number >= oldest and number or 0 }
end
