-- Gives a user the next share. Returns it, or -1 if the user has one, or -2 if none is left.

local balances = require("wallets.balances")
local batch = require("store.batch")
local call = require("store.call")
local came_to_nothing = require("store.came_to_nothing")
local envelopes = require("envelopes.envelopes")
local journal = require("store.journal")
local keys = require("store.keys")
local per_run = require("store.per_run")
local store_record = require("store.store_record")
local undo = require("store.undo")
local util = require("store.util")
local validate = require("store.validate")

local GRABBED = require("envelopes.events").GRABBED
local HAS_ONE, NONE_LEFT = -1, -2
local REASONS = { [HAS_ONE] = "this user has a share already", [NONE_LEFT] = "no share is left" }

local integer, moved = validate.integer, envelopes.moved

-- By envelope: the shares that this run has read ahead from the end of the list. Those that it gives out are
-- trimmed together when the run ends, so a grab costs one command.
local all_readers = per_run.value(function()
  local readers = {}
  batch.finally("records", function()
    for _, reader in pairs(readers) do
      if reader.taken > 0 then
        call("LTRIM", reader.shares_key, "0", util.digits(-reader.taken - 1))
      end
    end
  end)
  return readers
end)

local function new_reader(id)
  local reader = {
    taken = 0,
    left = 0,
    ahead = false,
    shares_key = keys.shares .. id,
    record_key = keys.grab_record .. id,
    time_suffix = ":" .. util.digits(batch.now()),
    envelope = false,
  }
  all_readers()[id] = reader
  return reader
end

-- Each read goes twice as far as the last, so a lone grab reads one share and a thousand make ten reads.
local function read_ahead(reader)
  local first, last = util.digits(-2 * reader.taken - 1), util.digits(-reader.taken - 1)
  reader.ahead = call("LRANGE", reader.shares_key, first, last)
  reader.left = #reader.ahead
end

local function count_grab(envelope, user_id, share)
  local grabbed_count, remaining = envelope.grabbed_count + 1, envelope.remaining - share
  envelope.grabbed_count, envelope.remaining = grabbed_count, remaining
  if share > (envelope.luckiest_amount or 0) then
    envelope.luckiest_id, envelope.luckiest_amount, envelope.has_new_luckiest = user_id, share, true
  end
  if grabbed_count == envelope.count or remaining == 0 then
    envelope.state = "emptied"
  end
  local grabbers = envelope.grabbers
  if grabbers then
    grabbers[#grabbers + 1] = user_id
    if batch.undo then
      undo.note(table.remove, grabbers)
    end
  else
    envelope.grabbers = { user_id }
  end
  moved(envelope, GRABBED, user_id, nil, share)
  if envelope.currency then
    balances.credit(envelope.currency, user_id, share)
  end
end

-- A user who has a share is told so, whatever their balance is.
local function require_room(reader, currency, user_id, share)
  if not balances.has_room(currency, user_id, share) and call("HEXISTS", reader.record_key, user_id) == 0 then
    balances.require_room(currency, user_id, share)
  end
end

return function(id, user_id)
  local reader = all_readers()[id] or new_reader(id)
  if batch.undo then
    undo.keep(reader)
    reader.envelope = false
  end
  -- The clock stands still for the run, so an envelope that was current stays so.
  local envelope = reader.envelope or envelopes.current(id)
  reader.envelope = envelope
  local is_open = not envelope or envelope.state == "open"
  if is_open and reader.left == 0 then
    read_ahead(reader)
  end
  local stored_share = is_open and reader.ahead[reader.left]
  if not stored_share then
    local result = call("HEXISTS", reader.record_key, user_id) == 1 and HAS_ONE or NONE_LEFT
    return came_to_nothing(result, REASONS[result])
  end
  local share = integer(stored_share, reader.shares_key, "the next share")
  if share < 0 or envelope and share > envelope.remaining then
    validate.fail(reader.shares_key, "the next share is %d cents", share)
  elseif envelope and not envelope.grabbers then
    validate.key_type("LLEN", keys.grab_order .. id)
  end
  if envelope and envelope.currency then
    require_room(reader, envelope.currency, user_id, share)
  end
  if call("HSETNX", reader.record_key, user_id, stored_share .. reader.time_suffix) == 0 then
    return came_to_nothing(HAS_ONE, REASONS[HAS_ONE])
  end

  reader.taken, reader.left = reader.taken + 1, reader.left - 1
  if envelope then
    count_grab(envelope, user_id, share)
  elseif store_record.for_money().ledger then
    journal.add(GRABBED, id, user_id, nil, share)
  end
  return share
end
