-- Adds one chunk of a backup to its key. Adding it again changes nothing.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local limits = require("limits")
local refuse = require("store.refuse")
local store_record = require("store.store_record")
local util = require("store.util")
local writer = require("store.writer")

return function(name, kind, offset, expires_at, items)
  local key = batch.prefix .. name
  writer.require_writable()
  if expires_at and expires_at <= batch.now() then
    return true
  elseif kind == "string" then
    call("SET", key, items[1])
    if key:sub(1, #keys.request) == keys.request then
      local longest_ms = limits.REQUEST_TTL_SECONDS * 1000
      store_record.keep_ordinary_ids_until(expires_at or batch.now() + longest_ms)
    end
  elseif kind == "list" then
    local length = call("LLEN", key)
    if length < offset then
      refuse("Conflict", "an earlier part of this list is missing")
    elseif length == offset then
      util.write_all("RPUSH", key, items)
    end
  elseif kind == "zset" then
    for member = 1, #items, 2 do
      items[member], items[member + 1] = items[member + 1], items[member]
    end
    util.write_all("ZADD", key, items)
  else
    util.write_all(kind == "hash" and "HSET" or "SADD", key, items)
  end
  if expires_at then
    call("PEXPIREAT", key, util.digits(expires_at))
  end
  return true
end
