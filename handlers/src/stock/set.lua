-- Sets a good's total and rules. Each rule is nil to keep it, or a list of its new value. Returns the stock.

local goods = require("stock.goods")
local refuse = require("store.refuse")

local function chosen(given, stored)
  if given then
    return given[1]
  end
  return stored
end

return function(id, total, per_user_limit, opens_at, closes_at)
  local good = goods.current(id)
  local stored = good or {}
  per_user_limit = chosen(per_user_limit, stored.per_user_limit)
  opens_at, closes_at = chosen(opens_at, stored.opens_at), chosen(closes_at, stored.closes_at)
  local taken = (stored.released or 0) + (stored.held or 0)
  if opens_at and closes_at and closes_at <= opens_at then
    refuse("ParameterNotMatch", "closes_at must be after opens_at")
  elseif total < taken then
    goods.require_settled(good)
    refuse("Conflict", "the total cannot be below the %d units that are sold or held", taken)
  end

  local is_same = stored.total == total
    and stored.per_user_limit == per_user_limit
    and stored.opens_at == opens_at
    and stored.closes_at == closes_at
  if not is_same then
    good = good or goods.add({ id = id, released = 0 })
    good.total, good.per_user_limit = total, per_user_limit
    good.opens_at, good.closes_at = opens_at, closes_at
    goods.moved(good, "stock_set", nil, nil, total)
  end
  return goods.view(good)
end
