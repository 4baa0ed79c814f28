-- Sells `quantity` units, all or none, as a confirmed hold. Returns them, or 0. `user_id` may be nil.

local goods = require("stock.goods")
local holds = require("stock.holds")

return function(good_id, order_id, user_id, quantity)
  local good, order = goods.current(good_id), holds.current(good_id, order_id)
  if order then
    holds.require_same(order, "order", user_id, quantity)
    return order.state == "refunded" and 0 or quantity
  elseif quantity == 0 or goods.refusal_reason(good, user_id, quantity) then
    return 0
  end
  if user_id then
    goods.count_for(good_id, user_id, quantity)
  end
  require("stock.hold_hash").save({
    good_id = good_id,
    hold_id = order_id,
    user_id = user_id,
    quantity = quantity,
    state = "confirmed",
    origin = "order",
  })
  good.released = good.released + quantity
  goods.moved(good, require("stock.events").RESERVED, user_id, order_id, quantity)
  return quantity
end
