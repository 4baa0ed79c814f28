-- Leaves the partition with no ledger. Returns how many events were waiting for one, and are dropped.

local call = require("store.call")
local keys = require("store.keys")
local store_record = require("store.store_record")
local writer = require("store.writer")

return function()
  writer.require_writable_even_if_full()
  local backlog = store_record.read().backlog or 0
  call("UNLINK", keys.journal)
  store_record.write({
    ledger = false,
    backlog = false,
    last_seq = 0,
    last_event = false,
    phase = false,
    healer = false,
  })
  return backlog
end
