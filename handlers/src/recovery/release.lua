-- Lets the partition serve, and returns true. `last` is {number, id} of the ledger's last event, or nil.

local store_record = require("store.store_record")
local take_step = require("recovery.take_step")

return function(healer, step, last)
  take_step(healer, step)
  store_record.write({
    phase = false,
    healer = false,
    healer_step = false,
    healer_until = false,
    backlog = 0,
    last_seq = last and last[1] or 0,
    last_event = last and last[2] or false,
  })
  return true
end
