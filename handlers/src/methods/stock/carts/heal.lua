-- Brings a cart back from one of its items, which is a `Hold` of history.rs. A cart has no events of its own.
--
-- All its items have the same events, refunds apart, so each item gives the cart the same state.

local call = require("store.call")
local hash = require("carts.cart_hash")
local keys = require("store.keys")

return function(hold)
  local cart = hash.load(hold.hold_id)
  local made_at = cart and cart.created_at or -1
  if hold.cart_item and hold.created_at > made_at then
    -- An id can be used again once its cart has left Redis.
    hash.delete(hold.hold_id)
    cart =
      { cart_id = hold.hold_id, user_id = hold.user_id, size = hold.cart_size, created_at = hold.created_at }
  elseif made_at < 0 or made_at > (hold.created_at or hold.finished_at or made_at) then
    return
  end
  cart.state, cart.expires_at = hold.state == "refunded" and "confirmed" or hold.state, hold.expires_at
  hash.save(cart, hold.cart_item and { [hold.cart_item] = hold }, hold.finished_at)
  if cart.state == "held" then
    call("PERSIST", keys.cart .. cart.cart_id)
  end
end
