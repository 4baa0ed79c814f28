-- A hold's hash. A hold has the fields of the protocol's `Hold`, and an `origin` if it is not a plain one:
-- "order" or "cart". It has the `tally` that its good had when it was made, if that has a number.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local store_record = require("store.store_record")
local util = require("store.util")
local validate = require("store.validate")

local validate_state =
  validate.one_of({ held = true, confirmed = true, cancelled = true, expired = true, refunded = true })
local validate_origin = validate.one_of({ order = true, cart = true })

local hash = {}

-- The length keeps good "a:b" with hold "c" apart from good "a" with hold "b:c".
function hash.key_of(good_id, hold_id)
  return keys.hold .. #good_id .. ":" .. good_id .. ":" .. hold_id
end

-- The hold as it is stored, even if its time is up, or false.
function hash.load(good_id, hold_id)
  local key = hash.key_of(good_id, hold_id)
  local stored = call(
    "HMGET",
    key,
    "state",
    "quantity",
    "user_id",
    "expires_at",
    "origin",
    "refunded",
    "price",
    "currency",
    "tally"
  )
  if validate.is_absent(stored) then
    return false
  end
  local state, quantity, user_id, expires_at, origin, refunded, price, currency, tally = unpack(stored)
  local is_paid = price or currency
  quantity = validate.integer(quantity, key, "quantity")
  return {
    good_id = good_id,
    hold_id = hold_id,
    state = validate_state(state, key, "state"),
    quantity = quantity,
    user_id = (user_id or is_paid) and validate.name(user_id, key, "user_id") or nil,
    expires_at = (expires_at or state == "held") and validate.time(expires_at, key, "expires_at") or nil,
    origin = origin and validate_origin(origin, key, "origin") or nil,
    refunded = state == "refunded" and quantity or validate.integer(refunded or 0, key, "refunded"),
    price = is_paid and validate.positive(price, key, "price") or nil,
    currency = is_paid and validate.name(currency, key, "currency") or nil,
    tally = tally and validate.positive(tally, key, "tally") or nil,
  }
end

local function append(fields, name, text)
  if text then
    fields[#fields + 1], fields[#fields + 2] = name, text
  end
end

-- No finished hold stays longer than this, even if --retention has been lowered since.
function hash.longest_retention_ms()
  return math.max(store_record.for_retention().longest_retention_ms or 0, batch.retention_ms)
end

local function note_retention()
  if batch.retention_ms > (store_record.for_retention().longest_retention_ms or 0) then
    store_record.write({ longest_retention_ms = batch.retention_ms })
  end
end

-- Stores a hold. One that is finished leaves Redis the retention time after `finished_at`, or after now.
-- A refund does not renew that time for an item of a cart, so that a cart and its items leave together.
function hash.save(hold, finished_at)
  local key = hash.key_of(hold.good_id, hold.hold_id)
  local fields = { "state", hold.state, "quantity", util.digits(hold.quantity) }
  append(fields, "user_id", hold.user_id)
  append(fields, "expires_at", hold.expires_at and util.digits(hold.expires_at))
  append(fields, "origin", hold.origin)
  append(fields, "tally", hold.tally and util.digits(hold.tally))
  if hold.price then
    append(fields, "price", util.digits(hold.price))
    append(fields, "currency", hold.currency)
  end
  local has_refund = (hold.refunded or 0) > 0
  append(fields, "refunded", has_refund and util.digits(hold.refunded))
  call("HSET", key, unpack(fields))
  if finished_at or hold.state ~= "held" and not (has_refund and hold.origin == "cart") then
    call("PEXPIREAT", key, util.digits((finished_at or batch.now()) + batch.retention_ms))
    -- A damaged record must not fail a hold that has been stored.
    pcall(note_retention)
  end
end

function hash.delete(good_id, hold_id)
  call("DEL", hash.key_of(good_id, hold_id))
end

return hash
