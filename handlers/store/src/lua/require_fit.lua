-- Refuses the present call if a node cannot start on this Redis.

local batch = require("store.batch")
local refuse = require("store.refuse")

return function()
  if require("store.util").info("cluster", "cluster_enabled") == "1" and not batch.prefix:find("{") then
    refuse("Unavailable", "this Redis is a Cluster: use redis+cluster://")
  end
  local obstacle = require("store.permissions").why_any_denied()
    or require("store.store_record").why_other_format()
  if obstacle then
    refuse("Unavailable", "%s", obstacle)
  end
end
