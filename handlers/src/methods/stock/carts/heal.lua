-- Brings a cart back from the events of its items. A cart has no events of its own.
--
-- A page of the ledger is replayed good by good, so a cart can pass through its states once for each item.
-- It ends in the right one, since all its items have the same events, refunds apart.

local batch = require("store.batch")
local hash = require("carts.cart_hash")

-- Returns whether the hold is an item of the cart and, if it joins the cart only now, the new item by its
-- place. A hold is left out if the sides of a fork put different goods in the cart, and it then expires
-- alone.
local function belongs_to(cart, hold, details)
  local is_place_free = details.cart_size == cart.size
  for _, item in ipairs(cart.items) do
    if item.good_id == hold.good_id then
      return true, nil
    end
    is_place_free = is_place_free and item.place ~= details.cart_item
  end
  return is_place_free, is_place_free and { [details.cart_item] = hold }
end

-- Gives the cart of `hold` that hold's state. `event` is the one that led to it, and is not a refund.
return function(hold, event, has_forks)
  local cart, details = hash.load(hold.hold_id), event.details or {}
  -- Both sides of a fork can make the same cart. Otherwise an id is used again only after the retention time.
  local reuse_ms, made_at = has_forks and batch.retention_ms or 1, cart and cart.created_at
  if details.cart_item and not (made_at and event.at - made_at < reuse_ms) then
    hash.delete(hold.hold_id)
    cart = { cart_id = hold.hold_id, user_id = hold.user_id, items = {}, size = details.cart_size }
    cart.created_at = event.at
  elseif not made_at or made_at - event.at >= reuse_ms then
    return
  end
  local is_item, new_items = belongs_to(cart, hold, details)
  if not is_item then
    return
  end
  cart.state, cart.expires_at = hold.state, hold.expires_at
  hash.save(cart, new_items, event.at)
  if cart.state == "held" then
    require("store.call")("PERSIST", require("keys").cart .. cart.cart_id)
  end
end
