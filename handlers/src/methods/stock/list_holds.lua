-- Returns {total, entries}: up to `count` of a good's held holds from index `start`, by rising deadline.

local batch = require("store.batch")
local call = require("store.call")
local hash = require("stock.hold_hash")
local keys = require("store.keys")
local phase = require("store.phase")
local util = require("store.util")

return function(good_id, start, count)
  phase.require_current()
  local key, entries = keys.open_holds .. good_id, {}
  -- Those whose time is up stay at the front of the set until they are freed.
  local due = call("ZCOUNT", key, "-inf", util.digits(batch.now()))
  local total = call("ZCARD", key) - due
  local first, last = util.window(start, count, total)
  if first then
    for _, hold_id in ipairs(call("ZRANGE", key, util.digits(due + first), util.digits(due + last))) do
      entries[#entries + 1] = hash.load(good_id, hold_id) or nil
    end
  end
  return { total = total, entries = entries }
end
