-- Returns `result` for a write that finds things as it would leave them, such as a ban of a banned member.
-- It refuses if the caller requires a change. Unlike came_to_nothing.lua it lets an atomic call go on, since
-- the caller has what it asked for.
--
-- reason, ...: as for string.format.

local batch = require("store.batch")
local refuse = require("store.refuse")

return function(result, reason, ...)
  if batch.requires_change then
    refuse("Conflict", reason, ...)
  end
  return result
end
