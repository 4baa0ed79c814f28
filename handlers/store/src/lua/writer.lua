-- The writer's last sequence number and results, by which a batch that is sent twice is applied once.
--
-- Loading this module is the run's first write. When memory is full Redis refuses only a script's first
-- write, so if this one passes, every later one does.

local batch = require("store.batch")
local keys = require("keys")

-- The key is kept far longer than any attempt can be under way.
local KEPT_SECONDS = "3600"

local key = keys.writer .. batch.writer_id
local sequence = batch.sequence

-- failure      why this run cannot write, or nil
-- has_written  whether the run has made a write that WAIT can wait for
-- is_damaged   whether the key holds something else, so that the node must take a new writer id
-- is_stale     whether the node gave up on this attempt, and has sent later batches
-- replay       what `remember` was given when this batch first ran
local writer = { failure = require("store.permissions").why_batch_denied() }

local previous = not writer.failure and redis.pcall("SET", key, "", "NX", "GET", "EX", KEPT_SECONDS)
if writer.failure or type(previous) == "table" then
  writer.failure = writer.failure or previous.err
  previous = redis.pcall("GET", key)
end

if previous and previous ~= "" then
  local is_packed, _, last_sequence, kept, _, notes = pcall(cmsgpack.unpack_limit, previous, 4)
  if is_packed and type(last_sequence) == "number" and type(kept) == "number" and type(notes) == "table" then
    writer.is_stale = last_sequence > sequence
    writer.replay = last_sequence == sequence and previous:sub(cmsgpack.unpack_one(previous) + 1)
  else
    writer.is_damaged, writer.failure = true, "the key " .. key .. " is damaged"
  end
end

-- Refuses the present call if this run cannot write.
function writer.require_writable()
  if writer.failure then
    require("store.refuse")("Unavailable", "Redis takes no writes: %s", writer.failure)
  end
end

-- Stores the run's results. A replay is stored again, so that there is a write for WAIT to wait for.
function writer.remember(results)
  if not (writer.failure or writer.is_stale) then
    redis.call("SET", key, cmsgpack.pack(sequence) .. (writer.replay or results), "EX", KEPT_SECONDS)
    writer.has_written = true
  end
end

-- Whether the node can learn that the replicas have what earlier runs wrote, which it must before it
-- repeats their outcome. WAIT waits only for a connection's own writes, so that takes a write in this run.
function writer.can_confirm_earlier_writes()
  if not (writer.failure and batch.awaits_replicas) then
    return true
  elseif writer.has_written == nil and not writer.is_damaged then
    -- The deletion comes first: a Redis whose memory is full allows it, and then allows the script's later
    -- writes too.
    redis.pcall("DEL", KEYS[1])
    writer.has_written = not redis.pcall("SET", key, previous or "", "EX", KEPT_SECONDS).err
  end
  return writer.has_written
end

batch.writer = writer
return writer
