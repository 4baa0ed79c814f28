-- Makes an envelope with these shares, or checks that it is the one already there. Returns it.
--
-- sender_id: may be nil. split: how the shares were cut. shares: a list of `count` amounts in cents, as text.
-- options: those of {min_share, max_share, metadata, currency} that are given, or nil if none is.

local already_so = require("store.already_so")
local are_equal_json = require("store.are_equal_json")
local balances = require("wallets.balances")
local batch = require("store.batch")
local call = require("store.call")
local envelope_hash = require("envelopes.envelope_hash")
local envelopes = require("envelopes.envelopes")
local events = require("envelopes.events")
local keys = require("store.keys")
local refuse = require("store.refuse")
local util = require("store.util")

return function(id, sender_id, amount, life_seconds, split, count, options, shares)
  local envelope, details = envelopes.current(id), options or {}
  if envelope then
    local view = envelopes.view(envelope)
    local is_same = envelope.sender_id == sender_id
      and envelope.amount == amount
      and envelope.count == count
      and envelope.split == split
      and envelope.expires_at - envelope.created_at == life_seconds * 1000
      and envelope.currency == details.currency
      and view.min_share == details.min_share
      and view.max_share == details.max_share
      and are_equal_json(view.metadata, details.metadata)
    if not is_same then
      refuse("Conflict", "an envelope with this id was made with other parameters")
    end
    return already_so(view, "an envelope with this id exists already")
  elseif call("EXISTS", keys.shares .. id, keys.grab_record .. id, keys.grab_order .. id) > 0 then
    refuse("Conflict", "an envelope with this id was made outside ranknode")
  elseif details.currency then
    balances.require_funds(details.currency, sender_id, amount)
  end

  local expires_at = batch.now() + life_seconds * 1000
  call("ZADD", keys.envelope_deadlines, util.digits(expires_at), id)
  util.write_all("RPUSH", keys.shares .. id, shares)
  if options then
    envelope_hash.save_options(id, options)
  end
  envelope = envelopes.add({
    id = id,
    sender_id = sender_id,
    amount = amount,
    count = count,
    split = split,
    grabbed_count = 0,
    remaining = amount,
    refunded = 0,
    state = "open",
    created_at = batch.now(),
    expires_at = expires_at,
    currency = details.currency,
  })
  details.split = split
  envelopes.moved(envelope, events.CREATED, sender_id, nil, amount, details)
  if envelope.currency then
    balances.debit(envelope.currency, sender_id, amount)
  end
  return envelopes.view(envelope)
end
