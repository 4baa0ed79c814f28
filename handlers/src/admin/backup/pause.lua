-- Refuses callers' writes for the next `millis`, or ends the pause if that is 0. Returns whether writes were
-- still paused.

local batch = require("store.batch")
local store_record = require("store.store_record")

return function(millis)
  local paused_until = store_record.read().paused_until or 0
  -- The deletion comes first: a Redis whose memory is full allows it, and then allows the script's later
  -- writes too.
  store_record.write({ paused_until = false })
  if millis > 0 then
    store_record.write({ paused_until = batch.now() + millis })
  end
  return paused_until > batch.now()
end
