-- Stores what history.rs makes of a good's row and events. `Subject::HEALER` describes the functions.

local call = require("store.call")
local cart_hash = require("carts.cart_hash")
local good_hash = require("stock.good_hash")
local goods = require("stock.goods")
local heal_cart = require("carts.heal")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")
local keys = require("store.keys")
local util = require("store.util")

local heal = {}

-- row: the `GoodRow` of events.rs.
function heal.restore(row, ledger)
  row.ledger = ledger
  good_hash.overwrite(row.good_id, row)
  goods.enter_in_list(row.good_id)
end

local function delete_hold(good_id, hold_id)
  hold_hash.delete(good_id, hold_id)
  call("ZREM", keys.open_holds .. good_id, hold_id)
end

local function store_hold(good_id, hold_id, hold)
  local stored = not hold.created_at and hold_hash.load(good_id, hold_id) or {}
  hold.good_id, hold.hold_id = good_id, hold_id
  hold.origin, hold.expires_at = hold.origin or stored.origin, hold.expires_at or stored.expires_at
  if hold.created_at or hold.finished_at then
    delete_hold(good_id, hold_id)
  end
  if hold.state == "held" and hold.expires_at then
    holds.add_deadline(hold)
    hold_hash.save(hold)
  elseif hold.finished_at or stored.state and hold.state ~= "held" then
    hold_hash.save(hold, hold.finished_at)
  end
  -- What is left is not stored: a hold with no deadline, or the refund of an item that has left with its
  -- cart.
  if hold.origin == "cart" and (hold.state == "held" or hold.finished_at) then
    heal_cart(hold)
  end
end

-- parts: the `Parts` of history.rs.
function heal.replay(good_id, parts, _, is_repeat)
  for user_id, units in pairs(is_repeat and {} or parts.buyers) do
    if units ~= 0 then
      goods.count_for(good_id, user_id, units)
    end
  end
  for hold_id, hold in pairs(parts.holds) do
    store_hold(good_id, hold_id, hold)
  end
end

-- Puts a hold back as it was before its events. A replay could not, if the hold is older than the ledger.
local function revert_hold(good_id, hold_id, hold)
  local stored = hold_hash.load(good_id, hold_id)
  if stored and not hold.refunded_before then
    delete_hold(good_id, hold_id)
    stored.state, stored.refunded = "held", nil
    store_hold(good_id, hold_id, stored)
  elseif stored and stored.refunded > hold.refunded_before then
    local refunded = util.digits(hold.refunded_before)
    call("HSET", hold_hash.key_of(good_id, hold_id), "state", "confirmed", "refunded", refunded)
  end
end

function heal.forget(good_id, parts)
  if parts.is_new then
    call("UNLINK", keys.good .. good_id)
    call("ZREM", keys.good_list, good_id)
  end
  for hold_id, hold in pairs(parts.holds) do
    if hold.created_at then
      delete_hold(good_id, hold_id)
    else
      revert_hold(good_id, hold_id, hold)
    end
    if hold.cart_item then
      cart_hash.delete(hold_id)
    end
  end
end

function heal.subtract(good_id, parts, has_row)
  local key = keys.good .. good_id
  if not has_row and call("EXISTS", key) == 1 then
    -- The good is older than the ledger, which has no row to restore it from.
    call("HINCRBY", key, "released", util.digits(0 - parts.units.released))
    call("HINCRBY", key, "held", util.digits(0 - parts.units.held))
    call("HDEL", key, "ledger", "revision")
  end
  for user_id, units in pairs(parts.buyers) do
    -- A count may be below 0 until a later refund is subtracted too.
    if units ~= 0 and call("HINCRBY", keys.buyers .. good_id, user_id, util.digits(-units)) == 0 then
      call("HDEL", keys.buyers .. good_id, user_id)
    end
  end
end

return heal
