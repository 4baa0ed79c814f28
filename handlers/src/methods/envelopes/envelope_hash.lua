-- Loads and saves an envelope's hash for the store's `records.lua`, which does each at most once in a run.
--
-- An envelope has its `id` and the hash's fields. One that was read also has `grabbed_count_before` and
-- `remaining_before`, as they were then.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local lists = require("envelopes.lists")
local util = require("store.util")
local validate = require("store.validate")

local digits, integer, name, time = util.digits, validate.integer, validate.name, validate.time
local validate_state = validate.one_of({ open = true, emptied = true, closed = true, expired = true })

local FIELDS = "amount grabbed_count remaining count refunded state split created_at expires_at sender_id "
  .. "luckiest_id luckiest_amount ledger revision currency"

local field_list = {}
for field in FIELDS:gmatch("%S+") do
  field_list[#field_list + 1] = field
end

local hash = {
  table_name = "envelopes",
}

function hash.load(id)
  local key = keys.envelope .. id
  local stored = call("HMGET", key, unpack(field_list))
  if not stored[1] and validate.is_absent(stored) then
    return false
  end
  local grabbed_count, remaining =
    integer(stored[2], key, "grabbed_count"), integer(stored[3], key, "remaining")
  return {
    id = id,
    amount = integer(stored[1], key, "amount"),
    grabbed_count = grabbed_count,
    remaining = remaining,
    count = integer(stored[4], key, "count"),
    refunded = integer(stored[5], key, "refunded"),
    state = validate_state(stored[6], key, "state"),
    split = name(stored[7], key, "split"),
    created_at = time(stored[8], key, "created_at"),
    expires_at = time(stored[9], key, "expires_at"),
    sender_id = (stored[10] or stored[15]) and name(stored[10], key, "sender_id") or nil,
    luckiest_id = stored[11] and name(stored[11], key, "luckiest_id") or nil,
    luckiest_amount = stored[12] and integer(stored[12], key, "luckiest_amount") or nil,
    ledger = stored[13] and name(stored[13], key, "ledger") or nil,
    revision = stored[14] and integer(stored[14], key, "revision") or nil,
    currency = stored[15] and name(stored[15], key, "currency") or nil,
    grabbed_count_before = grabbed_count,
    remaining_before = remaining,
  }
end

-- Stores every field.
function hash.overwrite(envelope)
  util.set_fields(keys.envelope .. envelope.id, FIELDS, envelope)
end

-- Appends this run's grabbers to the list that keeps the order of the grabs.
function hash.save_order(envelope)
  if envelope.grabbers then
    util.write_all("RPUSH", keys.grab_order .. envelope.id, envelope.grabbers)
    envelope.grabbers = nil
  end
end

-- Has a finished envelope's keys leave Redis at this time, which may have passed.
function hash.expire_at(id, gone_at)
  for _, prefix in ipairs({ keys.envelope, keys.grab_record, keys.grab_order }) do
    call("PEXPIREAT", prefix .. id, digits(gone_at))
  end
end

-- A grab changes a few fields, and only those are written.
local function save_counts(envelope, ledger)
  local key = keys.envelope .. envelope.id
  local grabbed_count, remaining = digits(envelope.grabbed_count), digits(envelope.remaining)
  if ledger then
    local revision = digits(envelope.revision)
    call("HSET", key, "grabbed_count", grabbed_count, "remaining", remaining, "revision", revision)
  else
    call("HSET", key, "grabbed_count", grabbed_count, "remaining", remaining)
  end
  if envelope.has_new_luckiest then
    local cents = digits(envelope.luckiest_amount)
    call("HSET", key, "luckiest_id", envelope.luckiest_id, "luckiest_amount", cents)
  end
end

-- An envelope's bounds and metadata never change, and a grab does not need them, so they are read and written
-- apart. `options` has those that are given, as the protocol's `Envelope` names them.
function hash.save_options(id, options)
  util.set_fields(keys.envelope .. id, "min_share max_share metadata currency", options)
end

function hash.load_options(id)
  local stored = call("HMGET", keys.envelope .. id, "min_share", "max_share", "metadata")
  return { min_share = tonumber(stored[1]), max_share = tonumber(stored[2]), metadata = stored[3] or nil }
end

-- Updates the lists for an envelope that this run has made or finished.
local function update_lists(envelope)
  local is_finished = envelope.state ~= "open"
  if is_finished then
    lists.remove(envelope, "open")
  end
  lists.add(envelope, is_finished and batch.now() + batch.retention_ms)
end

function hash.save(envelope, ledger)
  local id, is_new_to_ledger = envelope.id, ledger and envelope.ledger ~= ledger
  if ledger then
    -- The ledger's row gets the same revision, so an audit can tell when the row and the hash show the same
    -- state.
    envelope.ledger, envelope.revision = ledger, (envelope.revision or 0) + 1
  end
  if envelope.state == "open" and envelope.remaining_before and not is_new_to_ledger then
    save_counts(envelope, ledger)
  else
    hash.overwrite(envelope)
  end
  hash.save_order(envelope)
  if envelope.state ~= "open" or not envelope.remaining_before then
    update_lists(envelope)
  end
  if envelope.state ~= "open" then
    call("UNLINK", keys.shares .. id)
    -- The sweep would remove the deadline too, so a damaged set of deadlines need not fail the run.
    pcall(call, "ZREM", keys.envelope_deadlines, id)
    hash.expire_at(id, batch.now() + batch.retention_ms)
  end
  return ledger
    and {
      id,
      envelope.sender_id or false,
      envelope.amount,
      envelope.count,
      envelope.grabbed_count,
      envelope.remaining,
      envelope.refunded,
      envelope.state,
      envelope.created_at,
      envelope.expires_at,
      envelope.revision,
      envelope.grabbed_count_before or 0,
      envelope.amount - (envelope.remaining_before or envelope.amount),
      envelope.currency,
    }
end

return hash
