-- Refuses the present call if a node cannot start on this Redis.

return function()
  local obstacle = require("store.permissions").why_any_denied()
    or require("store.store_record").why_other_format()
  if obstacle then
    require("store.refuse")("Unavailable", "%s", obstacle)
  end
end
