-- For unit tests: returns a counter's value.

local call = require("store.call")
local keys = require("store.keys")

return function(counter)
  return tonumber(call("GET", keys.counter .. counter) or 0)
end
