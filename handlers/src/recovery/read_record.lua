-- Returns the partition's record.

local store_record = require("store.store_record")
local take_step = require("recovery.take_step")

return function(healer, step)
  take_step(healer, step)
  return store_record.read()
end
