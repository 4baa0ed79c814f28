-- Stores a balance as its row has it. `Subject::HEALER` describes the functions.

local call = require("store.call")
local currencies = require("wallets.currencies")
local keys = require("store.keys")
local util = require("store.util")

local heal = {}

-- totals: the currency, the user, the digits of the balance, and whether some of that is older than the
-- ledger.
function heal.restore(totals)
  local currency, user_id, balance, is_older = unpack(totals)
  currencies.open(currency)
  if is_older then
    call("HSET", keys.currencies, currency, "")
  end
  if balance == "0" then
    call("HDEL", keys.balances .. currency, user_id)
  else
    call("HSET", keys.balances .. currency, user_id, balance)
  end
end

-- The row has all of a balance, so its events add nothing.
function heal.replay() end

function heal.forget() end

-- parts: the `Parts` of history.rs.
function heal.subtract(currency, parts, has_row)
  local key = keys.balances .. currency
  -- If this takes back what an erasure moved to its pseudonym, the erasure must walk again.
  call("DEL", keys.erasure_progress .. parts.user_id)
  for _, added in ipairs(has_row and {} or parts.changes) do
    -- A balance may be below 0 until a later debit is taken back too.
    if call("HINCRBY", key, parts.user_id, util.digits(-added)) == 0 then
      call("HDEL", key, parts.user_id)
    end
  end
end

return heal
