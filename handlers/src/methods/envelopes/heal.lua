-- Brings an envelope back from the ledger: its totals and new shares from its row, and its grabs from events.

local batch = require("store.batch")
local call = require("store.call")
local envelopes = require("envelopes.envelopes")
local hash = require("envelopes.envelope_hash")
local keys = require("keys")
local lists = require("envelopes.lists")
local util = require("store.util")

local GRABBED = require("envelopes.events").GRABBED

local heal = {}

local function reopen(envelope, shares)
  for position, share in ipairs(shares) do
    shares[position] = util.digits(share)
  end
  util.write_all("RPUSH", keys.shares .. envelope.id, shares)
  -- An envelope with no share left is due at once, so that its sender gets the rest.
  call("ZADD", keys.envelope_deadlines, util.digits(shares[1] and envelope.expires_at or 0), envelope.id)
  for _, prefix in ipairs({ keys.envelope, keys.grab_record, keys.grab_order }) do
    call("PERSIST", prefix .. envelope.id)
  end
end

-- state: the `EnvelopeState` of heal.rs.
function heal.restore(state, ledger)
  local envelope, id = state.row, state.row.envelope_id
  local key = keys.envelope .. id
  local is_sound, stored = pcall(hash.load, id)
  if is_sound and stored then
    lists.remove(stored, stored.state)
  end
  local created_at, split, luckiest_id, luckiest_amount =
    unpack(call("HMGET", key, "created_at", "split", "luckiest_id", "luckiest_amount"))
  if (tonumber(created_at) or math.huge) < state.first_created_at then
    -- Redis has an earlier envelope with this id.
    call("UNLINK", key, keys.grab_record .. id, keys.grab_order .. id)
    split, luckiest_id, luckiest_amount = false, false, false
  end
  envelope.id, envelope.ledger, envelope.split = id, ledger, state.split or split or "random"
  envelope.luckiest_id, envelope.luckiest_amount = luckiest_id or nil, luckiest_amount or nil
  hash.overwrite(envelope)
  if state.options then
    hash.save_options(id, state.options)
  end
  call("UNLINK", keys.shares .. id)
  if envelope.state == "open" then
    reopen(envelope, state.shares[envelope.split])
    lists.add(envelope)
  else
    local gone_at = state.moved_at + batch.retention_ms
    call("ZREM", keys.envelope_deadlines, id)
    hash.expire_at(id, gone_at)
    if gone_at > batch.now() then
      lists.add(envelope, gone_at)
    end
  end
end

-- Records a grab. Returns the user's cents in all and whether this is their first share, or nothing if Redis
-- has the grab already.
local function record_grab(id, event)
  local key, value = keys.grab_record .. id, string.format("%d:%d", event.amount, event.at)
  if call("HSETNX", key, event.user_id, value) == 1 then
    return event.amount, true
  end
  local recorded = call("HGET", key, event.user_id)
  if recorded ~= value then
    -- The user got a share on each side of a fork, and keeps both.
    local earlier = envelopes.grab_of(event.user_id, recorded)
    local cents = (earlier.amount or 0) + event.amount
    call("HSET", key, event.user_id, string.format("%d:%d", cents, earlier.at or event.at))
    return cents, false
  end
end

-- A bare list of the Redis recipe has no row, so it keeps its own shares, less those that were taken.
local function replay_on_bare_list(target)
  for _, event in ipairs(target.events) do
    if record_grab(target.id, event) then
      call("LTRIM", keys.shares .. target.id, "0", "-2")
    end
  end
end

function heal.replay(target)
  if not target.has_row then
    return replay_on_bare_list(target)
  end
  local id, key = target.id, keys.envelope .. target.id
  local gone_at, grabbers = call("PEXPIRETIME", key), {}
  if gone_at == -2 then
    -- The envelope is past its retention time, and stays gone.
    return
  end
  local most_cents, luckiest_id = tonumber(call("HGET", key, "luckiest_amount")) or 0, nil
  for _, event in ipairs(target.events) do
    if event.kind == GRABBED then
      local cents, is_first = record_grab(id, event)
      grabbers[#grabbers + 1] = is_first and event.user_id or nil
      if cents and cents > most_cents then
        most_cents, luckiest_id = cents, event.user_id
      end
    end
  end
  util.write_all("RPUSH", keys.grab_order .. id, grabbers)
  if luckiest_id then
    call("HSET", key, "luckiest_id", luckiest_id, "luckiest_amount", util.digits(most_cents))
  end
  if gone_at >= 0 then
    hash.expire_at(id, gone_at)
  end
end

return heal
