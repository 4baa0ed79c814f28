-- Adds `units`, which may be negative, to a good's total. Returns its `Stock`.

local already_so = require("store.already_so")
local current = require("stock.current")
local goods = require("stock.goods")
local refuse = require("store.refuse")

local MOST_UNITS = require("limits").EXACT_INTEGER

return function(good_id, units)
  local good = current.good(good_id) or refuse("NotFound", 'there is no such good as "%s"', good_id)
  if units > MOST_UNITS - good.total then
    refuse("LimitExceeded", "the total would be above %d, the limit", MOST_UNITS)
  elseif units < 0 then
    goods.require_covered(good, good.total + units)
  end
  if units == 0 then
    already_so(nil, "there are no units to add")
  else
    goods.change_settings(good, good.total + units, good.rules, units)
  end
  goods.enter_in_list(good_id)
  return goods.view(good)
end
