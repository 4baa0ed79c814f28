-- Drops the journal's oldest entries, up to the last of those `recorded` in SQL, and gives the partition the
-- position that is behind them. Returns whether there were any.
--
-- recorded: a list of {stream id, batch's name, number of events}. Another drainer may have dropped the first
-- of them. Both the id and the name must match, since Redis can give a stream id twice after a failover.

local call = require("store.call")
local keys = require("store.keys")
local store_record = require("store.store_record")
local util = require("store.util")
local writer = require("store.writer")

local function is_same(entry, recorded)
  return entry and entry[1] == recorded[1] and entry[2][2] == recorded[2]
end

return function(recorded, last_seq, last_event)
  -- A trim that could not then store the position would look like a Redis that has gone back.
  writer.require_writable_even_if_full()
  local key, last = keys.journal, recorded[#recorded]
  local oldest, first, events = call("XRANGE", key, "-", "+", "COUNT", 1)[1], #recorded, last[3]
  while first > 1 and not is_same(oldest, recorded[first]) do
    first = first - 1
    events = events + recorded[first][3]
  end
  if not (is_same(oldest, recorded[first]) and is_same(call("XRANGE", key, last[1], last[1])[1], last)) then
    return false
  end
  local backlog, before = store_record.read().backlog or 0, call("XLEN", key)
  local milliseconds, number = last[1]:match("(%d+)-(%d+)")
  local is_empty = call("XTRIM", key, "MINID", milliseconds .. "-" .. util.digits(number + 1)) == before
  -- An empty journal has no backlog, even if someone has deleted entries that were counted in it.
  store_record.write({
    backlog = is_empty and 0 or backlog - events,
    last_seq = last_seq,
    last_event = last_event,
  })
  return true
end
