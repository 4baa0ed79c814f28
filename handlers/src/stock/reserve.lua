-- Sells `quantity` units, all or none. Returns how many.

local goods = require("stock.goods")

local current, obstacle, moved = goods.current, goods.obstacle, goods.moved

return function(id, user_id, quantity)
  local good = current(id)
  if quantity == 0 or obstacle(good, user_id, quantity) then
    return 0
  end
  if user_id then
    goods.count_for(good, user_id, quantity)
  end
  good.released = (good.released or 0) + quantity
  moved(good, "reserved", user_id, nil, quantity)
  return quantity
end
