-- Returns {is there more, entries}: the oldest entries of the journal, each {batch's name, packed data}.

local batch = require("store.batch")
local keys = require("keys")

-- Enough to share the cost of a commit, and few enough not to hold up callers.
local MOST_EVENTS, MOST_ENTRIES, ENTRIES_PER_READ = 20000, 2048, 16

return function(ledger, awaits_replicas)
  local bound = require("store.ledger_id")()
  if not bound then
    require("store.refuse")("Conflict", "the store no longer has a ledger, and records no events")
  elseif bound ~= ledger then
    require("store.refuse")("Conflict", "the store has been given another ledger")
  end

  local entries, events, from = {}, 0, "-"
  repeat
    local found = redis.call("XRANGE", keys.journal, from, "+", "COUNT", ENTRIES_PER_READ)
    for _, entry in ipairs(found) do
      local _, name, _, count, _, data = unpack(entry[2])
      entries[#entries + 1], events, from = { name, data }, events + count, "(" .. entry[1]
    end
  until #found < ENTRIES_PER_READ or events >= MOST_EVENTS or #entries >= MOST_ENTRIES

  if entries[1] and awaits_replicas then
    -- SQL must not have what a failover could take from Redis. WAIT needs a write to wait for.
    require("store.writer")
    batch.awaits_replicas = true
  end
  return { events >= MOST_EVENTS or #entries >= MOST_ENTRIES, entries }
end
