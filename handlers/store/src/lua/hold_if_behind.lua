-- Holds the partition's money and stock if Redis has gone back in time, and so lacks the ledger's head.
--
-- head: the `Head` of head.rs. An out-of-date head does no harm, since a partition that has a later entry
-- also has that one.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("keys")
local store_record = require("store.store_record")

local function is_in_journal(head)
  -- A failover can give the same stream id to another batch.
  local entry = call("XRANGE", keys.journal, head.stream_id, head.stream_id)[1]
  return entry and entry[2][2] == head.batch
end

local function hold(changes)
  -- This run refuses calls even if Redis does not take the write.
  store_record.read().healing = changes.healing
  store_record.write(changes)
end

return function(head)
  local record = store_record.read()
  if record.healing or record.restored_at_seq or record.id ~= batch.known_store().id then
    return
  elseif not (record.ledger or record.last_seq) then
    -- Redis is back at a time before the store was given its ledger.
    hold({ healing = "all", ledger = head.ledger, last_seq = 0 })
  elseif
    record.ledger == head.ledger
    and (record.last_seq or head.last_seq) < head.last_seq
    and not is_in_journal(head)
  then
    hold({ healing = "behind" })
  end
end
