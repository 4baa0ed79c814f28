-- Runs several operations in order, all or none. Returns their results, packed one after another.
--
-- may_write: false if they all only read. parts: packed values, which for each operation are the name of its
-- method, the name of its module, the number of its arguments, and then those. A method's name is false if
-- the operation runs alone.

local calls = require("store.calls")
local limits = require("limits")
local refuse = require("store.refuse")
local undo = require("store.undo")

local function run_parts(progress)
  local list, results, at = progress.list, {}, 1
  while list[at + 1] do
    local last = at + 2 + list[at + 2]
    progress.place, progress.method = progress.place + 1, list[at]
    results[progress.place] = require(list[at + 1])(unpack(list, at + 3, last))
    at = last + 1
  end
  progress.method = false
  local packed = cmsgpack.pack(unpack(results, 1, progress.place))
  -- A write's results are stored for its request id, and may go to the ledger in one row.
  if progress.may_write and #packed > limits.STORED_REPLY_BYTES then
    local message = "the values of a write would have %d bytes: the limit is %d"
    refuse("LimitExceeded", message, #packed, limits.STORED_REPLY_BYTES)
  end
  return packed
end

return function(may_write, parts)
  local progress = { list = { cmsgpack.unpack(parts) }, may_write = may_write, place = 0, method = false }
  local succeeded, result = (may_write and undo.attempt or pcall)(run_parts, progress)
  if succeeded then
    return result
  end
  local failure = calls.as_failure(result)
  local place = progress.method and string.format("call %d: %s: ", progress.place, progress.method) or ""
  error({ code = failure.code, message = place .. failure.message, is_temporary = failure.is_temporary })
end
