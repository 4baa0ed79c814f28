-- Sells all of a cart if it is held. Returns the cart.

local came_to_nothing = require("store.came_to_nothing")
local carts = require("carts.carts")

return function(cart_id)
  local cart = carts.existing(cart_id)
  if cart.state ~= "held" then
    return came_to_nothing(cart, "the cart is %s already", cart.state)
  end
  carts.finish(cart, "confirmed")
  return cart
end
