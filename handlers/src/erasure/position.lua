-- Returns the number up to which the partition has undergone the erasures of the ledger with this id.

local call = require("store.call")
local keys = require("store.keys")
local validate = require("store.validate")

return function(ledger)
  return validate.integer(call("HGET", keys.erasures, ledger) or 0, keys.erasures, "the ledger's number")
end
