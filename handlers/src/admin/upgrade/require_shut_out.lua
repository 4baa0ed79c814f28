-- Refuses the present call unless the partition is being upgraded.

local limits = require("limits")
local refuse = require("store.refuse")
local store_record = require("store.store_record")

return function()
  local record = store_record.read()
  if record.format ~= limits.FORMAT or not record.upgrading_from then
    refuse("Conflict", "Redis has gone back in time, or another upgrade is at work: run the upgrade again")
  end
end
