-- Returns those of these time zones that this partition has stored, for a board or for a good.

local call = require("store.call")
local keys = require("store.keys")

return function(names)
  local stored = {}
  for _, name in ipairs(names) do
    stored[#stored + 1] = call("EXISTS", keys.zone .. name) == 1 and name or nil
  end
  return stored
end
