-- Makes this healer's turn last for another `lease_ms`. Returns whether it still was its turn.

local batch = require("store.batch")
local store_record = require("store.store_record")
local writer = require("store.writer")

return function(healer, lease_ms)
  writer.require_writable()
  local has_turn = store_record.read().healer == healer
  if has_turn then
    store_record.write({ healer_until = batch.now() + lease_ms })
  end
  return has_turn
end
