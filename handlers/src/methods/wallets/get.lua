-- Returns {currency, the user's balance} for each of these currencies.

local balances = require("wallets.balances")
local phase = require("store.phase")

return function(user_id, currencies)
  phase.require_current()
  local found = {}
  for position, currency in ipairs(currencies) do
    found[position] = { currency, (select(2, balances.of(currency, user_id))) }
  end
  return found
end
