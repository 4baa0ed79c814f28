-- Gives the store this id, and notes the backup that it is `importing`, or with nil, that it is whole.

local keys = require("keys")

return function(store_id, importing)
  redis.call("HSET", keys.store, "id", store_id)
  if importing then
    redis.call("HSET", keys.store, "importing", importing)
  else
    redis.call("HDEL", keys.store, "importing")
  end
  return true
end
