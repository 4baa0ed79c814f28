-- Undoes shut_out.lua, if that has run. Returns true.

local limits = require("limits")
local store_record = require("store.store_record")

return function()
  local record = store_record.read()
  if record.format == limits.FORMAT and record.upgrading_from then
    store_record.write({ format = record.upgrading_from, upgrading_from = false })
  end
  return true
end
