-- The events of this run, which go to the journal stream as one entry. Only a store with a ledger loads this.
--
-- An entry may have no event, and only the request ids of calls whose outcomes rest on earlier entries.

local batch = require("store.batch")
local call = require("store.call")
local store_record = require("store.store_record")
local util = require("store.util")

local journal = {}

local keeps_requests = batch.requests[1] or batch.spans[1]

local events, data = {}, {}

-- The request ids of calls. Healing restores those that made events, with the events. If the ledger refuses
-- the entry, healing forgets them all. `JournaledRequests` of stored_request.rs reads them.
-- call_numbers: by event. requests, spans: as the functions below add them. log_keys: by span.
local longest_seconds, call_numbers, requests, spans, log_keys = 0, {}, {}, {}, {}

-- Notes a movement of money or stock. `user_id` and `hold_id` may be nil. So may `details`, a table of what
-- healing needs to know of the event beyond that.
function journal.add(kind, target_id, user_id, hold_id, amount, details)
  local count, event = batch.event_count + 1, { kind, target_id, user_id or "", hold_id or "", amount }
  if details then
    event[6] = details
  end
  batch.event_count, events[count] = count, event
  if keeps_requests then
    call_numbers[count] = batch.call_number
  end
end

-- Notes the ordinary request id of the call with this number.
function journal.add_request(number, key, outcome, seconds)
  requests[#requests + 1] = { number, key, outcome, tonumber(seconds) }
  longest_seconds = math.max(longest_seconds, seconds)
end

-- Notes a span of numbered request ids from the call `first` on, which are in the log `key`.
function journal.add_span(key, first, seconds, ids, failures, results)
  spans[#spans + 1], log_keys[#spans + 1] = { first, seconds, ids, failures, results }, key
  longest_seconds = math.max(longest_seconds, seconds)
end

-- Notes the states of envelopes or goods after this run's events, as rows of the table `table_name`. Each
-- row lists its values in the order of the fields of its `row!` in Rust, with false for none.
function journal.add_snapshots(table_name, rows)
  data[table_name] = rows
end

batch.finally("events", function()
  local count = batch.event_count
  if count == 0 and longest_seconds == 0 then
    return
  end
  data.at, data.events = batch.now(), events
  -- The entry is named by its batch, since Redis can give a stream id twice after a failover. The name has
  -- the time too: a batch that is sent again to a Redis that has lost it runs again, and makes other events.
  local name = string.format("%s-%d-%x", batch.writer_id, batch.sequence, batch.now())
  local fields = { "batch", name, "count", util.digits(count), "data", cmsgpack.pack(data) }
  if longest_seconds > 0 then
    fields[7], fields[8] =
      "requests", cmsgpack.pack(longest_seconds, { call_numbers, requests, spans }, log_keys)
  end
  call("XADD", require("keys").journal, "*", unpack(fields))
  if count > 0 then
    store_record.write({ backlog = (store_record.read().backlog or 0) + count, tip = name })
  end
end)

return journal
