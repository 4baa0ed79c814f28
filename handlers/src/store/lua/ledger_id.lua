-- Returns the id of the store's ledger, or nil. If Redis has lost the record, the node's copy stands.

local batch = require("store.batch")
local keys = require("keys")

return function()
  local format, ledger = unpack(redis.call("HMGET", keys.store, "format", "ledger"))
  if not format then
    return batch.node.store.ledger
  end
  return ledger or nil
end
