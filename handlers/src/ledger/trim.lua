-- Drops the journal's oldest entries as far as they are among those `committed` to SQL, and moves the
-- partition's position in the ledger past them. Returns how many it dropped.
--
-- committed: a list of the `Recorded` of recording.rs. Entries are known by their batches' names, since
-- another drainer may have dropped some, and Redis can give a stream id twice after a failover.

local call = require("store.call")
local keys = require("keys")
local store_record = require("store.store_record")
local util = require("store.util")

return function(committed)
  -- A trim that could not then store the position would look like a Redis that has gone back.
  require("store.permissions").require_batch_allowed()
  local key, by_name, record = keys.journal, {}, store_record.read()
  for _, recorded in ipairs(committed) do
    by_name[recorded.batch] = recorded
  end
  local entries, events, last_seq, last_batch, missing = 0, 0, record.last_seq or 0, nil, record.missing
  for _, entry in ipairs(call("XRANGE", key, "-", "+", "COUNT", #committed)) do
    local _, name, _, count = unpack(entry[2])
    local recorded = by_name[name]
    if not recorded then
      break
    elseif recorded.missing and recorded.missing[2] > last_seq then
      missing = string.format("%s%d-%d ", missing or "", unpack(recorded.missing))
    end
    entries, events = entries + 1, events + (tonumber(count) or 0)
    last_seq, last_batch = math.max(last_seq, recorded.last_seq), name
  end
  if entries > 0 then
    local left = call("XLEN", key) - entries
    -- The trim comes first, since a Redis whose memory is full allows it, and then allows the script's later
    -- writes too.
    call("XTRIM", key, "MAXLEN", util.digits(left))
    store_record.write({
      -- An empty journal has no backlog, even if someone has deleted entries that were counted in it.
      backlog = left == 0 and 0 or (record.backlog or 0) - events,
      last_seq = last_seq,
      last_event = last_batch .. "-1",
      missing = missing,
    })
  end
  return entries
end
