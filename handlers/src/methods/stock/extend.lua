-- Has a hold last at least `life_seconds` from now, if it is held. Returns the hold.

local batch = require("store.batch")
local current = require("stock.current")
local holds = require("stock.holds")

return function(good_id, hold_id, life_seconds)
  local hold, expires_at = current.existing_hold(good_id, hold_id), batch.now() + life_seconds * 1000
  holds.require_outside_cart(hold, "ExtendCart")
  if hold.state == "held" and expires_at > hold.expires_at then
    holds.validate_keys(hold, "held")
    holds.extend(hold, expires_at)
  end
  return hold
end
