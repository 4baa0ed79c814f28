-- Sets every item aside or none, or finds that this cart was made before. Returns the `Cart`.
--
-- user_id: may be nil. items: a list of {good_id, quantity}, each good once.

local batch = require("store.batch")
local came_to_nothing = require("store.came_to_nothing")
local carts = require("carts.carts")
local current = require("stock.current")
local goods = require("stock.goods")
local hash = require("carts.cart_hash")
local holds = require("stock.holds")
local refuse = require("store.refuse")

-- The order of the items does not matter.
local function require_same(cart, user_id, items)
  local quantities, is_same = {}, cart.user_id == user_id and cart.size == #items
  for _, item in ipairs(items) do
    quantities[item.good_id] = item.quantity
  end
  for _, item in ipairs(cart.items) do
    is_same = is_same and quantities[item.good_id] == item.quantity
  end
  if not is_same then
    refuse("Conflict", "a cart with this id was made for another user or other items")
  end
end

-- Makes a hold for each item, and stores none.
local function new_holds(cart)
  local item_holds = {}
  for place, item in ipairs(cart.items) do
    if holds.load(item.good_id, cart.cart_id) then
      refuse(
        "Conflict",
        "items: item %d: its good has a hold with this id that was made another way",
        place - 1
      )
    end
    item_holds[place] = {
      good_id = item.good_id,
      hold_id = cart.cart_id,
      user_id = cart.user_id,
      quantity = item.quantity,
      origin = "cart",
    }
  end
  return item_holds
end

-- Why the cart cannot be had, and the good that is the cause. Nothing if it can.
local function refusal_of(cart)
  for place, item in ipairs(cart.user_id and {} or cart.items) do
    local good = goods.find(item.good_id)
    local rule = good and good.rules and goods.why_buyer_is_needed(good.rules)
    if rule then
      refuse("ParameterNotMatch", "items: item %d: its good has %s, so give {user_id}", place - 1, rule)
    end
  end
  local bill = {}
  for _, item in ipairs(cart.items) do
    local reason = goods.refusal_reason(current.good(item.good_id), cart.user_id, item.quantity, bill)
    if reason then
      return reason, item.good_id
    end
  end
end

local function hold_all(cart, item_holds, life_seconds)
  carts.validate_keys(item_holds, "held")
  cart.state, cart.created_at, cart.expires_at = "held", batch.now(), batch.now() + life_seconds * 1000
  for place, hold in ipairs(item_holds) do
    hold.expires_at = cart.expires_at
    holds.apply(hold, "held", { expires_at = cart.expires_at, cart_item = place, cart_size = cart.size })
  end
  hash.save(cart, cart.items)
end

return function(cart_id, user_id, items, life_seconds)
  local stored = carts.current(cart_id)
  if stored and stored.size > 0 then
    require_same(stored, user_id, items)
    return came_to_nothing(stored, "the cart is %s already", stored.state)
  end
  local cart = { cart_id = cart_id, user_id = user_id, items = items, size = #items }
  local item_holds = new_holds(cart)
  if stored then
    -- A CancelCart overtook this call and left a cancelled cart, which now gets its user and items.
    came_to_nothing(cart, "the cart is cancelled already")
    cart.state = "cancelled"
    holds.store_cancelled(item_holds)
    hash.save(cart, items)
    return cart
  end
  cart.reason, cart.refused_good_id = refusal_of(cart)
  if cart.reason then
    cart.state = "refused"
    return came_to_nothing(cart, 'the cart is refused for "%s": %s', cart.refused_good_id, cart.reason)
  end
  hold_all(cart, item_holds, life_seconds)
  return cart
end
