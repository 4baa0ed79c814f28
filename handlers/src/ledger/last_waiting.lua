-- Returns {batch's name, number of events} of the newest entry that has events for the ledger, or nil.

local call = require("store.call")
local keys = require("store.keys")

return function()
  local entry = call("XREVRANGE", keys.journal, "+", "-", "COUNT", 1)[1]
  while entry and entry[2][4] == "0" do
    entry = call("XREVRANGE", keys.journal, "(" .. entry[1], "-", "COUNT", 1)[1]
  end
  return entry and { entry[2][2], tonumber(entry[2][4]) }
end
