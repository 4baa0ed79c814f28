-- Sells a hold's units if it is held. Returns the hold.

local current = require("stock.current")
local holds = require("stock.holds")

return function(good_id, hold_id)
  local hold = current.existing_hold(good_id, hold_id)
  holds.require_outside_cart(hold, "ConfirmCart")
  if hold.state == "held" then
    holds.enter(hold, "confirmed")
  end
  return hold
end
