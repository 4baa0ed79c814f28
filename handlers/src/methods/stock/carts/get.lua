-- Returns a cart, or nil.

local carts = require("carts.carts")

return function(cart_id)
  return carts.current(cart_id) or nil
end
