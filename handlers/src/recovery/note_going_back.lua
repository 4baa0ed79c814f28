-- Notes that the partition has lost writes, and is being healed. Returns true.

local batch = require("store.batch")
local store_record = require("store.store_record")
local take_step = require("recovery.take_step")

return function(healer, step)
  take_step(healer, step)
  store_record.write({ phase = "healing", went_back_at = batch.now() })
  return true
end
