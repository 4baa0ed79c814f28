-- Leaves the partition with no ledger. Returns how many events were waiting for one, and are dropped.

local keys = require("keys")

return function()
  local backlog = tonumber(redis.call("HGET", keys.store, "backlog")) or 0
  redis.call("UNLINK", keys.journal)
  redis.call("HDEL", keys.store, "ledger", "backlog", "last_seq", "restored_at_seq")
  return backlog
end
