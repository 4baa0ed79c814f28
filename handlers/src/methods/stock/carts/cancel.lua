-- Frees all of a cart if it is held, or marks a cart that has not arrived as cancelled. Returns the cart.

local came_to_nothing = require("store.came_to_nothing")
local cart_hash = require("carts.cart_hash")
local carts = require("carts.carts")

return function(cart_id)
  local cart = carts.current(cart_id)
  if not cart then
    cart = { cart_id = cart_id, items = {}, size = 0, state = "cancelled" }
    cart_hash.save(cart)
  elseif cart.state == "held" then
    carts.finish(cart, "cancelled")
  else
    return came_to_nothing(cart, "the cart is %s already", cart.state)
  end
  return cart
end
