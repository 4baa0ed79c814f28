-- Returns the `Inspection` of merges.rs. `head` is the partition's row of the table `heads`, or nil.

local call = require("store.call")
local keys = require("store.keys")
local limits = require("limits")
local store_record = require("store.store_record")

local function has_entry(journal, head)
  local entry = call("XRANGE", journal, head.stream_id, head.stream_id)[1]
  return entry and entry[2][2] == head.batch
end

local function newest_batch(journal)
  local entry = call("XREVRANGE", journal, "+", "-", "COUNT", 1)[1]
  return entry and entry[2][2]
end

return function(head)
  local record = store_record.read()
  head = head and { batch = head[2], stream_id = head[3], last_seq = head[4] }
  local lacks_head = head
    and (record.last_seq or head.last_seq) < head.last_seq
    and not (has_entry(keys.journal, head) or has_entry(keys.format_1_journal, head))
  return {
    is_past_undoing = call("EXISTS", keys.upgrade_is_final) == 1
      or (record.upgrading_from or record.format) == limits.FORMAT,
    -- Format 1 could not heal a Redis that came back empty, and only noted the time.
    has_diverged = (record.missing or record.emptied_at) ~= nil,
    batch_without_head = lacks_head and (newest_batch(keys.journal) or newest_batch(keys.format_1_journal))
      or nil,
  }
end
