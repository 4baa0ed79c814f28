-- Returns the `Health` of health.rs: the partition's record, and why this node cannot serve it, if so.

local permissions = require("store.permissions")
local store_record = require("store.store_record")

return function()
  -- A damaged record is the same for every node, and reads go on, so it is no reason to drop this one.
  local is_readable, record = pcall(store_record.read)
  if is_readable and record.paused_until and record.paused_until <= require("store.batch").now() then
    record.paused_until = nil
  end
  local is_replica = (require("store.probe_write")() or ""):find("^READONLY")
  return {
    record = is_readable and record.format and record or nil,
    obstacle = permissions.why_any_denied()
      or is_replica and "Redis is a read-only replica"
      or is_readable and store_record.why_other_format()
      or nil,
  }
end
