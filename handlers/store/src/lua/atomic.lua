-- Runs several operations in order, all or none. Returns their results, packed one after another.
-- If a change is required there is one operation, and its result is returned as it is.
--
-- parts: packed values, which for each operation are the name of its method, the name of its module, the
-- number of its arguments, and then those. A method's name is false if the operation runs alone.
-- needs_undo: false if no failure can follow a write. is_last_safe: as `AtomicSteps` of atomic.rs works it
-- out. requires_change: as batch.lua describes it.

local batch = require("store.batch")
local calls = require("store.calls")
local inverses = require("store.inverses")
local limits = require("limits")
local refuse = require("store.refuse")
local undo = require("store.undo")

local decode, pack = cmsgpack.unpack, cmsgpack.pack

-- `results` has the `place` and the `method` of the operation that is running.
local function run_parts(list, results, needs_undo, is_last_safe)
  local at, place = 1, 0
  while list[at + 1] do
    local last = at + 2 + list[at + 2]
    if is_last_safe and not list[last + 2] then
      undo.stop_noting()
    end
    place = place + 1
    results.place, results.method = place, list[at]
    results[place] = require(list[at + 1])(unpack(list, at + 3, last))
    at = last + 1
  end
  results.method = false
  if batch.requires_change then
    -- A retry that does not require a change must find the same stored for its request id.
    return results[1]
  end
  local packed = pack(unpack(results, 1, place))
  -- A write's results are stored for its request id, and may go to the ledger in one row.
  if needs_undo and not is_last_safe and #packed > limits.STORED_REPLY_BYTES then
    local message = "the values of a write would have %d bytes: the limit is %d"
    refuse("LimitExceeded", message, #packed, limits.STORED_REPLY_BYTES)
  end
  return packed
end

return function(parts, needs_undo, is_last_safe, requires_change)
  local list, results = { decode(parts) }, { nil, nil, place = 0, method = false }
  local log = needs_undo and undo.begin(inverses.run_noted)
  batch.requires_change = requires_change
  local succeeded, result = pcall(run_parts, list, results, needs_undo, is_last_safe)
  batch.requires_change = false
  if log then
    undo.finish(succeeded)
  end
  if not succeeded then
    local failure = calls.as_failure(result)
    local place = results.method and string.format("call %d: %s: ", results.place, results.method) or ""
    error({ code = failure.code, message = place .. failure.message, is_temporary = failure.is_temporary })
  elseif log and log.asides then
    inverses.drop_asides(log)
  end
  return result
end
