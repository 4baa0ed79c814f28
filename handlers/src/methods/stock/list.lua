-- Returns for each id in `members` a list that has its `Stock`, or is empty if there is no such good.

local current = require("stock.current")
local goods = require("stock.goods")

return function(members)
  local stocks = {}
  for position, id in ipairs(members) do
    local good = current.good(id)
    stocks[position] = { good and goods.view(good) or nil }
  end
  return stocks
end
