-- Returns the `Health` of health.rs: the partition's record, and why this node cannot serve it, if so.

local batch = require("store.batch")
local permissions = require("store.permissions")
local store_record = require("store.store_record")

-- For how long a Redis that has lost writes is reported.
local WENT_BACK_MS = 3600000

-- A copy of the record, without the times that no longer matter.
local function without_the_past(record)
  local copy = {}
  for name, value in pairs(record) do
    copy[name] = value
  end
  if record.paused_until and record.paused_until <= batch.now() then
    copy.paused_until = nil
  end
  if record.went_back_at and record.went_back_at + WENT_BACK_MS <= batch.now() then
    copy.went_back_at = nil
  end
  return copy
end

return function()
  -- A damaged record is the same for every node, and reads go on, so it is no reason to drop this one.
  local is_readable, record = pcall(store_record.read)
  local write_refusal = batch.write_refusal
  return {
    record = is_readable and record.format and without_the_past(record) or nil,
    obstacle = permissions.why_any_denied()
      or (write_refusal or ""):find("^READONLY") and "Redis is a read-only replica"
      or is_readable and store_record.why_other_format()
      or nil,
    write_refusal = write_refusal or not is_readable and "the store's record is damaged" or nil,
  }
end
