-- Admits this release's nodes to the partition. Returns true.

local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")
local require_shut_out = require("upgrade.require_shut_out")
local store_record = require("store.store_record")

return function()
  require_shut_out()
  local is_moved = call("XLEN", keys.earlier_entries) + call("XLEN", keys.later_entries) == 0
  if not is_moved or call("EXISTS", keys.upgrade_is_final) == 0 then
    refuse("Conflict", "Redis has gone back in time: run the upgrade again")
  end
  call("UNLINK", keys.upgrade_is_final, keys.format_1_journal, keys.earlier_entries, keys.later_entries)
  store_record.write({ upgrading_from = false })
  return true
end
