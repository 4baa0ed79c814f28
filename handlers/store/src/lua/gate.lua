-- The one way to Redis. Every command of the library goes through here, and so does every write.

local refuse = require("store.refuse")

local redis_pcall = redis.pcall

-- What runs a command. Choosing it here, once, spares each command of a plain call a test.
local run = redis_pcall

local gate = {
  -- Runs a command that is not to be intercepted. It returns an error as {err}.
  pass = redis_pcall,
}

-- Runs a command, as `redis.call` does. A failure names the key, which Redis's own error does not.
function gate.call(...)
  local reply = run(...)
  -- Most writes answer 0 or 1, which is quicker to see than a type.
  if reply ~= 0 and reply ~= 1 and type(reply) == "table" and reply.err then
    local command, key = ...
    refuse("Internal", "%s failed%s: %s", command, key and " on the key " .. key or "", reply.err)
  end
  return reply
end

-- Has `interceptor` run the commands from now on, in the manner of `gate.pass`. Nil ends that.
function gate.intercept(interceptor)
  run = interceptor or redis_pcall
end

return gate
