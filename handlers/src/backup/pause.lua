-- Refuses callers' writes for the next `millis`, or no longer if that is 0. Returns whether they were
-- still paused.

local batch = require("store.batch")
local keys = require("keys")
local util = require("store.util")

return function(millis)
  local paused_until = tonumber(redis.call("HGET", keys.store, "paused_until")) or 0
  -- A Redis whose memory is full allows a deletion, and after it the rest.
  redis.call("HDEL", keys.store, "paused_until")
  if millis > 0 then
    redis.call("HSET", keys.store, "paused_until", util.digits(batch.now() + millis))
  end
  return paused_until > batch.now()
end
