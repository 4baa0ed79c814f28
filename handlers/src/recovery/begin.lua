-- Makes it this healer's turn for `lease_ms`, and returns the id of the Redis that the partition is on.
-- Returns nil if the partition needs no healer, or has another.

local batch = require("store.batch")
local store_record = require("store.store_record")
local writer = require("store.writer")

return function(healer, lease_ms)
  writer.require_writable()
  local record = store_record.read()
  local is_taken = record.healer and (record.healer_until or 0) > batch.now()
  if is_taken or record.phase ~= "unchecked" and record.phase ~= "healing" then
    return nil
  end
  local server_id = record.server_id or batch.node().server_id
  store_record.write({
    server_id = server_id,
    healer = healer,
    healer_step = 0,
    healer_until = batch.now() + lease_ms,
  })
  return server_id
end
