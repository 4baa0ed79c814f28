-- Returns a good's stock, or nil.

local current = require("stock.current")
local goods = require("stock.goods")

return function(good_id)
  local good = current.good(good_id)
  return good and goods.view(good) or nil
end
