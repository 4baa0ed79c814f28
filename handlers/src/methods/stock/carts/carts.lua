-- Carts, and their transitions. Redis rolls nothing back, so a transition checks every item before it
-- changes the first.

local admission = require("store.admission")
local batch = require("store.batch")
local hash = require("carts.cart_hash")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")
local keys = require("store.keys")
local phase = require("store.phase")
local refuse = require("store.refuse")
local tallies = require("stock.tallies")
local validate = require("store.validate")

local carts = {}

-- The hold of one of the cart's items, or false.
local function hold_of(cart, item)
  local hold = hold_hash.load(item.good_id, cart.cart_id)
  return hold and hold.origin == "cart" and hold
end

-- Fails if a damaged key would stop any of these holds from entering `state`.
function carts.validate_keys(item_holds, state)
  for _, hold in ipairs(item_holds) do
    holds.validate_keys(hold, state)
    if hold.user_id and state ~= "confirmed" then
      tallies.stored_units(hold.good_id, hold.user_id)
    end
  end
end

-- The holds of a held cart's items, ready to enter `state`. A cart that has lost some can only be freed.
function carts.held_items(cart, state)
  local item_holds = {}
  for _, item in ipairs(cart.items) do
    local hold = hold_of(cart, item)
    item_holds[#item_holds + 1] = hold and hold.state == "held" and hold or nil
  end
  if #item_holds < cart.size and (state == "held" or state == "confirmed") then
    local key, fault = keys.cart .. cart.cart_id, "only %d of its %d items are held, so cancel it"
    validate.fail(key, fault, #item_holds, cart.size)
  end
  carts.validate_keys(item_holds, state)
  return item_holds
end

-- Puts a held cart, and all its items, in the state "confirmed", "cancelled" or "expired".
function carts.finish(cart, state)
  for _, hold in ipairs(carts.held_items(cart, state)) do
    holds.apply(hold, state)
  end
  cart.state = state
  hash.save(cart)
end

-- The held cart that has this hold as an item, and the item's place. Nothing if there is none.
function carts.holding(hold)
  local cart = hash.load(hold.hold_id)
  for place, item in ipairs(cart and cart.state == "held" and cart.items or {}) do
    if item.good_id == hold.good_id then
      return cart, place
    end
  end
end

local function is_all_refunded(cart)
  for _, item in ipairs(cart.items) do
    local hold = hold_of(cart, item)
    if not hold or hold.state ~= "refunded" then
      return false
    end
  end
  return true
end

-- The cart, expired if its time is up, or false. Refunds are stored only in its items.
function carts.current(id)
  phase.require_current()
  local cart = hash.load(id)
  if cart and cart.state == "held" and batch.now() >= cart.expires_at then
    if admission.can_move_money() then
      carts.finish(cart, "expired")
    end
    cart.state = "expired"
  elseif cart and cart.state == "confirmed" and is_all_refunded(cart) then
    cart.state = "refunded"
  end
  return cart
end

function carts.existing(id)
  return carts.current(id) or refuse("NotFound", 'there is no such cart as "%s"', id)
end

return carts
