-- The writer's last sequence number and results, by which a batch that is sent twice is applied once.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local permissions = require("store.permissions")
local refuse = require("store.refuse")

-- The key is kept far longer than any attempt can be under way.
local KEPT_SECONDS = "3600"

local writer = {}

-- Compares this batch with the one that `remember` has stored.
local function compare(own)
  local is_packed, offset, sequence, kept, entry = pcall(cmsgpack.unpack_limit, own.stored, 3)
  if
    not (is_packed and type(sequence) == "number" and type(kept) == "number" and type(entry) == "string")
  then
    own.is_damaged, own.failure = true, "the key " .. own.key .. " is damaged"
  elseif sequence > batch.sequence then
    own.is_stale = true
  elseif sequence == batch.sequence then
    own.replay = { kept, entry, own.stored:sub(offset + 1) }
  end
end

-- Finds out whether this run may write. A run that only reads need not. It returns a table of:
--   denial       why this Redis user may not make the batch's writes, or nil
--   failure      why the run cannot write, for that or another cause, or nil
--   has_written  whether the run has made a write that WAIT can wait for
--   is_damaged   whether the key holds something else, so that the node must take a new writer id
--   is_stale     whether the node gave up on this attempt, and has sent later batches
--   replay       a list of what `remember` was given when this batch first ran, or nil
function writer.open()
  local own = batch.writer
  if not own then
    local key, denial = keys.writer .. batch.writer_id, permissions.why_batch_denied()
    local is_readable, stored = pcall(call, "GET", key)
    own = { key = key, stored = stored or "", denial = denial, failure = denial or batch.write_refusal }
    if (is_readable or not denial) and own.stored ~= "" then
      compare(own)
    end
    batch.writer = own
  end
  return own
end

local function refuse_for(cause)
  return cause and refuse("Unavailable", "Redis takes no writes: %s", cause)
end

-- Refuses the present call if this run cannot write.
function writer.require_writable()
  refuse_for(writer.open().failure)
end

-- The same for the node's steps that must go on while Redis's memory is full, since they may free some.
function writer.require_writable_even_if_full()
  refuse_for(writer.open().denial or not batch.is_full and batch.write_refusal)
end

-- Stores the packed `outcomes` of the first `kept` calls, and the journal `entry` that they wait for. A
-- replay is stored again, so that there is a write for WAIT to wait for.
function writer.remember(kept, entry, outcomes)
  local own = batch.writer
  if not (own.failure or own.is_stale) then
    call("SET", own.key, cmsgpack.pack(batch.sequence, kept, entry) .. outcomes, "EX", KEPT_SECONDS)
    own.has_written = true
  end
end

-- Whether the node can learn that the replicas have what earlier runs wrote, which it must before it
-- repeats their outcome. WAIT waits only for a connection's own writes, so that takes a write in this run.
function writer.can_confirm_earlier_writes()
  local own = writer.open()
  if not (own.failure and batch.awaits_replicas) then
    return true
  elseif own.has_written == nil and not own.is_damaged then
    -- This works if Redis's memory is full, and no other cause keeps it from writing.
    own.has_written = pcall(call, "SET", own.key, own.stored, "EX", KEPT_SECONDS)
  end
  return own.has_written
end

return writer
