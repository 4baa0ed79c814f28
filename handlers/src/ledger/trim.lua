-- Drops the journal's oldest entries as far as they are among those `committed` to SQL, and moves the
-- partition's position in the ledger past them. Returns how many it dropped.
--
-- committed: a list of the `Recorded` of recording.rs. Entries are known by their batches' names, since
-- another drainer may have dropped some, and Redis can give a stream id twice after a failover.

local call = require("store.call")
local journal_keys = require("store.journal_keys")
local store_record = require("store.store_record")
local util = require("store.util")

return function(committed)
  -- A trim that could not then store the position would look like a Redis that has gone back.
  require("store.permissions").require_batch_allowed()
  local key, by_name, record = journal_keys.for_draining(), {}, store_record.read()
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
    -- An empty journal has no backlog, even if someone has deleted entries that were counted in it.
    local is_emptied = left == 0 and key == journal_keys.for_appending()
    -- The trim comes first, since a Redis whose memory is full allows it, and then allows the script's later
    -- writes too.
    call("XTRIM", key, "MAXLEN", util.digits(left))
    store_record.write({
      backlog = is_emptied and 0 or (record.backlog or 0) - events,
      last_seq = last_seq,
      -- A release of format 1 would leave this field behind when it replaces the ledger.
      last_event = store_record.or_known().format > 1 and last_batch .. "-1" or nil,
      missing = missing,
    })
  end
  return entries
end
