-- Sets units aside, or finds that this hold was made before. Returns the `Hold`. `user_id` may be nil.

local batch = require("store.batch")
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
    else
      hold.expires_at = batch.now() + life_seconds * 1000
      holds.enter(hold, "held")
    end
  elseif hold.quantity == 0 then
    -- A CancelHold overtook this call and left a cancelled hold, which now gets its user and quantity.
    hold.user_id, hold.quantity = user_id, quantity
    hold_hash.save(hold)
  else
    holds.require_same(hold, nil, user_id, quantity)
  end
  return hold
end
