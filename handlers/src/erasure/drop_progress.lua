-- Deletes the progress of an erasure. Returns whether there was any.

local call = require("store.call")
local keys = require("store.keys")

return function(job)
  return call("DEL", keys.erasure_progress .. job) == 1
end
