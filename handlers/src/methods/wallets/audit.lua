-- Returns the `Stored` of audit.rs.

local balances = require("wallets.balances")
local call = require("store.call")
local keys = require("store.keys")

return function(currency, user_id)
  local _, balance = balances.of(currency, user_id)
  return { balance = balance, ledger = call("HGET", keys.currencies, currency) or nil }
end
