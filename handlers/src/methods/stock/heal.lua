-- Stores what history.rs makes of a good's row and events. `Subject::HEALER` describes the functions.

local call = require("store.call")
local goods = require("stock.goods")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")
local keys = require("keys")

local heal = {}

-- row: the `GoodRow` of events.rs.
function heal.restore(row, ledger)
  row.ledger = ledger
  require("stock.good_hash").overwrite(row.good_id, row)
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
  -- What is left is not stored: a hold with no deadline, or the refund of an item that has left with its cart.
  if hold.origin == "cart" and (hold.state == "held" or hold.finished_at) then
    require("carts.heal")(hold)
  end
end

-- parts: the `Parts` of history.rs.
function heal.replay(good_id, parts)
  for user_id, units in pairs(parts.buyers) do
    if units ~= 0 then
      goods.count_for(good_id, user_id, units)
    end
  end
  for hold_id, hold in pairs(parts.holds) do
    store_hold(good_id, hold_id, hold)
  end
end

function heal.forget(good_id, parts, has_row)
  if parts.is_new then
    call("UNLINK", keys.good .. good_id)
    call("ZREM", keys.good_list, good_id)
  elseif not has_row and call("EXISTS", keys.good .. good_id) == 1 then
    -- The good is older than the ledger, which could not make it again. Its units stay taken.
    return
  end
  call("UNLINK", keys.buyers .. good_id)
  for hold_id, hold in pairs(parts.holds) do
    delete_hold(good_id, hold_id)
    if hold.cart_item then
      require("carts.cart_hash").delete(hold_id)
    end
  end
end

return heal
