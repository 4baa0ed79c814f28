-- Frees a hold's units if it is held, or marks a hold that has not arrived as cancelled. Returns the hold.

local current = require("stock.current")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")

return function(good_id, hold_id)
  local hold = current.hold(good_id, hold_id)
  if not hold then
    hold = { good_id = good_id, hold_id = hold_id, quantity = 0, state = "cancelled" }
    hold_hash.save(hold)
  end
  holds.require_outside_cart(hold, "CancelCart")
  if hold.state == "held" then
    holds.enter(hold, "cancelled")
  end
  return hold
end
