-- Returns the id of the partition's ledger, after binding the one with `id` as far as `intent` asks.
-- That ledger's events end at `last_seq`.

local keys = require("keys")
local refuse = require("store.refuse")
local writer = require("store.writer")

local function write(command, ...)
  if writer.failure then
    refuse("Unavailable", "Redis takes no writes: %s", writer.failure)
  end
  redis.call(command, keys.store, ...)
end

return function(id, last_seq, intent)
  local bound, restored_at = unpack(redis.call("HMGET", keys.store, "ledger", "restored_at_seq"))
  if bound ~= id then
    if intent == "visit" or bound and intent == "serve" then
      return bound or nil
    end
    write("HSET", "ledger", id, "last_seq", "0")
    write("HDEL", "restored_at_seq")
  elseif restored_at then
    if last_seq > tonumber(restored_at) and intent ~= "replace" then
      local message = "the store is restored from a backup that lacks the ledger's events after seq %s, "
        .. "so their money and stock could be given again: settle those, then accept this ledger with "
        .. "`ranknode replace-ledger`"
      refuse("Conflict", message, restored_at)
    elseif intent == "serve" or intent == "replace" then
      write("HDEL", "restored_at_seq")
    end
  end
  return id
end
