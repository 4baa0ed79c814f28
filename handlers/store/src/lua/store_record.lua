-- The hash that describes a partition, read once in a run. No other Lua reads or writes that key.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local limits = require("limits")
local per_run = require("store.per_run")
local util = require("store.util")

local integer = require("store.validate").integer

-- Each field, and whether it is an integer.
local FIELDS = {
  format = true, -- the format of the keys; a release that serves another makes no writes
  upgrading_from = true, -- the earlier format, until an upgrade has finished
  partitions = true,
  placed_by_tag = true, -- 1 if an id with a {tag} is in the partition of that tag
  id = false, -- names the data, so that a ledger serves one store
  copy_id = false, -- tells an imported copy from the store that it came from
  ledger = false, -- the id of the ledger that events are kept for
  backlog = true, -- the number of events that wait for the ledger
  tip = false, -- the name of the last journal entry that has events
  last_seq = true, -- its position: the partition has all of its events of the ledger up to this number
  last_event = false, -- the id of the last event that was drained or healed, which the ledger must have
  phase = false, -- the `Phase` of phase.rs, unless that is "serving"
  server_id = false, -- the Redis process on which a node last found the partition
  replicas = true, -- how many replicas its writes wait for, if it has ever had one
  went_back_at = true, -- when it was last found to have lost writes
  erased_at = true, -- when an erasure last went through its keys
  healer = false, -- the id of the node or job that is healing the partition
  healer_step = true, -- the number of that healer's last step
  healer_until = true, -- the time at which another may take over
  importing = false, -- the id of a backup whose import has not finished
  ordinary_ids_until = true, -- until then, a numbered request id may have the key of an ordinary one
  longest_retention_ms = true, -- the longest for which any node has kept a finished hold
  paused_until = true, -- the time until which an export refuses callers' writes
}

local store_record = {}

-- What this run has read of the record, or written. A field that is not set is nil. Every reader
-- gets this one table, and only `write` may change it.
local known = per_run.value(function()
  return {}
end)

-- The whole record. A partition that is new, or whose Redis has lost its data, has no `format`.
store_record.read = per_run.value(function()
  local key, record = keys.store, known()
  local stored = call("HGETALL", key)
  for position = 1, #stored, 2 do
    local name, text = stored[position], stored[position + 1]
    record[name] = FIELDS[name] and integer(text, key, name) or text
  end
  return record
end)

-- Makes a function like `read`, whose record need have only these fields. Redis's time for a read grows with
-- its fields, and every batch of callers reads the record.
local function reader_of(names)
  return per_run.value(function()
    local key, record = keys.store, known()
    local stored = call("HMGET", key, unpack(names))
    for position = 1, #names do
      if stored[position] then
        local name, text = names[position], stored[position]
        record[name] = FIELDS[name] and integer(text, key, name) or text
      end
    end
    return record
  end)
end

store_record.for_writes =
  reader_of({ "format", "upgrading_from", "placed_by_tag", "phase", "importing", "paused_until" })
store_record.for_money = reader_of({ "ledger", "backlog", "tip", "last_seq" })
store_record.for_erasures = reader_of({ "erased_at" })
store_record.for_retention = reader_of({ "longest_retention_ms" })
store_record.for_numbered_ids = reader_of({ "ordinary_ids_until" })

-- Sets the fields in the table `changes`, and deletes those that are false there.
function store_record.write(changes)
  local record, fields = known(), {}
  for name, value in pairs(changes) do
    assert(FIELDS[name] ~= nil, name)
    if value then
      fields[#fields + 1], fields[#fields + 2] = name, FIELDS[name] and util.digits(value) or value
    else
      call("HDEL", keys.store, name)
    end
  end
  if fields[1] then
    call("HSET", keys.store, unpack(fields))
  end
  for name, value in pairs(changes) do
    record[name] = value or nil
  end
end

-- Notes that the key of an ordinary request id, which may be that of a numbered one, lives until `time`.
function store_record.keep_ordinary_ids_until(time)
  if time > (store_record.for_numbered_ids().ordinary_ids_until or 0) then
    store_record.write({ ordinary_ids_until = time })
  end
end

-- The stored record, or the node's copy if the partition has none.
function store_record.or_known()
  local record = store_record.read()
  return record.format and record or batch.node().store
end

-- Why this release must not write to the partition, or nil if it has the format that the release serves.
function store_record.why_other_format()
  local record = store_record.for_writes()
  record = record.format and record or batch.node().store
  local format = record.upgrading_from or record.format
  if record.format > limits.FORMAT then
    local message = "the store has format %d, and this release serves format %d: upgrade ranknode"
    return message:format(record.format, limits.FORMAT)
  elseif format < limits.FORMAT and not batch.node().is_upgrade then
    local message = "the store has format %d, and this release serves format %d: run `ranknode upgrade`"
    return message:format(format, limits.FORMAT)
  end
end

return store_record
