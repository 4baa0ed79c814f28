-- For unit tests: adds to a counter, and returns its new value. A negative amount is refused.

local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")

return function(counter, amount)
  if amount < 0 then
    refuse("Conflict", "a counter only rises")
  end
  return call("INCRBY", keys.counter .. counter, amount)
end
