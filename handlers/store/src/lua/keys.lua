-- A table from the name of each key family to how its keys start in the partition of this run.

local memo = require("store.memo")

local STARTS = require("key_starts")

local starts_by_prefix = memo(function(prefix)
  local starts = {}
  for name, start in pairs(STARTS) do
    starts[name] = prefix .. start
  end
  return starts
end)

local keys, chosen = {}, {}

-- Only batch.lua calls this, at the start of a run.
function keys.use_prefix(prefix)
  chosen.__index = starts_by_prefix[prefix]
end

return setmetatable(keys, chosen)
