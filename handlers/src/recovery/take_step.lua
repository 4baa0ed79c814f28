-- Refuses the present call unless it is the next step of the healer whose turn it is.

local refuse = require("store.refuse")
local store_record = require("store.store_record")
local writer = require("store.writer")

return function(healer, step)
  writer.require_writable()
  local record = store_record.read()
  if record.healer ~= healer or record.healer_step ~= step - 1 then
    refuse("Conflict", "another healer has taken over, or Redis has changed again")
  end
  store_record.write({ healer_step = step })
end
