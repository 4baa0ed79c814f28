-- Sells a hold's units if it is held. Returns the hold.

local came_to_nothing = require("store.came_to_nothing")
local current = require("stock.current")
local holds = require("stock.holds")

return function(good_id, hold_id)
  local hold = current.existing_hold(good_id, hold_id)
  holds.require_outside_cart(hold, "ConfirmCart")
  if hold.state ~= "held" then
    return came_to_nothing(hold, "the hold is %s already", hold.state)
  end
  holds.enter(hold, "confirmed")
  return hold
end
