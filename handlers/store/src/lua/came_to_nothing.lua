-- Returns `result`, which tells a caller that a write came to nothing, such as a sale of a good that is sold
-- out. Within an atomic call nobody can look at the result before the next write, so there it refuses.
-- It does so too if the caller requires a change. Like any refusal, it comes before the first write.
--
-- reason, ...: as for string.format.

local batch = require("store.batch")
local refuse = require("store.refuse")

return function(result, reason, ...)
  if batch.undo or batch.requires_change then
    refuse("Conflict", reason, ...)
  end
  return result
end
