-- Returns the `Inspection` of the audit, or nil if there is no such good. Its sums are over a page of the
-- good's open holds, from the index `cursor` or the first: their units, and how many are in broken carts.

local call = require("store.call")
local carts = require("carts.carts")
local good_hash = require("stock.good_hash")
local goods = require("stock.goods")
local hold_hash = require("stock.hold_hash")
local keys = require("store.keys")

local PAGE_HOLDS = 100

-- The check of each item also checks that the next item is held, so that the audits of all goods together
-- cover the whole cart.
local function agrees_with_cart(hold)
  local cart, place = carts.holding(hold)
  if not cart or #cart.items < cart.size or cart.expires_at ~= hold.expires_at then
    return false
  end
  local next_hold = hold_hash.load(cart.items[place % cart.size + 1].good_id, hold.hold_id)
  return cart.items[place].quantity == hold.quantity and next_hold and next_hold.state == "held"
end

return function(id, cursor)
  local good = goods.find(id)
  if not good then
    return nil
  end
  local key, first, units, broken_carts = keys.open_holds .. id, cursor and cursor[1] or 0, 0, 0
  for _, hold_id in ipairs(call("ZRANGE", key, first, first + PAGE_HOLDS - 1)) do
    local hold = hold_hash.load(id, hold_id)
    if hold and hold.state == "held" then
      units = units + hold.quantity
      broken_carts = broken_carts + (hold.origin == "cart" and not agrees_with_cart(hold) and 1 or 0)
    end
  end
  local count, ledger, revision = call("ZCARD", key), good_hash.recorded_as(good)
  local ends = { call("ZRANGE", key, "0", "0")[1] or "", call("ZRANGE", key, "-1", "-1")[1] or "" }
  return {
    record = {
      total = good.total,
      released = good.released,
      held = good.held,
      price = (good.rules or {}).price,
      currency = (good.rules or {}).currency,
      ledger = ledger,
      revision = revision,
    },
    sums = { units, broken_carts },
    next = first + PAGE_HOLDS < count and { first + PAGE_HOLDS } or nil,
    version = cmsgpack.pack(good.held, count, ends),
  }
end
