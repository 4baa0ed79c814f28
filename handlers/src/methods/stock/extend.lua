-- Has a hold last at least `life_seconds` from now, if it is held. Returns the hold.

local already_so = require("store.already_so")
local batch = require("store.batch")
local came_to_nothing = require("store.came_to_nothing")
local current = require("stock.current")
local holds = require("stock.holds")

return function(good_id, hold_id, life_seconds)
  local hold, expires_at = current.existing_hold(good_id, hold_id), batch.now() + life_seconds * 1000
  holds.require_outside_cart(hold, "ExtendCart")
  if hold.state ~= "held" then
    return came_to_nothing(hold, "the hold is %s already", hold.state)
  elseif expires_at <= hold.expires_at then
    return already_so(hold, "the hold lasts at least that long already")
  end
  holds.validate_keys(hold, "held")
  holds.extend(hold, expires_at)
  return hold
end
