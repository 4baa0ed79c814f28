-- Returns a hold, or nil.

local current = require("stock.current")

return function(good_id, hold_id)
  return current.hold(good_id, hold_id) or nil
end
