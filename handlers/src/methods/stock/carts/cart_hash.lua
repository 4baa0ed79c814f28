-- A cart's hash. Its items are the fields "1", "2" and so on, each as QUANTITY:GOOD.
--
-- A cart has the fields of the protocol's `Cart`, its `created_at`, and its `size`: the number of items that
-- it was made with. It has fewer if `recover` has spread its goods over the partitions of another layout.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("store.keys")
local util = require("store.util")
local validate = require("store.validate")

local MOST_ITEMS = require("carts.limits").ITEMS

local validate_state = validate.one_of({ held = true, confirmed = true, cancelled = true, expired = true })

local hash = {}

local function item_of(text, key, place)
  local quantity, good_id = text:match("^(%d+):(.+)$")
  quantity = validate.integer(quantity, key, "an item's quantity")
  return { quantity = quantity, good_id = good_id, place = place }
end

-- The cart as it is stored, even if its time is up, or false.
function hash.load(id)
  local key = keys.cart .. id
  local stored = call("HGETALL", key)
  if not stored[1] then
    return false
  end
  local fields, items = {}, {}
  for position = 1, #stored, 2 do
    fields[stored[position]] = stored[position + 1]
  end
  local size, state = validate.integer(fields.size, key, "size"), validate_state(fields.state, key, "state")
  for place = 1, math.min(size, MOST_ITEMS) do
    local text = fields[tostring(place)]
    items[#items + 1] = text and item_of(text, key, place)
  end
  local has_held = fields.expires_at or state == "held"
  return {
    cart_id = id,
    state = state,
    size = size,
    items = items,
    user_id = fields.user_id and validate.name(fields.user_id, key, "user_id"),
    created_at = has_held and validate.time(fields.created_at, key, "created_at") or nil,
    expires_at = has_held and validate.time(fields.expires_at, key, "expires_at") or nil,
  }
end

-- Stores a cart, with these of its items by their places. One that is finished leaves Redis the retention
-- time after `finished_at`, or after now.
function hash.save(cart, new_items, finished_at)
  local key, fields = keys.cart .. cart.cart_id, { "state", cart.state, "size", util.digits(cart.size) }
  local function append(name, text)
    fields[#fields + 1], fields[#fields + 2] = name, text
  end
  if cart.user_id then
    append("user_id", cart.user_id)
  end
  if cart.expires_at then
    append("created_at", util.digits(cart.created_at))
    append("expires_at", util.digits(cart.expires_at))
  end
  for place, item in pairs(new_items or {}) do
    append(util.digits(place), util.digits(item.quantity) .. ":" .. item.good_id)
  end
  call("HSET", key, unpack(fields))
  if cart.state ~= "held" then
    call("PEXPIREAT", key, util.digits((finished_at or batch.now()) + batch.retention_ms))
  end
end

function hash.delete(id)
  call("DEL", keys.cart .. id)
end

return hash
