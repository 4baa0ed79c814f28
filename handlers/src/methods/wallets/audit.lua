-- Returns the `Stored` of audit.rs.

local balances = require("wallets.balances")
local call = require("store.call")
local keys = require("store.keys")

return function(currency, user_id)
  local ledger = call("HGET", keys.currencies, currency)
  return {
    balance = select(2, balances.of(currency, user_id)),
    ledger = ledger or nil,
    is_known_currency = ledger ~= false,
    -- An erasure's progress is named after its pseudonym.
    is_being_renamed = call("EXISTS", keys.erasure_progress .. user_id) == 1,
  }
end
