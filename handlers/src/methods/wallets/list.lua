-- Returns the names of the partition's currencies.

local call = require("store.call")
local keys = require("store.keys")
local phase = require("store.phase")

return function()
  phase.require_current()
  return call("HKEYS", keys.currencies)
end
