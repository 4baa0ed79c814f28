-- Puts a pseudonym in the place of an erased buyer. `erasure/walk.lua` calls each function of `check` and
-- `erase` for the keys of the family that it is named after.

local call = require("store.call")
local current = require("stock.current")
local keys = require("store.keys")
local pseudonyms = require("erasure.pseudonyms")
local refuse = require("store.refuse")

local check, erase = {}, {}

local function refuse_held(what)
  refuse("Conflict", "the user has %s that is still held: confirm or cancel it first", what)
end

-- A cart needs no check of its own, since its items are holds.
function check.hold(rest, erasure)
  local user_id, state = unpack(call("HMGET", keys.hold .. rest, "user_id", "state"))
  local length, ids = rest:match("^(%d+):(.*)")
  if user_id == erasure.user_id and state == "held" and ids then
    local good_id, hold_id = ids:sub(1, length), ids:sub(length + 2)
    if current.hold(good_id, hold_id).state == "held" then
      refuse_held(string.format("the hold %q of the good %q", hold_id, good_id))
    end
  end
end

local function rename_buyer(key, what, erasure)
  local user_id, state = unpack(call("HMGET", key, "user_id", "state"))
  if user_id ~= erasure.user_id then
    return 0
  elseif state == "held" and not erasure.is_repeat then
    refuse_held(what)
  end
  call("HSET", key, "user_id", erasure.pseudonym)
  return 1
end

function erase.hold(rest, erasure)
  return rename_buyer(keys.hold .. rest, "a hold", erasure)
end

function erase.cart(id, erasure)
  return rename_buyer(keys.cart .. id, "a cart", erasure)
end

function erase.buyers(good_id, erasure)
  return pseudonyms.rename_field(keys.buyers .. good_id, erasure) and 1
end

return { check = check, erase = erase }
