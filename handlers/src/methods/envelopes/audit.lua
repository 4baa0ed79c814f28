-- Returns the `Inspection` of the audit, or nil if there is no such envelope. Its sums are the cents in a
-- page of the shares and in one of the grabs. `cursor` has where each of those starts, or -1 after its last.

local call = require("store.call")
local envelopes = require("envelopes.envelopes")
local keys = require("store.keys")
local util = require("store.util")

local PAGE_ROWS = 400

-- The cents in every `step`-th value.
local function sum(values, step)
  local total = 0
  for position = step, #values, step do
    total = total + (tonumber(values[position]:match("^%d+")) or 0)
  end
  return total
end

return function(id, cursor)
  local envelope = envelopes.find(id)
  if not envelope then
    return nil
  end
  local shares_key, grabs_key = keys.shares .. id, keys.grab_record .. id
  local first_share, scan_cursor = unpack(cursor or { 0, 0 })
  local share_count, shares, grabs = call("LLEN", shares_key), {}, {}
  if first_share >= 0 then
    shares = call("LRANGE", shares_key, first_share, first_share + PAGE_ROWS - 1)
    first_share = first_share + PAGE_ROWS < share_count and first_share + PAGE_ROWS or -1
  end
  if scan_cursor >= 0 then
    scan_cursor, grabs = unpack(call("HSCAN", grabs_key, util.digits(scan_cursor), "COUNT", PAGE_ROWS))
    scan_cursor = scan_cursor ~= "0" and tonumber(scan_cursor) or -1
  end

  local record = envelopes.view(envelope)
  record.ledger, record.revision, record.luckiest, record.metadata =
    envelope.ledger, envelope.revision, nil, nil
  record.shares, record.grabs = share_count, call("HLEN", grabs_key)
  record.listed_grabs = call("LLEN", keys.grab_order .. id)
  record.has_deadline = call("ZSCORE", keys.envelope_deadlines, id) ~= false
  return {
    record = record,
    sums = { sum(shares, 1), sum(grabs, 2) },
    next = (first_share >= 0 or scan_cursor >= 0) and { first_share, scan_cursor } or nil,
    version = cmsgpack.pack(envelope.created_at, share_count, record.grabs),
  }
end
