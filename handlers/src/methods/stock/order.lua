-- Sells `quantity` units, all or none, as a confirmed hold. Returns them, or 0. `user_id` may be nil.

local came_to_nothing = require("store.came_to_nothing")
local current = require("stock.current")
local events = require("stock.events")
local goods = require("stock.goods")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")
local payments = require("stock.payments")
local tallies = require("stock.tallies")

return function(good_id, order_id, user_id, quantity)
  local good, order = current.good(good_id), current.hold(good_id, order_id)
  if order then
    holds.require_same(order, "order", user_id, quantity)
    return came_to_nothing(order.state == "refunded" and 0 or quantity, "this order was made before")
  end
  local reason = quantity == 0 and "the quantity is 0" or goods.refusal_reason(good, user_id, quantity)
  if reason then
    return came_to_nothing(0, "nothing was sold: %s", reason)
  end
  if user_id then
    tallies.add_purchase(good, user_id, quantity)
  end
  order = {
    good_id = good_id,
    hold_id = order_id,
    user_id = user_id,
    quantity = quantity,
    state = "confirmed",
    origin = "order",
  }
  holds.begin(order, good)
  hold_hash.save(order)
  good.released = good.released + quantity
  goods.moved(good, events.RESERVED, user_id, order_id, quantity, holds.describe(order))
  payments.charge(order)
  return quantity
end
