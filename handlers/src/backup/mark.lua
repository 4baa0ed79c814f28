-- Gives the store this id, and this ledger unless that is nil. Notes the backup that it is `importing`, or
-- with nil, that it is whole.

local keys = require("keys")
local util = require("store.util")

return function(store_id, ledger, importing)
  redis.call("HSET", keys.store, "id", store_id)
  if ledger then
    local seq = util.digits(ledger.last_seq)
    redis.call("HSET", keys.store, "ledger", ledger.id, "last_seq", seq, "restored_at_seq", seq)
  end
  if importing then
    redis.call("HSET", keys.store, "importing", importing)
  else
    redis.call("HDEL", keys.store, "importing")
  end
  return true
end
