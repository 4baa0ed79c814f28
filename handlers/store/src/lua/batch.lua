-- What the node sent, and what all the calls of one run share.

-- `Writer::header` makes the header, and `Batch::pack` the contents. Long lists come as runs of
-- packed values, since a table that is made from those has its size at once, and a decoded one must grow.
local header, contents = { cmsgpack.unpack(ARGV[1]) }, { cmsgpack.unpack(ARGV[2]) }

local batch = {
  prefix = header[1],
  writer_id = header[2],
  sequence = header[3],
  retention_ms = header[4],
  backlog_limit = header[5],
  awaits_replicas = header[6],
  is_store_open = header[7],
  placed_by_tag = header[9],
  is_upgrade = header[10],
  server_id = header[11],
  is_node = header[12],
  has_ledger = header[13],
  awaits_ledger = header[14],
  -- Why this run must not add to the ledger's history, or nil.
  ledger_refusal = header[15],

  size = contents[1],
  -- For each operation: {its module's number, its effect, how many arguments it takes, its name}.
  operations = contents[2],
  -- For each call, in one flat list: its operation's position, and then its arguments.
  calls = { cmsgpack.unpack(contents[3]) },
  -- For each call with an ordinary request id, in one flat list: its number, key, fingerprint and seconds.
  requests = { cmsgpack.unpack(contents[4]) },
  -- The runs of calls with numbered request ids, as request_log.lua describes them.
  spans = contents[5],
  -- Packed: the commands that its operations may run.
  commands = contents[6],

  -- The call that is running, and the number of events that the run has journaled so far.
  call_number = 0,
  event_count = 0,
}

-- The store's record as the node last saw it, which few runs need.
function batch.known_store()
  return cmsgpack.unpack(header[8])
end

local now

-- Redis's clock in milliseconds. It stands still for the run.
function batch.now()
  if not now then
    local time = redis.call("TIME")
    now = time[1] * 1000 + math.floor(time[2] / 1000)
  end
  return now
end

-- Notes, for the node's log, a failure that the run passes over so that it harms no caller.
function batch.skip(failure)
  batch.skipped_failure = failure
end

-- What is left for the end of the run, in the order that it is done: records, then their events, and last
-- the outcomes for request ids, so that none of those is stored without its effect.
local last_steps = { {}, {}, {} }
local STAGES = { records = 1, events = 2, outcomes = 3 }

-- Has `step` run after the last call, so that a hot key is written once for all of them. It is too late
-- to refuse a call then, so the calls must have validated every key that it writes.
function batch.finally(stage, step)
  table.insert(last_steps[STAGES[stage]], step)
end

function batch.finish()
  for _, steps in ipairs(last_steps) do
    for _, step in ipairs(steps) do
      step()
    end
  end
end

return batch
