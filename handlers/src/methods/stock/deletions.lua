-- What a deleted good leaves behind.
--
-- Its finished holds stay in Redis until their retention ends, since nothing lists them. A new good with the
-- same id must not take them for its own. So for that time a key has the number of the next tally, which
-- becomes the new good's `first_tally`. A hold that was counted in an earlier tally is the deleted good's.

local call = require("store.call")
local hold_hash = require("stock.hold_hash")
local keys = require("store.keys")
local tallies = require("stock.tallies")
local util = require("store.util")
local validate = require("store.validate")

local deletions = {}

function deletions.apply(good_id, next_tally, deleted_at)
  local kept_until = util.digits(deleted_at + hold_hash.longest_retention_ms())
  call("UNLINK", keys.good .. good_id, keys.open_holds .. good_id)
  tallies.drop_counts(good_id)
  -- The list can be made again, so damage to it must not fail a write.
  pcall(call, "ZREM", keys.good_list, good_id)
  call("SET", keys.deleted_good .. good_id, util.digits(next_tally), "PXAT", kept_until)
end

-- The tally with which a new good of this id begins. Nil unless one was deleted lately.
function deletions.next_tally(good_id)
  local key = keys.deleted_good .. good_id
  local text = call("GET", key)
  return text and validate.positive(text, key, "its value") or nil
end

-- To be called when there is a good with this id again.
function deletions.forget(good_id)
  call("DEL", keys.deleted_good .. good_id)
end

-- Whether `good`, which may be false, has replaced the one that the hold is of.
function deletions.has_replaced(good, hold)
  return good and good.first_tally and (hold.tally or 0) < good.first_tally
end

return deletions
