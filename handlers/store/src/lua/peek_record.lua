-- Returns the partition's record, or nil if it has none.

local require_fit = require("store.require_fit")
local store_record = require("store.store_record")

return function()
  require_fit()
  local record = store_record.read()
  return record.format and record or nil
end
