-- What the node sent for this run, and how far the run has come. `batch.open` sets every field afresh.
--
-- A field that has no value is false, since Lua is slow to put back one that has been nil.

local call = require("store.call")
local gate = require("store.gate")
local keys = require("store.keys")
local per_run = require("store.per_run")

local decode = cmsgpack.unpack

local batch = {}

-- Takes the values of `Payload::header`. `ledger_refusal` is why the run must not add to the ledger's
-- history.
-- stylua: ignore
local function set_header(header)
  batch.prefix, batch.writer_id, batch.sequence, batch.placed_by_tag, batch.retention_ms, batch.backlog_limit,
    batch.awaits_replicas, batch.has_ledger, batch.awaits_ledger, batch.ledger_refusal, batch.packed_node =
    decode(header)
end

-- Takes the values of `Batch::pack`. Lists come as runs of packed values, since a table that is made from
-- those has its size at once, and a decoded one must grow.
local function set_contents(contents)
  local size, commands, operations, calls, requests, spans = decode(contents)
  -- `commands` are those that the batch may run, as permissions.lua reads them.
  batch.size, batch.commands = size, commands
  -- For each operation, in one flat list: its module's name, its effect, and how many arguments it takes.
  batch.operations = { decode(operations) }
  -- For each call, in one flat list: its operation's place in that list, and then its arguments.
  batch.calls = { decode(calls) }
  -- For each call with an ordinary request id, in one flat list: its number, key, fingerprint and seconds.
  batch.requests = requests and { decode(requests) }
  -- The runs of calls with numbered request ids, as request_log.lua describes them.
  batch.spans = spans
end

-- Begins a run, and forgets all of the one before it.
--
-- declared_key: a key of the partition that never exists. write_refusal: the error with which Redis has
-- refused to run this batch as a write, or nil. is_full: whether that is only because its memory is full.
function batch.open(declared_key, header, contents, write_refusal, is_full)
  per_run.forget_all()
  batch.declared_key, batch.write_refusal, batch.is_full = declared_key, write_refusal or false, is_full
  set_header(header)
  set_contents(contents)
  keys.use_prefix(batch.prefix)

  -- The call that is running, where the next one starts in `calls`, and the events journaled so far.
  batch.call_number, batch.next_position, batch.event_count = 0, 1, 0
  -- By call's number. A failure is {code, message}, and `is_temporary` if it is not to be remembered.
  batch.results, batch.failures = {}, {}
  -- The numbers of the calls whose outcome is that of an earlier request.
  batch.replayed = false
  batch.last_steps, batch.writer, batch.was_emptied, batch.skipped_failure = false, false, false, false
  -- The log of undo.lua, while a call runs that can be undone. An earlier run may have been killed in one.
  batch.undo = false
  -- Whether the call that is running is to be refused if it would change nothing.
  batch.requires_change = false
  gate.intercept(nil)
end

-- The `Node` of payload.rs, which few runs need.
batch.node = per_run.value(function()
  return decode(batch.packed_node)
end)

-- Redis's clock in milliseconds. It stands still for the run.
batch.now = per_run.value(function()
  local time = call("TIME")
  return time[1] * 1000 + math.floor(time[2] / 1000)
end)

-- Notes, for the node's log, a failure that the run passes over so that it harms no caller.
function batch.skip(failure)
  batch.skipped_failure = failure
end

-- What is left for the end of the run, in the order that it is done: records, then their events, and last
-- the outcomes for request ids, so that none of those is stored without its effect.
local STAGES = { "records", "events", "outcomes" }

-- Has `step` run after the last call, so that a hot key is written once for all of them. It is too late
-- to refuse a call then, so the calls must have validated every key that it writes.
function batch.finally(stage, step)
  local steps = batch.last_steps or {}
  batch.last_steps, steps[#steps + 1], steps[#steps + 2] = steps, stage, step
end

function batch.take_last_steps()
  local steps = batch.last_steps
  for stage = 1, steps and #STAGES or 0 do
    for position = 1, #steps, 2 do
      if steps[position] == STAGES[stage] then
        steps[position + 1]()
      end
    end
  end
end

return batch
