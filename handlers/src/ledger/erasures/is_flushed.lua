-- Returns whether a database that flushes within `delay_ms` has the changes of the erasure `job` on disk.
--
-- The wait begins at the first call, and again whenever the ledger `has_changed` rows.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("keys")
local util = require("store.util")

return function(job, delay_ms, has_changed)
  local progress = keys.erasure_progress .. job
  local erase, flushed_at = unpack(call("HMGET", progress, "erase", "flushed_at"))
  if erase ~= require("erasure.constants").FINISHED then
    return false
  elseif has_changed or not flushed_at then
    call("HSET", progress, "flushed_at", util.digits(batch.now() + delay_ms))
    return false
  end
  return batch.now() >= require("store.validate").integer(flushed_at, progress, "the time of the flush")
end
