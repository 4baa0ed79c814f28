-- Refuses the present call if a node cannot start on this Redis.

local permissions = require("store.permissions")
local refuse = require("store.refuse")
local store_record = require("store.store_record")

return function()
  local obstacle = permissions.why_any_denied() or store_record.why_other_format()
  if obstacle then
    refuse("Unavailable", "%s", obstacle)
  end
end
