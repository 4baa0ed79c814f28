-- Returns {next cursor, items, expiry time or -1}: about `count` items of a key, from `cursor`. The last
-- has the next cursor "0". Returns nil if the key is gone, or is of another type and so not ours.

local batch = require("store.batch")
local call = require("store.call")
local util = require("store.util")

local SCANS = { hash = "HSCAN", set = "SSCAN", zset = "ZSCAN" }

return function(name, kind, cursor, count)
  local key = batch.prefix .. name
  local chunk
  if call("TYPE", key).ok ~= kind then
    return nil
  elseif kind == "string" then
    chunk = { "0", { call("GET", key) } }
  elseif kind == "list" then
    local after = cursor + count
    local items = call("LRANGE", key, cursor, util.digits(after - 1))
    chunk = { after < call("LLEN", key) and util.digits(after) or "0", items }
  else
    chunk = call(SCANS[kind], key, cursor, "COUNT", count)
  end
  chunk[3] = call("PEXPIRETIME", key)
  return chunk
end
