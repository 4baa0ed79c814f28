-- The writer's last sequence number and results, by which a batch that is sent twice is applied once.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local permissions = require("store.permissions")
local refuse = require("store.refuse")

-- The key is kept far longer than any attempt can be under way.
local KEPT_SECONDS = "3600"

-- The key has a mark that no text starts with, the sequence number, and then what `remember` was given.
local MARK, HEAD, HEAD_BYTES, REST = 0xc1, ">BI6", 7, ">I2s"
local WHOLE = HEAD .. REST

local writer = {}

-- The sequence number in what the key holds. It is 0 for no key, and false for a damaged one.
local function sequence_in(stored)
  if type(stored) ~= "string" or #stored < HEAD_BYTES then
    return stored == "" and 0
  end
  local mark, sequence = struct.unpack(HEAD, stored)
  return mark == MARK and sequence
end

-- Whether Redis has the batch with this sequence number, or a later one.
function writer.has_batch(sequence)
  return (sequence_in(call("GET", keys.writer .. batch.writer_id)) or 0) >= sequence
end

-- Finds out whether this run may write. A run that only reads need not. It returns a table of:
--   failure      why the run cannot write, or false
--   has_written  whether the run has made a write that WAIT can wait for
--   is_damaged   whether the key holds something else, so that the node must take a new writer id
--   is_stale     whether the node gave up on this attempt, and has sent later batches
--   replay       a list of what `remember` was given when this batch first ran, or nil
function writer.open()
  local own = batch.writer
  if not own then
    local key = keys.writer .. batch.writer_id
    local is_readable, stored = pcall(call, "GET", key)
    local denial = permissions.why_batch_denied() or not is_readable and permissions.why_any_denied()
    own = { key = key, stored = stored or "", failure = denial or batch.write_refusal, has_written = false }
    local sequence = sequence_in(own.stored)
    if not sequence then
      own.is_damaged, own.failure = is_readable or not denial, denial or "the key " .. key .. " is damaged"
    elseif sequence > batch.sequence then
      own.is_stale = true
    elseif sequence == batch.sequence then
      local kept, entry, outcomes_at = struct.unpack(REST, stored, HEAD_BYTES + 1)
      own.replay = { kept, entry, stored:sub(outcomes_at) }
    end
    batch.writer = own
  end
  return own
end

local function refuse_for(cause)
  refuse("Unavailable", "Redis takes no writes: %s", cause)
end

-- Refuses the present call if this run cannot write. Returns what `writer.open` does.
function writer.require_writable()
  local own = batch.writer or writer.open()
  return own.failure and refuse_for(own.failure) or own
end

-- The same for the node's steps that must go on while Redis's memory is full, since they may free some.
function writer.require_writable_even_if_full()
  local cause = permissions.why_batch_denied() or not batch.is_full and batch.write_refusal
  return cause and refuse_for(cause)
end

-- Stores the packed `outcomes` of the first `kept` calls, and the journal `entry` that they wait for. A
-- replay is stored again, so that there is a write for WAIT to wait for.
function writer.remember(kept, entry, outcomes)
  local own = batch.writer
  if not (own.failure or own.is_stale) then
    local stored = struct.pack(WHOLE, MARK, batch.sequence, kept, entry) .. outcomes
    call("SET", own.key, stored, "EX", KEPT_SECONDS)
    own.has_written = true
  end
end

-- Whether the node can learn that the replicas have what earlier runs wrote, which it must before it
-- repeats their outcome. WAIT waits only for a connection's own writes, so that takes a write in this run.
function writer.can_confirm_earlier_writes()
  local own = writer.open()
  if not (own.failure and batch.awaits_replicas) then
    return true
  elseif not own.has_written and sequence_in(own.stored) then
    -- This works if Redis's memory is full, and no other cause keeps it from writing.
    own.has_written = pcall(call, "SET", own.key, own.stored, "EX", KEPT_SECONDS)
  end
  return own.has_written
end

return writer
