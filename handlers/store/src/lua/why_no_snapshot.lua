-- Returns why this user cannot ask Redis for a snapshot, or nil.

local permissions = require("store.permissions")

return function()
  return permissions.why_not("REPLCONF") or permissions.why_not("PSYNC", "?", "-1")
end
