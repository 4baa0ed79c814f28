-- Returns the partition's record, or the node's copy if it has none and cannot be given one now.

local admission = require("store.admission")
local store_record = require("store.store_record")

return function()
  if not store_record.read().format then
    -- Admitting a write stores the record again, and notes that Redis has lost its data.
    admission.refusal("write")
  end
  return store_record.or_known()
end
