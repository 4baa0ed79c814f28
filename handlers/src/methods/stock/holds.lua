-- Holds, and their transitions. A transition changes the hold, its good's `held` and `released`, and its
-- buyer's count and balance together. Keys are validated first, since Redis rolls nothing back.

local call = require("store.call")
local events = require("stock.events")
local goods = require("stock.goods")
local hash = require("stock.hold_hash")
local keys = require("store.keys")
local payments = require("stock.payments")
local refuse = require("store.refuse")
local util = require("store.util")
local validate = require("store.validate")

-- What entering each state does: the change to the good's `held` and `released` for each of the hold's
-- units, and the event that records it.
local TRANSITIONS = {
  held = { 1, 0, events.HOLD_CREATED },
  confirmed = { -1, 1, events.HOLD_CONFIRMED },
  cancelled = { -1, 0, events.HOLD_CANCELLED },
  expired = { -1, 0, events.HOLD_EXPIRED },
}

local ORIGINS = { order = "Reserve, as an order", cart = "HoldCart, as an item of a cart" }

local holds = {}

local function good_of(hold)
  return goods.find(hold.good_id) or refuse("Conflict", "the hold's good has been deleted from Redis")
end

-- Lists a held hold among those that are to expire.
function holds.add_deadline(hold)
  local deadline = util.digits(hold.expires_at)
  call("ZADD", keys.open_holds .. hold.good_id, deadline, hold.hold_id)
  call("ZADD", keys.good_deadlines, "LT", deadline, hold.good_id)
end

-- Fails if a damaged key would stop the hold from entering `state`, other than its buyer's count.
function holds.validate_keys(hold, state)
  good_of(hold)
  validate.key_type("ZCARD", keys.open_holds .. hold.good_id)
  if state == "held" then
    validate.key_type("ZCARD", keys.good_deadlines)
  elseif state ~= "confirmed" then
    payments.require_repayable(hold)
  end
end

-- Puts a hold whose keys are validated in `state`, and moves its units. `details` are for the event.
function holds.apply(hold, state, details)
  local good, transition = good_of(hold), TRANSITIONS[state]
  local held, released = transition[1] * hold.quantity, transition[2] * hold.quantity
  if hold.user_id and held + released ~= 0 then
    goods.count_for(good.id, hold.user_id, held + released)
  end
  if state == "held" then
    holds.add_deadline(hold)
    payments.set_price(hold, good)
  else
    call("ZREM", keys.open_holds .. good.id, hold.hold_id)
  end
  hold.state = state
  hash.save(hold)
  good.held, good.released = good.held + held, good.released + released
  goods.moved(
    good,
    transition[3],
    hold.user_id,
    hold.hold_id,
    hold.quantity,
    payments.describe(hold, details)
  )
  if state == "held" then
    payments.charge(hold)
  elseif state ~= "confirmed" then
    payments.repay(hold, hold.quantity)
  end
end

function holds.enter(hold, state)
  holds.validate_keys(hold, state)
  holds.apply(hold, state, state == "held" and { expires_at = hold.expires_at } or nil)
end

-- Gives a held hold, whose keys are validated, a later deadline.
function holds.extend(hold, expires_at)
  hold.expires_at = expires_at
  holds.add_deadline(hold)
  hash.save(hold)
  local details = payments.describe(hold, { expires_at = expires_at })
  goods.moved(good_of(hold), events.HOLD_EXTENDED, hold.user_id, hold.hold_id, hold.quantity, details)
end

-- Puts some units of a confirmed hold back on sale.
function holds.refund(hold, units)
  local good = good_of(hold)
  payments.require_repayable(hold)
  if hold.user_id then
    goods.count_for(good.id, hold.user_id, -units)
  end
  -- A refund renews the hold's time in Redis. The event therefore describes the whole hold, so that healing
  -- can restore it when its earlier events are too old to be replayed.
  local details =
    { quantity = hold.quantity, refunded = hold.refunded, origin = hold.origin, expires_at = hold.expires_at }
  hold.refunded = hold.refunded + units
  hold.state = hold.refunded >= hold.quantity and "refunded" or "confirmed"
  hash.save(hold)
  good.released = good.released - units
  goods.moved(good, events.HOLD_REFUNDED, hold.user_id, hold.hold_id, units, payments.describe(hold, details))
  payments.repay(hold, units)
end

-- Refuses to repeat a hold unless it has this origin, user and quantity. `origin` is nil for a plain one.
function holds.require_same(hold, origin, user_id, quantity)
  if hold.origin ~= origin then
    local message = "a hold with this id was made another way: by %s"
    refuse("Conflict", message, ORIGINS[hold.origin] or "Hold or CancelHold")
  elseif hold.user_id ~= user_id or hold.quantity ~= quantity then
    refuse("Conflict", "a hold with this id was made for another user or quantity")
  end
end

-- Refuses to treat an item of a cart alone, and names the method for the whole cart.
function holds.require_outside_cart(hold, method)
  if hold.origin == "cart" then
    refuse("Conflict", "this hold is an item of a cart: use %s", method)
  end
end

return holds
