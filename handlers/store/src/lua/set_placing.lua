-- Stores whether ids with a tag go to the partition of that tag. Returns true.

local store_record = require("store.store_record")
local writer = require("store.writer")

return function(is_by_tag)
  writer.require_writable()
  store_record.write({ placed_by_tag = is_by_tag and 1 })
  return true
end
