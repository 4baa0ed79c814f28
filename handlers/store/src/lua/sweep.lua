-- Works through a sorted set of deadlines. `settle(id)` expires what is due, and returns the id's next
-- deadline if it has one. Returns whether anything was due, so that the node comes back at once.

local admission = require("store.admission")
local batch = require("store.batch")
local call = require("store.call")
local util = require("store.util")

-- A run takes so few ids that it does not hold up callers.
local IDS_PER_RUN = "200"

-- How long an id whose data is damaged is put off, so that it does not block the rest.
local RETRY_MS = 60000

return function(key, settle)
  local due = call("ZRANGEBYSCORE", key, "-inf", util.digits(batch.now()), "LIMIT", "0", IDS_PER_RUN)
  if not due[1] or not admission.can_move_money() then
    return false
  end
  for _, id in ipairs(due) do
    local succeeded, deadline = pcall(settle, id)
    if not succeeded then
      batch.skip(deadline)
      deadline = batch.now() + RETRY_MS
    end
    if deadline then
      call("ZADD", key, deadline, id)
    else
      call("ZREM", key, id)
    end
  end
  return true
end
