-- The events of this run, which go to the journal stream as one entry. Only a store with a ledger has one.
--
-- An entry may have no event, and only the request ids of calls whose outcomes rest on earlier entries.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")
local store_record = require("store.store_record")
local util = require("store.util")

local journal = {}

local function append(entry)
  local count, data = batch.event_count, entry.data
  -- A call that is undone takes its events off the count, and leaves them in the lists.
  for undone = #data.events, count + 1, -1 do
    data.events[undone], entry.call_numbers[undone] = nil, nil
  end
  if count == 0 and entry.longest_seconds == 0 then
    return
  end
  data.at = batch.now()
  -- The entry is named by its batch, since Redis can give a stream id twice after a failover. The name has
  -- the time too: a batch that is sent again to a Redis that has lost it runs again, and makes other events.
  local name = string.format("%s-%d-%x", batch.writer_id, batch.sequence, batch.now())
  local fields = { "batch", name, "count", util.digits(count), "data", cmsgpack.pack(data) }
  if entry.longest_seconds > 0 then
    local listed = { entry.call_numbers, entry.requests, entry.spans }
    fields[7], fields[8] = "requests", cmsgpack.pack(entry.longest_seconds, listed, entry.log_keys)
  end
  call("XADD", keys.journal, "*", unpack(fields))
  if count > 0 then
    store_record.write({ backlog = (store_record.for_money().backlog or 0) + count, tip = name })
  end
end

-- `data` has the events and the rows. The rest is about the request ids of calls. Healing restores those that
-- made events, with the events. If the ledger refuses the entry, healing forgets them all.
-- `JournaledRequests` of stored_request.rs reads them.
-- call_numbers: by event. requests, spans: as the functions below add them. log_keys: by span.
local this_entry = per_run.value(function()
  local entry = {
    data = { events = {} },
    longest_seconds = 0,
    call_numbers = {},
    requests = {},
    spans = {},
    log_keys = {},
  }
  batch.finally("events", function()
    append(entry)
  end)
  return entry
end)

-- Notes a movement of money or stock. `user_id` and `hold_id` may be nil. So may `details`, a table of what
-- healing needs to know of the event beyond that.
function journal.add(kind, target_id, user_id, hold_id, amount, details)
  local entry, count = this_entry(), batch.event_count + 1
  local event = { kind, target_id, user_id or "", hold_id or "", amount }
  if details then
    event[6] = details
  end
  batch.event_count, entry.data.events[count], entry.call_numbers[count] = count, event, batch.call_number
end

-- Notes the ordinary request id of the call with this number.
function journal.add_request(number, key, outcome, seconds)
  local entry = this_entry()
  entry.requests[#entry.requests + 1] = { number, key, outcome, tonumber(seconds) }
  entry.longest_seconds = math.max(entry.longest_seconds, seconds)
end

-- Notes a span of numbered request ids from the call `first` on, which are in the log `key`.
function journal.add_span(key, first, seconds, ids, failures, results)
  local entry = this_entry()
  local position = #entry.spans + 1
  entry.spans[position], entry.log_keys[position] = { first, seconds, ids, failures, results }, key
  entry.longest_seconds = math.max(entry.longest_seconds, seconds)
end

-- Notes the states of envelopes or goods after this run's events, as rows of the table `table_name`. Each
-- row lists its values in the order of the fields of its `row!` in Rust, with false for none.
function journal.add_snapshots(table_name, rows)
  this_entry().data[table_name] = rows
end

return journal
