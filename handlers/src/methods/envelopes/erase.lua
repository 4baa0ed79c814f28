-- Puts a pseudonym in the place of an erased sender or grabber. `erasure/walk.lua` calls each function of
-- `check` and `erase` for the keys of the family that it is named after.

local call = require("store.call")
local envelopes = require("envelopes.envelopes")
local hash = require("envelopes.envelope_hash")
local keys = require("store.keys")
local lists = require("envelopes.lists")
local refuse = require("store.refuse")

-- Looking through this many grabbers takes about as long as a few commands.
local GRABBERS_PER_WORK = 1000

local check, erase = {}, {}

-- `envelope` is false for a bare list, which is open while it has shares.
local function require_finished(id, envelope, verb, erasure)
  local is_open = envelope and envelope.state == "open"
    or not envelope and call("LLEN", keys.shares .. id) > 0
  if is_open and not erasure.is_repeat then
    refuse("Conflict", "the user has %s the open envelope %q: close it first", verb, id)
  end
end

function check.envelope(id, erasure)
  if call("HGET", keys.envelope .. id, "sender_id") == erasure.user_id then
    require_finished(id, envelopes.current(id), "sent", erasure)
  end
end

function check.grab_record(id, erasure)
  if call("HEXISTS", keys.grab_record .. id, erasure.user_id) == 1 then
    require_finished(id, envelopes.current(id), "grabbed", erasure)
  end
end

function erase.envelope(id, erasure)
  local key = keys.envelope .. id
  local sender_id, luckiest_id = unpack(call("HMGET", key, "sender_id", "luckiest_id"))
  if sender_id == erasure.user_id then
    local envelope, gone_at = hash.load(id), call("PEXPIRETIME", key)
    require_finished(id, envelope, "sent", erasure)
    lists.remove(envelope, envelope.state)
    envelope.sender_id = erasure.pseudonym
    lists.add(envelope, gone_at >= 0 and gone_at)
    call("HSET", key, "sender_id", erasure.pseudonym)
    call("HDEL", key, "metadata")
  end
  if luckiest_id == erasure.user_id then
    require_finished(id, hash.load(id), "grabbed", erasure)
    call("HSET", key, "luckiest_id", erasure.pseudonym)
  end
  return (sender_id == erasure.user_id or luckiest_id == erasure.user_id) and 2
end

function erase.grab_record(id, erasure)
  local record, order = keys.grab_record .. id, keys.grab_order .. id
  local recorded = call("HGET", record, erasure.user_id)
  if not recorded then
    return 0
  end
  require_finished(id, hash.load(id), "grabbed", erasure)
  local index = call("LPOS", order, erasure.user_id)
  if index then
    call("LSET", order, index, erasure.pseudonym)
  end
  -- What the Redis recipe stores with a grab may be about the user.
  call("HSET", record, erasure.pseudonym, recorded:match("^%d+:%d+$") or "1")
  call("HDEL", record, erasure.user_id)
  return 1 + (index or 0) / GRABBERS_PER_WORK
end

return { check = check, erase = erase }
