-- Adds to a balance, and returns it. `reason` and `caller` may be nil.

local balances = require("wallets.balances")
local call = require("store.call")
local currencies = require("wallets.currencies")
local keys = require("store.keys")
local refuse = require("store.refuse")
local under_way = require("erasure.under_way")

local MOST_CURRENCIES = require("wallets.limits").CURRENCIES

return function(currency, user_id, amount, reason, caller)
  if under_way.pseudonym_of(user_id) then
    refuse("Conflict", "this user is being erased")
  elseif not currencies.is_known(currency) and call("HLEN", keys.currencies) >= MOST_CURRENCIES then
    refuse("LimitExceeded", "the partition has %d currencies, which is the limit", MOST_CURRENCIES)
  end
  currencies.open(currency)
  balances.require_room(currency, user_id, amount)
  return balances.credit(currency, user_id, amount, nil, { reason = reason or "Credit", caller = caller })
end
