-- Replays one page of the ledger, and notes that the partition has it. Returns the causes for which some
-- targets failed, since a damaged key must not keep the whole partition from serving.
--
-- targets: for each record, packed: {its subject's module, its id, its parts, whether it has a row}.
-- request_keys, request_times, outcomes: the request ids of the page's calls, and when each expires.
-- last_seq: where the page ends. is_repeat: whether the partition has had these events before.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local store_record = require("store.store_record")
local take_step = require("recovery.take_step")
local util = require("store.util")

return function(healer, step, targets, request_keys, request_times, outcomes, last_seq, is_repeat)
  take_step(healer, step)
  local damage = {}
  for _, target in ipairs(targets) do
    local module, id, parts, has_row = unpack(cmsgpack.unpack(target))
    local succeeded, failure = pcall(require(module).replay, id, parts, has_row, is_repeat)
    if not succeeded then
      damage[#damage + 1] = failure.message or tostring(failure)
    end
  end
  local latest_time = 0
  for position, key in ipairs(request_keys) do
    local time = request_times[position]
    if time > batch.now() then
      call("SET", keys.request .. key, outcomes[position], "PXAT", util.digits(time))
      latest_time = math.max(latest_time, time)
    end
  end
  store_record.keep_ordinary_ids_until(latest_time)
  store_record.write({ last_seq = math.max(store_record.read().last_seq or 0, last_seq) })
  return damage
end
