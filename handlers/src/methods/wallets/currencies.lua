-- The currencies in which anyone has had a balance in this partition.
--
-- Their hash gives for each the id of the ledger that has had all of its changes, or an empty string. By that
-- an audit tells a balance that is older than the ledger from one that somebody has forged.

local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")
local refuse = require("store.refuse")
local store_record = require("store.store_record")

local found = per_run.cache()

local currencies = {}

function currencies.is_known(currency)
  local cache = found()
  cache[currency] = cache[currency] or call("HEXISTS", keys.currencies, currency) == 1
  return cache[currency]
end

-- Refuses to pay out money that was never paid in here. `recover` can part a record from its currency, and a
-- balance that was stored here could then never be read.
function currencies.require_known(currency)
  if not currencies.is_known(currency) then
    refuse("Conflict", 'the currency "%s" is in another partition, or has been deleted from Redis', currency)
  end
end

-- Comes before new money is credited. It writes only for a currency that nobody has yet, so no later check of
-- a balance can refuse the call.
function currencies.open(currency)
  if not currencies.is_known(currency) then
    local is_new = call("HLEN", keys.balances .. currency) == 0
    call("HSET", keys.currencies, currency, is_new and store_record.for_money().ledger or "")
  end
end

return currencies
