-- Returns whether the journal is rid of the entries that it had when the erasure `job` finished here.
--
-- The first call notes where those entries end, since the journal of a busy store is never empty.

local call = require("store.call")
local constants = require("erasure.constants")
local keys = require("store.keys")

return function(job)
  local progress = keys.erasure_progress .. job
  local erase, last_id = unpack(call("HMGET", progress, "erase", "last_stream_id"))
  if erase ~= constants.FINISHED then
    return false
  elseif not last_id then
    local newest = call("XREVRANGE", keys.journal, "+", "-", "COUNT", 1)[1]
    last_id = newest and newest[1] or "0-0"
    call("HSET", progress, "last_stream_id", last_id)
  end
  return #call("XRANGE", keys.journal, "-", last_id, "COUNT", 1) == 0
end
