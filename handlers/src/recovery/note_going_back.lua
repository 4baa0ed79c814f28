-- Notes that the partition has lost writes, and is being healed. Returns true.

return function(healer, step)
  require("recovery.take_step")(healer, step)
  require("store.store_record").write({ phase = "healing", went_back_at = require("store.batch").now() })
  return true
end
