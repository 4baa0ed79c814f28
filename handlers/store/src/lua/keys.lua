-- A table from the name of each key family to how its keys start in the partition of this run.

local STARTS = require("key_starts")

-- By prefix. The entries are weak, so those of a namespace that is no longer used do not stay for good.
local tables = setmetatable({}, { __mode = "v" })

local keys, chosen = {}, {}

-- Only batch.lua calls this, at the start of a run.
function keys.use_prefix(prefix)
  local starts = tables[prefix]
  if not starts then
    starts = {}
    for name, start in pairs(STARTS) do
      starts[name] = prefix .. start
    end
    tables[prefix] = starts
  end
  chosen.__index = starts
end

return setmetatable(keys, chosen)
