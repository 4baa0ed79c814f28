-- Finds, expires and refunds envelopes. A bare list is a list of shares that another program made by the
-- common Redis recipe. It has no envelope's hash, so it is not found here.

local admission = require("store.admission")
local balances = require("wallets.balances")
local batch = require("store.batch")
local events = require("envelopes.events")
local hash = require("envelopes.envelope_hash")
local records = require("store.records")
local refuse = require("store.refuse")

local envelopes = records(hash)

-- The envelope in the shape of the protocol's `Envelope`.
function envelopes.view(envelope)
  local has_luckiest = envelope.state ~= "open" and envelope.luckiest_id and envelope.luckiest_amount
  local options = hash.load_options(envelope.id)
  return {
    envelope_id = envelope.id,
    sender_id = envelope.sender_id,
    amount = envelope.amount,
    count = envelope.count,
    grabbed_count = envelope.grabbed_count,
    remaining = envelope.remaining,
    refunded = envelope.refunded,
    state = envelope.state,
    luckiest = has_luckiest and { user_id = envelope.luckiest_id, amount = envelope.luckiest_amount } or nil,
    created_at = envelope.created_at,
    expires_at = envelope.expires_at,
    min_share = options.min_share,
    max_share = options.max_share,
    metadata = options.metadata,
    currency = envelope.currency,
  }
end

-- Fails unless the envelope's sender can be given what is left.
function envelopes.require_refundable(envelope)
  if envelope.currency then
    balances.require_repayable(envelope.currency, envelope.sender_id)
  end
end

local function show_refunded(envelope, state)
  envelope.state, envelope.refunded, envelope.remaining = state, envelope.remaining, 0
end

-- Ends an open envelope that is refundable as `state`, and gives its sender what is left.
function envelopes.refund(envelope, state)
  show_refunded(envelope, state)
  envelopes.moved(envelope, events.REFUNDED, envelope.sender_id, nil, envelope.refunded)
  if envelope.currency then
    balances.credit(envelope.currency, envelope.sender_id, envelope.refunded)
  end
end

-- The envelope, expired if its time is up, or false. If it cannot be refunded now, it only looks expired, so
-- that it fails no list that has it. It then has `is_unrefunded`, and a later run tries again.
function envelopes.current(id)
  local envelope = envelopes.find(id)
  if envelope and envelope.state == "open" and batch.now() >= envelope.expires_at then
    if admission.can_move_money() and pcall(envelopes.require_refundable, envelope) then
      envelopes.refund(envelope, "expired")
    else
      show_refunded(envelope, "expired")
      envelope.is_unrefunded = true
    end
  end
  return envelope
end

function envelopes.existing(id)
  return envelopes.current(id) or refuse("NotFound", 'there is no such envelope as "%s"', id)
end

-- A grab, from its field in the record of grabs. ranknode stores "cents:time" there, and the Redis recipe
-- stores neither the cents nor the time.
function envelopes.grab_of(user_id, recorded)
  local amount, at = recorded:match("^(%d+):(%d+)$")
  return { user_id = user_id, amount = tonumber(amount), at = tonumber(at) }
end

return envelopes
