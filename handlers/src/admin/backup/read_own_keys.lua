-- Returns the list that own_keys.rs describes.

local call = require("store.call")
local keys = require("store.keys")

return function()
  return call("SMEMBERS", keys.own_key_starts)
end
