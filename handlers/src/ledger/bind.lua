-- Makes `id` the partition's ledger if it has none, or if it `replaces` one. Returns the id that it has.

local keys = require("keys")
local writer = require("store.writer")

return function(id, replaces)
  local bound = redis.call("HGET", keys.store, "ledger")
  if bound == id or bound and not replaces then
    return bound
  elseif writer.failure then
    require("store.refuse")("Unavailable", "Redis takes no writes: %s", writer.failure)
  end
  redis.call("HSET", keys.store, "ledger", id)
  return id
end
