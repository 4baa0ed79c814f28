-- Returns the partition's ledger and the last event number drained to it, or nil if it has no ledger.

local keys = require("keys")

return function()
  local ledger, last_seq = unpack(redis.call("HMGET", keys.store, "ledger", "last_seq"))
  return ledger and { id = ledger, last_seq = tonumber(last_seq) or 0 } or nil
end
