-- Makes it this healer's turn for `lease_ms`, with `step` as its last step, and returns the record. Returns
-- nil if the partition is not held, has events that the ledger may lack, or has another healer.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("keys")
local store_record = require("store.store_record")
local writer = require("store.writer")

return function(healer, step, lease_ms)
  writer.require_writable()
  local record = store_record.read()
  local is_taken = (record.healer or healer) ~= healer and (record.healer_until or 0) > batch.now()
  if not record.healing or is_taken or call("XLEN", keys.journal) > 0 then
    return nil
  end
  store_record.write({ healer = healer, healer_step = step, healer_until = batch.now() + lease_ms })
  -- The result is packed at the end of the run, by when a later call may have changed the record itself.
  return { last_seq = record.last_seq, missing = record.missing, healing = record.healing }
end
