-- Returns the number of this partition's events that wait for the ledger, or nil if there is no ledger.

local keys = require("keys")

return function()
  local ledger, backlog = unpack(redis.call("HMGET", keys.store, "ledger", "backlog"))
  return ledger and (tonumber(backlog) or 0) or nil
end
