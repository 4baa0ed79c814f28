-- Stores the node's record in a partition that has none. Returns the partition's record.

local admission = require("store.admission")
local require_fit = require("store.require_fit")
local store_record = require("store.store_record")

return function()
  require_fit()
  admission.refusal("write")
  return store_record.or_known()
end
