-- Ends the partition's healing, and returns true. `last_event` is the id of the ledger's last event, or nil.

local store_record = require("store.store_record")
local take_step = require("healing.take_step")

return function(healer, step, last_event)
  take_step(healer, step)
  store_record.write({
    healing = false,
    healer = false,
    healer_step = false,
    healer_until = false,
    restored_at_seq = false,
    last_event = last_event,
  })
  return true
end
