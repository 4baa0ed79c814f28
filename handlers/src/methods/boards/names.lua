-- Returns the names of this partition's boards.

local call = require("store.call")
local keys = require("store.keys")

return function()
  return call("SMEMBERS", keys.boards)
end
