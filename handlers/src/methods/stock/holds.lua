-- Holds, and their transitions. A transition changes the hold, its good's `held` and `released`, and its
-- buyer's count and balance together. Keys are validated first, since Redis rolls nothing back.

local call = require("store.call")
local deletions = require("stock.deletions")
local events = require("stock.events")
local goods = require("stock.goods")
local hash = require("stock.hold_hash")
local keys = require("store.keys")
local payments = require("stock.payments")
local refuse = require("store.refuse")
local tallies = require("stock.tallies")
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
  return goods.find(hold.good_id) or refuse("Conflict", "the hold's good has been deleted")
end

-- The hold as it is stored, even if its time is up, or false. The second value says whether there is a hold
-- with this id that does not count, since its good was deleted and a new one has taken that good's id.
function holds.load(good_id, hold_id)
  local hold = hash.load(good_id, hold_id)
  if hold and hold.state ~= "held" and deletions.has_replaced(goods.find(good_id), hold) then
    return false, true
  end
  return hold, false
end

-- Takes the place of any hold that `holds.load` has passed over.
local function join_good(hold, good)
  if good.first_tally then
    hash.delete(hold.good_id, hold.hold_id)
  end
  hold.tally = good.tally
end

-- Gives a new hold or order, whose units are counted, the tally and the price that its good has now.
function holds.begin(hold, good)
  join_good(hold, good)
  if good.rules then
    hold.price, hold.currency = good.rules.price, good.rules.currency
  end
end

-- Stores new holds as cancelled, since a cancel has overtaken them.
function holds.store_cancelled(new_holds)
  local their_goods = {}
  for place, hold in ipairs(new_holds) do
    their_goods[place] = goods.find(hold.good_id) or { tally = deletions.next_tally(hold.good_id) }
  end
  for place, hold in ipairs(new_holds) do
    join_good(hold, their_goods[place])
    hold.state = "cancelled"
    hash.save(hold)
  end
end

-- The `details` of an event of the hold, which may be nil, with its price and tally. Each event has those,
-- since healing may replay it without the earlier ones.
function holds.describe(hold, details)
  if hold.price or hold.tally then
    details = details or {}
    details.price, details.currency, details.tally = hold.price, hold.currency, hold.tally
  end
  return details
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
  if state == "held" and hold.user_id then
    tallies.add_purchase(good, hold.user_id, hold.quantity)
  elseif held + released < 0 then
    tallies.take_back(good, hold, hold.quantity)
  end
  if state == "held" then
    holds.add_deadline(hold)
    holds.begin(hold, good)
  else
    call("ZREM", keys.open_holds .. good.id, hold.hold_id)
  end
  hold.state = state
  hash.save(hold)
  good.held, good.released = good.held + held, good.released + released
  goods.moved(good, transition[3], hold.user_id, hold.hold_id, hold.quantity, holds.describe(hold, details))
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
  local details = holds.describe(hold, { expires_at = expires_at })
  goods.moved(good_of(hold), events.HOLD_EXTENDED, hold.user_id, hold.hold_id, hold.quantity, details)
end

-- Takes back some units of a confirmed hold. `caller` is the name of the caller's token, or nil.
function holds.refund(hold, units, is_restocked, caller)
  local good = good_of(hold)
  payments.require_repayable(hold)
  tallies.take_back(good, hold, units)
  -- A refund renews the hold's time in Redis. The event therefore describes the whole hold, so that healing
  -- can restore it when its earlier events are too old to be replayed.
  local details = {
    quantity = hold.quantity,
    refunded = hold.refunded,
    origin = hold.origin,
    expires_at = hold.expires_at,
    caller = caller,
  }
  hold.refunded = hold.refunded + units
  hold.state = hold.refunded >= hold.quantity and "refunded" or "confirmed"
  hash.save(hold)
  good.released = good.released - units
  goods.moved(good, events.HOLD_REFUNDED, hold.user_id, hold.hold_id, units, holds.describe(hold, details))
  payments.repay(hold, units)
  if not is_restocked then
    goods.change_settings(good, good.total - units, good.rules, -units)
  end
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
