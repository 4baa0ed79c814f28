-- Puts the partition in the phase `to`, if it still is in the phase `from` and on the Redis `server_id`.
-- Returns whether it was.

local store_record = require("store.store_record")
local writer = require("store.writer")

return function(server_id, from, to)
  writer.require_writable()
  local record = store_record.read()
  local is_as_seen = record.server_id == server_id and (record.phase or "serving") == from
  if is_as_seen and record.ledger then
    store_record.write({ phase = to, healer = false })
  end
  return is_as_seen
end
