-- Goods and holds as they are now. Looking at one expires the holds whose time is up, and an item of a cart
-- takes the whole cart with it.

local admission = require("store.admission")
local batch = require("store.batch")
local call = require("store.call")
local carts = require("carts.carts")
local goods = require("stock.goods")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")
local keys = require("store.keys")
local per_run = require("store.per_run")
local phase = require("store.phase")
local refuse = require("store.refuse")
local util = require("store.util")

-- A run expires this many holds that nobody asked for, and then only a few of each good, so that one good
-- does not hold up the others. The sweep comes back for the rest.
local EXPIRIES, FEW_EXPIRIES = 1000, 2

-- Each of those few holds can take a large cart with it, so a run stops expiring altogether once it is this
-- far over its allowance.
local MOST_EXTRA_EXPIRIES = 2000

-- How long a hold that cannot be expired, because its data is damaged, is put off.
local RETRY_MS = 60000

local allowance = per_run.value(function()
  return { left = EXPIRIES }
end)

local find_good = goods.find

local current = {}

-- Expires a hold that is held.
local function expire(hold)
  local cart = hold.origin == "cart" and carts.holding(hold)
  if cart then
    allowance().left = allowance().left - (#cart.items - 1)
    carts.finish(cart, "expired")
  else
    holds.enter(hold, "expired")
  end
end

-- Expires a hold that the sorted set `open_holds` lists as due, or corrects its entry there.
local function settle(open_holds, good_id, hold_id)
  local hold = hold_hash.load(good_id, hold_id)
  if not hold or hold.state ~= "held" then
    call("ZREM", open_holds, hold_id)
  elseif batch.now() < hold.expires_at then
    call("ZADD", open_holds, util.digits(hold.expires_at), hold_id)
  else
    expire(hold)
  end
end

-- Expires the good's holds that are due. A damaged one keeps its units, and does not stop the sale.
local function expire_due(good)
  local key, now = keys.open_holds .. good.id, util.digits(batch.now())
  -- One more than is allowed is asked for, only to see whether any will be left.
  local wanted = util.digits(math.max(allowance().left, FEW_EXPIRIES) + 1)
  local due = call("ZRANGEBYSCORE", key, "-inf", now, "LIMIT", "0", wanted)
  if not due[1] or not admission.can_move_money() then
    return
  end
  for position, hold_id in ipairs(due) do
    if allowance().left <= (position > FEW_EXPIRIES and 0 or -MOST_EXTRA_EXPIRIES) then
      good.has_due_holds = true
      return
    end
    allowance().left = allowance().left - 1
    local succeeded, failure = pcall(settle, key, good.id, hold_id)
    if not succeeded then
      batch.skip(failure)
      call("ZADD", key, util.digits(batch.now() + RETRY_MS), hold_id)
    end
  end
end

-- The good, or false.
function current.good(id)
  local good = find_good(id)
  if good and good.held > 0 and not good.is_settled then
    expire_due(good)
    good.is_settled = true
  end
  return good
end

-- The hold, or false, and the second value of `holds.load`.
function current.hold(good_id, hold_id)
  phase.require_current()
  local hold, is_of_deleted_good = holds.load(good_id, hold_id)
  if hold and hold.state == "held" and batch.now() >= hold.expires_at then
    if admission.can_move_money() then
      expire(hold)
    end
    hold.state = "expired"
  end
  return hold, is_of_deleted_good
end

function current.existing_hold(good_id, hold_id)
  local hold, is_of_deleted_good = current.hold(good_id, hold_id)
  if is_of_deleted_good then
    refuse("Conflict", "the hold's good has been deleted, and another has its id now")
  end
  return hold or refuse("NotFound", 'there is no such hold as "%s" of "%s"', hold_id, good_id)
end

return current
