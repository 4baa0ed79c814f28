-- Returns the `Read` of drain.rs: the oldest entries of the journal, each {stream id, batch's name, number of
-- events, data, request ids}.
--
-- If the journal still has the entry `after`, given as {stream id, batch's name}, they are those behind it.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local refuse = require("store.refuse")
local store_record = require("store.store_record")
local writer = require("store.writer")

-- A read takes enough events to share the cost of a commit, and few enough not to hold up callers.
local MOST_EVENTS, MOST_ENTRIES, ENTRIES_PER_READ = 20000, 2048, 16

local function start_of(after)
  -- A failover can give the same stream id to another batch.
  local found = after and call("XRANGE", keys.journal, after[1], after[1])[1]
  return found and found[2][2] == after[2] and "(" .. after[1] or "-"
end

return function(ledger, after)
  local bound, other_format = store_record.or_known().ledger, store_record.why_other_format()
  if other_format then
    refuse("Conflict", "%s", other_format)
  elseif not bound then
    refuse("Conflict", "the store no longer has a ledger, and records no events")
  elseif bound ~= ledger then
    refuse("Conflict", "the store has been given another ledger")
  end

  local entries, events, from = {}, 0, start_of(after)
  local continues = from ~= "-"
  repeat
    local found = call("XRANGE", keys.journal, from, "+", "COUNT", ENTRIES_PER_READ)
    for _, entry in ipairs(found) do
      -- The node reports an entry that lacks its fields, as it does one whose data it cannot decode.
      local id, fields = entry[1], entry[2]
      local count = tonumber((fields[4] or ""):match("^%d+$")) or -1
      entries[#entries + 1] = { id, fields[2], count, fields[6] or "", fields[8] or "" }
      events, from = events + count, "(" .. id
    end
  until #found < ENTRIES_PER_READ or events >= MOST_EVENTS or #entries >= MOST_ENTRIES

  -- If SQL had what a failover then took from Redis, the new master would need healing.
  if entries[1] and batch.awaits_replicas and not store_record.or_known().phase then
    if not writer.can_confirm_earlier_writes() then
      writer.require_writable()
    end
  end
  return {
    entries = entries,
    has_more = events >= MOST_EVENTS or #entries >= MOST_ENTRIES,
    continues = continues,
    record = store_record.or_known(),
  }
end
