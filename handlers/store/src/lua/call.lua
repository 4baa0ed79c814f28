-- Runs a command, as `redis.call` does. A failure names the key, which Redis's own error does not.
--
-- Every command of the library goes through here, and so does every write.

local refuse = require("store.refuse")

local redis_pcall = redis.pcall

return function(...)
  local reply = redis_pcall(...)
  -- Most writes answer 0 or 1, which is quicker to see than a type.
  if reply ~= 0 and reply ~= 1 and type(reply) == "table" and reply.err then
    local command, key = ...
    refuse("Internal", "%s failed%s: %s", command, key and " on the key " .. key or "", reply.err)
  end
  return reply
end
