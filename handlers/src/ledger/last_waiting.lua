-- Returns {batch's name, number of events} of the newest entry that waits for the ledger, or nil.

local call = require("store.call")
local keys = require("keys")

return function()
  local entry = call("XREVRANGE", keys.journal, "+", "-", "COUNT", 1)[1]
  return entry and { entry[2][2], tonumber(entry[2][4]) }
end
