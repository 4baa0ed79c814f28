-- Takes from a balance, and returns it. `reason` and `caller` may be nil.

local balances = require("wallets.balances")

return function(currency, user_id, amount, reason, caller)
  balances.require_funds(currency, user_id, amount)
  return balances.debit(currency, user_id, amount, nil, { reason = reason or "Debit", caller = caller })
end
