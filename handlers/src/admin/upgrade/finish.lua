-- Admits this release's nodes to the partition. Returns true.

local call = require("store.call")
local keys = require("keys")
local refuse = require("store.refuse")
local require_shut_out = require("upgrade.require_shut_out")
local store_record = require("store.store_record")

return function()
  require_shut_out()
  if call("GET", keys.entries_to_move) ~= "0" or call("XLEN", keys.format_1_journal) > 0 then
    refuse("Conflict", "Redis has gone back in time: run the upgrade again")
  end
  call("UNLINK", keys.entries_to_move, keys.format_1_journal)
  store_record.write({ upgrading_from = false })
  return true
end
