-- Gives the partition this release's format, so that earlier releases stop writing to it. This release's own
-- nodes stay out until finish.lua has run. Returns true.

local batch = require("store.batch")
local limits = require("limits")
local store_record = require("store.store_record")

return function()
  local format = store_record.read().format
  if format == 1 then
    -- Its numbered request ids have the keys of ordinary ones.
    store_record.keep_ordinary_ids_until(batch.now() + limits.REQUEST_TTL_SECONDS * 1000)
  end
  if format < limits.FORMAT then
    -- A healer meets the format only in the drain before its turn, so a turn that it has is taken from it.
    store_record.write({ format = limits.FORMAT, upgrading_from = format, healer = false })
  end
  return true
end
