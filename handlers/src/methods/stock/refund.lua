-- Takes back `quantity` units of a confirmed hold, or with nil, all that are left. Returns the hold.
--
-- is_withdrawn: true if the units are not to go back on sale. caller: the name of the caller's token, or nil.
-- if_refunded: nil, or the units that must have been refunded so far.

local came_to_nothing = require("store.came_to_nothing")
local current = require("stock.current")
local holds = require("stock.holds")
local refuse = require("store.refuse")

return function(good_id, hold_id, quantity, is_withdrawn, if_refunded, caller)
  local hold = current.existing_hold(good_id, hold_id)
  local left, was_sold = hold.quantity - hold.refunded, hold.state == "confirmed" or hold.state == "refunded"
  if if_refunded and if_refunded ~= hold.refunded then
    refuse("Conflict", "%d of the hold's %d units are refunded by now", hold.refunded, hold.quantity)
  elseif was_sold and quantity and quantity > left then
    refuse("Conflict", "only %d of the hold's %d units are left to refund", left, hold.quantity)
  elseif hold.state ~= "confirmed" then
    return came_to_nothing(hold, "there is nothing to refund: the hold is %s", hold.state)
  end
  holds.refund(hold, quantity or left, not is_withdrawn, caller)
  return hold
end
