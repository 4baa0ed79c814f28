-- Holds the partition until it has every event of the ledger. Returns true.
--
-- last_seq, missing: its position, if that was worked out from the time at which it was emptied. Else nil.

local store_record = require("store.store_record")

return function(last_seq, missing)
  require("store.writer").require_writable()
  local record = store_record.read()
  if record.emptied_at and last_seq then
    store_record.write({
      emptied_at = false,
      last_seq = math.max(record.last_seq or 0, last_seq),
      missing = missing and missing .. (record.missing or ""),
    })
  end
  if record.healing ~= "all" then
    -- Any present healer loses its turn, since it may be about to release the partition without those events.
    store_record.write({ healing = "all", healer = false })
  end
  return true
end
