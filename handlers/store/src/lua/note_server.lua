-- Stores which Redis process has the partition. One that is new must be compared with the ledger before money
-- moves. Returns the `Noted` of link.rs.
--
-- replicas: how many this node waits for. The record's number counts if it is higher, unless this Redis
-- `is_promoted` from a replica, or the node `has_given_up` on the others.
-- acknowledged: the number of this writer's last batch whose writes were acknowledged, or 0.

local batch = require("store.batch")
local store_record = require("store.store_record")
local writer = require("store.writer")

local function changes_for_new_server(record)
  local changes, known = { server_id = batch.node().server_id, healer = false }, batch.node().store
  if record.ledger then
    changes.phase = (not record.phase or record.phase == "deposed") and "unchecked" or nil
  elseif known.ledger and known.id == record.id and not record.last_seq then
    -- Redis is back at a time before the store was given its ledger.
    changes.ledger, changes.last_seq, changes.phase = known.ledger, 0, "healing"
  end
  return changes
end

return function(replicas, is_promoted, has_given_up, acknowledged)
  local record = store_record.read()
  -- A record that is missing is made by the next write, for this server.
  if not record.format or store_record.why_other_format() then
    return { replicas = replicas, phase = "serving" }
  end
  local is_new_server = record.server_id ~= batch.node().server_id
  local changes = is_new_server and changes_for_new_server(record) or {}
  if not (has_given_up or is_new_server and is_promoted) then
    replicas = math.max(replicas, record.replicas or 0)
  end
  changes.replicas = replicas ~= (record.replicas or 0) and replicas or nil
  changes.went_back_at = acknowledged > 0 and not writer.has_batch(acknowledged) and batch.now() or nil
  store_record.write(changes)
  return {
    replicas = replicas,
    phase = record.phase or "serving",
    has_gone_back = changes.went_back_at ~= nil,
  }
end
