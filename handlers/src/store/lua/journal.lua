-- The events of this run, which go to the journal stream as one entry if the store has a ledger.

local admission = require("store.admission")
local batch = require("store.batch")
local keys = require("keys")
local util = require("store.util")

local journal = { ledger = admission.ledger }

local events, count = {}, 0
local snapshots = {}

-- Notes a movement of money or stock. `user_id` and `hold_id` may be nil.
function journal.add(kind, target_id, user_id, hold_id, amount)
  if journal.ledger then
    count = count + 1
    events[count] = { kind, target_id, user_id or "", hold_id or "", amount }
  end
end

-- Notes the state of an envelope or a good after this run's events, for its row in `table_name`.
function journal.add_snapshot(table_name, snapshot)
  local rows = snapshots[table_name] or {}
  rows[#rows + 1] = snapshot
  snapshots[table_name] = rows
end

local function append()
  if count > 0 then
    snapshots.at, snapshots.events = batch.now(), events
    -- Stream ids can repeat after a failover. A writer's sequence number cannot.
    local name = batch.node.writer .. "-" .. util.digits(batch.node.sequence)
    local events_count, data = util.digits(count), cmsgpack.pack(snapshots)
    redis.call("XADD", keys.journal, "*", "batch", name, "count", events_count, "data", data)
    redis.call("HINCRBY", keys.store, "backlog", events_count)
  end
end

-- Queued again from the last steps, so that it follows those that add the snapshots.
batch.finally(function()
  batch.finally(append)
end)

return journal
