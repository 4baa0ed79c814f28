-- What buyers pay for goods that have a price, and get back. A paid hold keeps the `price` and the `currency`
-- that it was made with, since its good's may change.

local balances = require("wallets.balances")

local LARGEST_AMOUNT = require("limits").EXACT_INTEGER

local payments = {}

-- Whether the user can pay for these units of a good with these `rules`. `bill` is nil, or has by currency
-- what the earlier items of a cart cost, and gets this one's cost too.
function payments.can_pay(rules, user_id, quantity, bill)
  local currency, cost = rules.currency, rules.price * quantity
  if bill then
    cost = cost + (bill[currency] or 0)
    bill[currency] = cost
  end
  return balances.of(currency, user_id) >= cost and cost <= LARGEST_AMOUNT
end

function payments.charge(hold)
  if hold.price then
    balances.debit(hold.currency, hold.user_id, hold.price * hold.quantity, hold.hold_id)
  end
end

-- Refuses the call unless `payments.repay` will work.
function payments.require_repayable(hold)
  if hold.price then
    balances.require_repayable(hold.currency, hold.user_id)
  end
end

function payments.repay(hold, units)
  if hold.price then
    balances.credit(hold.currency, hold.user_id, hold.price * units, hold.hold_id)
  end
end

return payments
