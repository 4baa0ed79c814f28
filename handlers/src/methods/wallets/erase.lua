-- Passes an erased user's balances to the pseudonym, as walk.lua of the erasure asks.
--
-- That is a debit and a credit, so the ledger says which pseudonym has the money. An erasure that is repeated
-- cannot know that one. It only deletes the balance, and healing then brings back the pseudonym's.

local balances = require("wallets.balances")
local call = require("store.call")
local keys = require("store.keys")

local LARGEST_AMOUNT = require("limits").EXACT_INTEGER

local erase = {}

function erase.balances(currency, erasure)
  if erasure.is_repeat then
    return call("HDEL", keys.balances .. currency, erasure.user_id)
  end
  local work = 0
  while balances.of(currency, erasure.user_id) > 0 do
    local amount = math.min(balances.of(currency, erasure.user_id), LARGEST_AMOUNT)
    balances.require_repayable(currency, erasure.pseudonym)
    balances.debit(currency, erasure.user_id, amount, nil, { reason = "EraseUser" })
    balances.credit(currency, erasure.pseudonym, amount, nil, { reason = "EraseUser" })
    work = work + 2
  end
  return work
end

return { erase = erase }
