-- What the `Phase` of phase.rs means for calls. A partition that is serving has none in its record.

local batch = require("store.batch")
local refuse = require("store.refuse")
local store_record = require("store.store_record")

local REFUSALS = {
  unchecked = "Redis may have lost data, and is yet to be compared with the ledger: try again",
  healing = "Redis lost data, and is being healed from the ledger: try again",
  deposed = "another Redis has become the master, and this node is yet to reach it: try again",
  restored = "the store is restored from a backup, and not yet checked against its ledger: start a node that "
    .. "can reach that, or run `ranknode recover`",
}

local phase = {}

local function refuse_in(present)
  refuse("Unavailable", "%s", REFUSALS[present] or REFUSALS.unchecked)
end

-- Nil if the partition is serving. A damaged record must not stop reads, so it counts as that too.
local function current()
  local is_readable, record = pcall(store_record.for_writes)
  return is_readable and (record.phase or not record.format and batch.node().store.ledger and "healing")
    or nil
end

-- Refuses a movement unless the partition is known to have all of the ledger's events.
function phase.require_serving()
  return current() and refuse_in(current())
end

-- Refuses to show a caller money or stock that may be out of date. A job reads whatever Redis has, and so
-- does a node on a backup that someone has chosen to import.
function phase.require_current()
  local present = current()
  return present and present ~= "restored" and batch.node().is_node and refuse_in(present)
end

return phase
