-- Returns the newest `count` entries of the list of each of `states`, up to `last` as ZREVRANGEBYLEX takes
-- it. `sender_id` may be nil.

local call = require("store.call")
local lists = require("envelopes.lists")
local phase = require("store.phase")

return function(states, sender_id, last, count)
  phase.require_current()
  local entries = {}
  for _, state in ipairs(states) do
    for _, entry in
      ipairs(call("ZREVRANGEBYLEX", lists.key_of(state, sender_id), last, "-", "LIMIT", "0", count))
    do
      entries[#entries + 1] = entry
    end
  end
  return entries
end
