-- Refuses callers' writes for the next `millis`, or ends the pause if that is 0. Returns whether writes were
-- still paused.

local batch = require("store.batch")
local store_record = require("store.store_record")
local writer = require("store.writer")

return function(millis)
  writer.require_writable_even_if_full()
  local paused_until = store_record.read().paused_until or 0
  store_record.write({ paused_until = millis > 0 and batch.now() + millis })
  return paused_until > batch.now()
end
