-- Sets units aside, or finds that this hold was made before. Returns the `Hold`. `user_id` may be nil.

local batch = require("store.batch")
local came_to_nothing = require("store.came_to_nothing")
local current = require("stock.current")
local goods = require("stock.goods")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")

return function(good_id, hold_id, user_id, quantity, life_seconds)
  local good = current.good(good_id)
  local hold = current.hold(good_id, hold_id)
  if not hold then
    hold = { good_id = good_id, hold_id = hold_id, user_id = user_id, quantity = quantity }
    hold.reason = goods.refusal_reason(good, user_id, quantity)
    if hold.reason then
      hold.state = "refused"
      return came_to_nothing(hold, "the hold is refused: %s", hold.reason)
    end
    hold.expires_at = batch.now() + life_seconds * 1000
    holds.enter(hold, "held")
    return hold
  elseif hold.quantity == 0 then
    -- A CancelHold overtook this call and left a cancelled hold, which now gets its user and quantity.
    came_to_nothing(hold, "the hold is cancelled already")
    hold.user_id, hold.quantity = user_id, quantity
    hold_hash.save(hold)
    return hold
  end
  holds.require_same(hold, nil, user_id, quantity)
  return came_to_nothing(hold, "the hold is %s already", hold.state)
end
