-- The writer's last sequence number and results, by which a batch that is sent twice is applied once.

local batch = require("store.batch")
local keys = require("keys")

-- Far longer than any attempt can be under way.
local KEPT_SECONDS = "3600"

local key = keys.writer .. batch.node.writer
local sequence = batch.node.sequence

-- Loading this module is the run's first write. When memory is full Redis refuses only a script's first
-- write, so if this one passes, every later one does.
local writer = {}
local previous = redis.pcall("SET", key, "", "NX", "GET", "EX", KEPT_SECONDS)
if type(previous) == "table" then
  -- Why Redis takes no writes.
  writer.failure = previous.err
  previous = redis.call("GET", key)
end

if previous and previous ~= "" then
  local offset, last_sequence = cmsgpack.unpack_one(previous)
  -- The node gave up on this attempt, and has sent later batches.
  writer.is_stale = last_sequence > sequence
  -- What `remember` was given when this batch first ran.
  writer.replay = last_sequence == sequence and previous:sub(offset + 1)
end

-- A replay is stored again, so that there is a write for WAIT to wait for.
function writer.remember(results)
  if not (writer.failure or writer.is_stale) then
    local record = cmsgpack.pack(sequence) .. (writer.replay or results)
    redis.call("SET", key, record, "EX", KEPT_SECONDS)
  end
end

batch.writer = writer
return writer
