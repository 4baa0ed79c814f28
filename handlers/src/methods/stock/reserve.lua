-- Sells `quantity` units, all or none. Returns how many were sold. `user_id` may be nil.

local balances = require("wallets.balances")
local came_to_nothing = require("store.came_to_nothing")
local current = require("stock.current")
local goods = require("stock.goods")
local tallies = require("stock.tallies")

local RESERVED = require("stock.events").RESERVED
local refusal_reason, moved = goods.refusal_reason, goods.moved

return function(good_id, user_id, quantity)
  local good = current.good(good_id)
  local reason = quantity == 0 and "the quantity is 0" or refusal_reason(good, user_id, quantity)
  if reason then
    return came_to_nothing(0, "nothing was sold: %s", reason)
  end
  if user_id then
    tallies.add_purchase(good, user_id, quantity)
  end
  good.released = good.released + quantity
  moved(good, RESERVED, user_id, nil, quantity, user_id and good.tally and { tally = good.tally })
  local rules = good.rules
  if rules and rules.price then
    balances.debit(rules.currency, user_id, rules.price * quantity)
  end
  return quantity
end
