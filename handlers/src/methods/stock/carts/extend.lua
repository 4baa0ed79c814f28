-- Has a cart last at least `life_seconds` from now, if it is held. Returns the cart.

local already_so = require("store.already_so")
local batch = require("store.batch")
local came_to_nothing = require("store.came_to_nothing")
local cart_hash = require("carts.cart_hash")
local carts = require("carts.carts")
local holds = require("stock.holds")

return function(cart_id, life_seconds)
  local cart, expires_at = carts.existing(cart_id), batch.now() + life_seconds * 1000
  if cart.state ~= "held" then
    return came_to_nothing(cart, "the cart is %s already", cart.state)
  elseif expires_at <= cart.expires_at then
    return already_so(cart, "the cart lasts at least that long already")
  end
  for _, hold in ipairs(carts.held_items(cart, "held")) do
    holds.extend(hold, expires_at)
  end
  cart.expires_at = expires_at
  cart_hash.save(cart)
  return cart
end
