-- Notes that the partition has undergone the erasures after the number `from` up to `to`, unless it lacks an
-- earlier one. Returns false if one of their `jobs` is not finished here, since Redis has gone back.

local call = require("store.call")
local constants = require("erasure.constants")
local keys = require("store.keys")
local read_position = require("erasure.position")
local util = require("store.util")
local writer = require("store.writer")

return function(ledger, from, to, jobs)
  writer.require_writable()
  for _, job in ipairs(jobs) do
    if call("HGET", keys.erasure_progress .. job, "erase") ~= constants.FINISHED then
      return false
    end
  end
  local position = read_position(ledger)
  if position >= from and position < to then
    call("HSET", keys.erasures, ledger, util.digits(to))
  end
  return true
end
