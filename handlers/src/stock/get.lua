-- Returns a good's stock, or nil.

local goods = require("stock.goods")

return function(id)
  local good = goods.current(id)
  return good and goods.view(good) or nil
end
