-- Returns the id of the partition's ledger, after binding the one with `id` as far as `intent` asks.
--
-- store_id: the store that this ledger is for. last_seq: where its events end. has_heads: whether it has
-- taken an entry from any partition.

local refuse = require("store.refuse")
local store_record = require("store.store_record")
local writer = require("store.writer")

local function write(changes)
  writer.require_writable()
  store_record.write(changes)
end

-- Binds the ledger, of which the partition is taken to have every event up to `last_seq`.
local function bind(id, store_id, last_seq, phase)
  write({
    id = store_id,
    ledger = id,
    last_seq = last_seq,
    last_event = false,
    phase = phase,
    healer = false,
  })
end

return function(id, store_id, last_seq, has_heads, intent)
  local record = store_record.read()
  local bound = record.ledger
  if intent == "replace" or intent == "adopt" and bound ~= id then
    bind(id, store_id, last_seq, "unchecked")
  elseif bound ~= id then
    if bound or intent == "visit" then
      return bound
    end
    -- A partition that gave its ledger up still has a `last_seq`. Without one, Redis is back at a time
    -- before the ledger, and lacks all of it.
    local lacks_all = intent == "recover" or has_heads and not record.last_seq
    bind(id, store_id, lacks_all and 0 or last_seq, lacks_all and "healing" or "unchecked")
  elseif record.phase == "restored" and intent ~= "recover" then
    if last_seq > record.last_seq then
      local message = "the store is restored from a backup that lacks the ledger's events after seq %d, "
        .. "so their money and stock could be given again: run `ranknode recover`"
      refuse("Conflict", message, record.last_seq)
    elseif intent == "serve" then
      write({ phase = "unchecked" })
    end
  end
  return id
end
