-- The lists of envelopes: one for each state, and one for each state and sender.
--
-- An entry is the envelope's `created_at` in hexadecimal and then its id, so entries sort by time. A finished
-- envelope leaves Redis by itself, so it also gets a departure: a member of a sorted set, scored by the time
-- at which it leaves. The sweep removes the envelope's entries when that time comes.
--
-- The lists can be made again from the envelopes, so damage to one must not fail a write.

local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")

local TIME_DIGITS = require("envelopes.entries").TIME_DIGITS
local ENTRY_START = "%0" .. TIME_DIGITS .. "x"

local lists = {}

-- `sender_id` is nil for the list of all senders.
function lists.key_of(state, sender_id)
  return keys.envelope_list .. state .. ":" .. (sender_id or "")
end

function lists.entry_of(envelope)
  return ENTRY_START:format(envelope.created_at) .. envelope.id
end

function lists.id_in(entry)
  return entry:sub(TIME_DIGITS + 1)
end

local function remove_entry(entry, state, sender_id)
  pcall(call, "ZREM", lists.key_of(state), entry)
  if sender_id then
    pcall(call, "ZREM", lists.key_of(state, sender_id), entry)
  end
end

-- NUL separates the parts, since no name can contain one.
local function departure_of(envelope, state)
  return lists.entry_of(envelope) .. "\0" .. state .. "\0" .. (envelope.sender_id or "")
end

-- Enters an envelope in the lists of its state. If it is finished, `gone_at` is when it leaves Redis.
function lists.add(envelope, gone_at)
  local entry = lists.entry_of(envelope)
  pcall(call, "ZADD", lists.key_of(envelope.state), "0", entry)
  if envelope.sender_id then
    pcall(call, "ZADD", lists.key_of(envelope.state, envelope.sender_id), "0", entry)
  end
  if gone_at then
    pcall(
      call,
      "ZADD",
      keys.envelope_departures,
      util.digits(gone_at),
      departure_of(envelope, envelope.state)
    )
  end
end

-- Takes an envelope out of the lists of `state`.
function lists.remove(envelope, state)
  remove_entry(lists.entry_of(envelope), state, envelope.sender_id)
  if state ~= "open" then
    pcall(call, "ZREM", keys.envelope_departures, departure_of(envelope, state))
  end
end

-- Removes the entries of a departure that is due.
function lists.depart(departure)
  local entry, state, sender_id = departure:match("^(%Z*)%z(%Z*)%z(%Z*)$")
  if entry then
    remove_entry(entry, state, sender_id ~= "" and sender_id or nil)
  end
end

return lists
