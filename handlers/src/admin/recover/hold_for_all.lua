-- Holds the partition until it has every event of the ledger. Returns true.

local store_record = require("store.store_record")

return function()
  require("store.writer").require_writable()
  if store_record.read().healing ~= "all" then
    -- Any present healer loses its turn, since it may be about to release the partition without those events.
    store_record.write({ healing = "all", healer = false })
  end
  return true
end
