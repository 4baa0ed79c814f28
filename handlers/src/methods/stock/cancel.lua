-- Frees a hold's units if it is held, or marks a hold that has not arrived as cancelled. Returns the hold.

local came_to_nothing = require("store.came_to_nothing")
local current = require("stock.current")
local holds = require("stock.holds")

return function(good_id, hold_id)
  local hold = current.hold(good_id, hold_id)
  if not hold then
    hold = { good_id = good_id, hold_id = hold_id, quantity = 0 }
    holds.store_cancelled({ hold })
    return hold
  end
  holds.require_outside_cart(hold, "CancelCart")
  if hold.state ~= "held" then
    return came_to_nothing(hold, "the hold is %s already", hold.state)
  end
  holds.enter(hold, "cancelled")
  return hold
end
