-- Gives the store these ids, and this ledger unless that is nil. Notes the backup that it is `importing`, or
-- with nil, that it is whole.

local store_record = require("store.store_record")
local writer = require("store.writer")

return function(store_id, copy_id, ledger, importing)
  writer.require_writable()
  store_record.write({
    id = store_id,
    copy_id = copy_id,
    ledger = ledger and ledger.id,
    last_seq = ledger and ledger.last_seq or store_record.read().last_seq or 0,
    phase = ledger and "restored",
    importing = importing or false,
  })
  return true
end
