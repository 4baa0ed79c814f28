-- Drops the journal's oldest entries, as far as they are among those `committed` to SQL, up to `last_seq`.
--
-- They are known by name: another drainer may have dropped some, and a failover can reuse stream ids.

local keys = require("keys")
local util = require("store.util")

return function(committed, last_seq)
  local is_committed, entries, events = {}, 0, 0
  for _, name in ipairs(committed) do
    is_committed[name] = true
  end
  for _, entry in ipairs(redis.call("XRANGE", keys.journal, "-", "+", "COUNT", #committed)) do
    local _, name, _, count = unpack(entry[2])
    if not is_committed[name] then
      break
    end
    entries, events = entries + 1, events + count
  end
  if entries > 0 then
    -- The trim comes first, since a Redis whose memory is full allows it, and then the rest.
    redis.call("XTRIM", keys.journal, "MAXLEN", util.digits(redis.call("XLEN", keys.journal) - entries))
    redis.call("HINCRBY", keys.store, "backlog", util.digits(-events))
    -- By this a restored backup knows whether the ledger has gone on without it.
    redis.call("HSET", keys.store, "last_seq", util.digits(last_seq))
  end
  return entries
end
