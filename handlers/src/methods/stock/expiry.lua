-- Expires the holds whose time is up. An item of a cart takes the whole cart with it.

local batch = require("store.batch")
local call = require("store.call")
local keys = require("keys")
local util = require("store.util")

-- A run expires this many holds that nobody asked for, and then only a few of each good, so that one good
-- does not hold up the others. The sweep comes back for the rest.
local expiries_left, FEW_EXPIRIES = 1000, 2

-- Each of those few holds can take a large cart with it, so a run stops expiring altogether once it is this
-- far over its allowance.
local MOST_EXTRA_EXPIRIES = 2000

-- How long a hold that cannot be expired, because its data is damaged, is put off.
local RETRY_MS = 60000

local expiry = {}

-- Expires a hold that is held.
function expiry.expire(hold)
  local cart = hold.origin == "cart" and require("carts.carts").holding(hold)
  if cart then
    expiries_left = expiries_left - (#cart.items - 1)
    require("carts.carts").finish(cart, "expired")
  else
    require("stock.holds").enter(hold, "expired")
  end
end

-- Expires a hold that the sorted set `open_holds` lists as due, or corrects its entry there.
local function settle(open_holds, good_id, hold_id)
  local hold = require("stock.hold_hash").load(good_id, hold_id)
  if not hold or hold.state ~= "held" then
    call("ZREM", open_holds, hold_id)
  elseif batch.now() < hold.expires_at then
    call("ZADD", open_holds, util.digits(hold.expires_at), hold_id)
  else
    expiry.expire(hold)
  end
end

-- Expires the good's holds that are due. A damaged one keeps its units, and does not stop the sale.
function expiry.expire_due(good)
  local key, now = keys.open_holds .. good.id, util.digits(batch.now())
  -- One more than is allowed is asked for, only to see whether any will be left.
  local wanted = util.digits(math.max(expiries_left, FEW_EXPIRIES) + 1)
  local due = call("ZRANGEBYSCORE", key, "-inf", now, "LIMIT", "0", wanted)
  if not due[1] or not require("store.admission").can_move_money() then
    return
  end
  for position, hold_id in ipairs(due) do
    if expiries_left <= (position > FEW_EXPIRIES and 0 or -MOST_EXTRA_EXPIRIES) then
      good.has_due_holds = true
      return
    end
    expiries_left = expiries_left - 1
    local succeeded, failure = pcall(settle, key, good.id, hold_id)
    if not succeeded then
      batch.skip(failure)
      call("ZADD", key, util.digits(batch.now() + RETRY_MS), hold_id)
    end
  end
end

return expiry
