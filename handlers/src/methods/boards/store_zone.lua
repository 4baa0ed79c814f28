-- Stores a time zone's offsets, with the version of the zone data that they come from. Returns whether it
-- stored them, which it does not if a node with later zone data has stored its own.
--
-- offsets: {second, offset from UTC} for each change of the zone's offset.

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")

-- Such as "2026a". Later versions sort later.
local VERSION = require("boards.zone_data").VERSION

-- The version is a member too. Its score is before every change of offset, so no look-up finds it.
local VERSION_SCORE = "-1"

return function(timezone, offsets)
  local key, entries = keys.zone .. timezone, { VERSION_SCORE, VERSION }
  local is_sound, versions = pcall(call, "ZREVRANGEBYSCORE", key, VERSION_SCORE, VERSION_SCORE)
  if is_sound and versions[1] and versions[1] > VERSION then
    return false
  end
  for _, change in ipairs(offsets) do
    local second = util.digits(change[1])
    table.insert(entries, second)
    table.insert(entries, second .. " " .. util.digits(change[2]))
  end
  call("DEL", key)
  util.write_all("ZADD", key, entries)
  return true
end
