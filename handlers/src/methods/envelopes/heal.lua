-- Stores what history.rs makes of an envelope's row and events. `Subject::HEALER` describes the functions.

local batch = require("store.batch")
local call = require("store.call")
local hash = require("envelopes.envelope_hash")
local keys = require("store.keys")
local lists = require("envelopes.lists")
local util = require("store.util")

local heal = {}

local function reopen(envelope, shares)
  for position, share in ipairs(shares) do
    shares[position] = util.digits(share)
  end
  util.write_all("RPUSH", keys.shares .. envelope.id, shares)
  call("ZADD", keys.envelope_deadlines, util.digits(envelope.expires_at), envelope.id)
  for _, prefix in ipairs({ keys.envelope, keys.grab_record, keys.grab_order }) do
    call("PERSIST", prefix .. envelope.id)
  end
end

-- Takes the stored envelope out of the lists, and returns it. It is an empty table if there is no sound one.
local function unlist(id)
  local is_sound, stored = pcall(hash.load, id)
  if is_sound and stored then
    lists.remove(stored, stored.state)
  end
  return is_sound and stored or {}
end

local function delete(id)
  call("UNLINK", keys.envelope .. id, keys.shares .. id, keys.grab_record .. id, keys.grab_order .. id)
  call("ZREM", keys.envelope_deadlines, id)
end

-- totals: the `EnvelopeTotals` of history.rs.
function heal.restore(totals, ledger)
  local envelope, id = totals.row, totals.row.envelope_id
  local stored = unlist(id)
  if stored.created_at and stored.created_at ~= envelope.created_at then
    -- Redis has an earlier envelope with this id.
    stored = {}
    delete(id)
  end
  envelope.id, envelope.ledger, envelope.split = id, ledger, totals.split or stored.split or "random"
  envelope.luckiest_id, envelope.luckiest_amount = stored.luckiest_id, stored.luckiest_amount
  hash.overwrite(envelope)
  if totals.options then
    hash.save_options(id, totals.options)
  end
  call("UNLINK", keys.shares .. id)
  if envelope.state == "open" then
    reopen(envelope, totals.shares[envelope.split])
    lists.add(envelope)
  else
    local gone_at = totals.moved_at + batch.retention_ms
    call("ZREM", keys.envelope_deadlines, id)
    hash.expire_at(id, gone_at)
    if gone_at > batch.now() then
      lists.add(envelope, gone_at)
    end
  end
end

-- parts: the `Parts` of history.rs.
function heal.replay(id, parts, has_row)
  local key, grabbers = keys.envelope .. id, {}
  local gone_at = call("PEXPIRETIME", key)
  if has_row and gone_at == -2 then
    -- The envelope is past its retention time, and stays gone.
    return
  end
  local most_cents = tonumber(call("HGET", key, "luckiest_amount")) or 0
  for _, grab in ipairs(parts.grabs) do
    local user_id, cents, at = unpack(grab)
    local is_new = call("HSETNX", keys.grab_record .. id, user_id, string.format("%d:%d", cents, at)) == 1
    grabbers[#grabbers + 1] = is_new and user_id or nil
    if has_row and cents > most_cents then
      most_cents = cents
      call("HSET", key, "luckiest_id", user_id, "luckiest_amount", util.digits(cents))
    end
  end
  if not has_row then
    -- A bare list of the Redis recipe keeps its own shares, less those that were taken.
    return call("LTRIM", keys.shares .. id, "0", util.digits(-#grabbers - 1))
  end
  util.write_all("RPUSH", keys.grab_order .. id, grabbers)
  if gone_at >= 0 then
    hash.expire_at(id, gone_at)
  end
end

function heal.forget(id, parts, has_row)
  local key = keys.envelope .. id
  if parts.is_new then
    unlist(id)
    return delete(id)
  end
  local is_bare = not has_row and call("EXISTS", key) == 0
  for _, grab in ipairs(parts.grabs) do
    if call("HDEL", keys.grab_record .. id, grab[1]) == 1 and is_bare then
      call("RPUSH", keys.shares .. id, util.digits(grab[2]))
    end
    call("LREM", keys.grab_order .. id, "-1", grab[1])
    if call("HGET", key, "luckiest_id") == grab[1] then
      call("HDEL", key, "luckiest_id", "luckiest_amount")
    end
  end
end

-- An envelope that is older than the ledger has no row to be restored from, so it gets its shares back here.
function heal.subtract(id, parts, has_row)
  local envelope, shares = not has_row and hash.load(id), {}
  if not envelope then
    return
  end
  unlist(id)
  if parts.is_refunded then
    -- These shares were deleted. Equal ones are within any bounds that they had.
    local cents, count =
      envelope.refunded, envelope.count - envelope.grabbed_count - call("LLEN", keys.shares .. id)
    for position = 1, count do
      shares[position] = math.floor(cents / count) + (position <= cents % count and 1 or 0)
    end
    envelope.remaining, envelope.refunded = envelope.remaining + cents, 0
  end
  for _, grab in ipairs(parts.grabs) do
    shares[#shares + 1] = grab[2]
    envelope.grabbed_count, envelope.remaining = envelope.grabbed_count - 1, envelope.remaining + grab[2]
  end
  envelope.state, envelope.ledger, envelope.revision = "open", nil, nil
  hash.overwrite(envelope)
  reopen(envelope, shares)
  lists.add(envelope)
end

return heal
