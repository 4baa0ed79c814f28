-- Brings a good back from the ledger: its totals from its row, and its holds and buyers' counts from events.

local batch = require("store.batch")
local call = require("store.call")
local events = require("stock.events")
local goods = require("stock.goods")
local hold_hash = require("stock.hold_hash")
local holds = require("stock.holds")
local keys = require("keys")

local STATES = {
  [events.HOLD_CREATED] = "held",
  [events.RESERVED] = "confirmed",
  [events.HOLD_CONFIRMED] = "confirmed",
  [events.HOLD_CANCELLED] = "cancelled",
  [events.HOLD_EXPIRED] = "expired",
}

-- Where the two sides of a fork differ on a hold, the higher state wins, since the buyer may have paid.
local PRECEDENCE = { held = 1, cancelled = 2, expired = 2, confirmed = 3, refunded = 4 }

local heal = {}

-- row: the `GoodRow` of events.rs.
function heal.restore(row, ledger)
  row.ledger = ledger
  require("stock.good_hash").overwrite(row.good_id, row)
  goods.enter_in_list(row.good_id)
end

-- The units of a hold that count as its buyer's.
local function counted_units(hold)
  return (hold.state == "held" or hold.state == "confirmed") and hold.quantity - hold.refunded or 0
end

local function makes_hold(event)
  return event.kind == events.HOLD_CREATED or event.kind == events.RESERVED
end

-- The stored hold that the event is about, or false.
local function stored_hold(good_id, event, has_forks)
  local hold = hold_hash.load(good_id, event.hold_id)
  local is_reused = hold
    and makes_hold(event)
    and hold.state ~= "held"
    and (not has_forks or event.at >= (hold.expires_at or math.huge) + batch.retention_ms)
  -- A cancel that found no hold made no event, so the ledger's totals still count the hold.
  local is_unrecorded = hold and hold.state == "cancelled" and not hold.expires_at
  if is_reused or is_unrecorded then
    hold_hash.delete(good_id, event.hold_id)
    return false
  end
  return hold
end

-- A hold that Redis lacks, as it was before the event. It has no state if the event makes it.
local function hold_before(good_id, event)
  local details, state = event.details or {}, nil
  if not makes_hold(event) then
    state = event.kind == events.HOLD_REFUNDED and "confirmed" or "held"
  end
  return {
    good_id = good_id,
    hold_id = event.hold_id,
    user_id = event.user_id,
    quantity = details.quantity or event.amount,
    refunded = details.refunded or 0,
    state = state,
    origin = event.kind == events.RESERVED and "order" or details.cart_item and "cart" or details.origin,
    expires_at = details.expires_at,
  }
end

-- Returns whether the event applies to the hold as it is.
local function apply(hold, event)
  if event.kind == events.HOLD_EXTENDED then
    hold.expires_at = math.max(hold.expires_at or 0, event.details.expires_at)
    return hold.state == "held"
  elseif event.kind == events.HOLD_REFUNDED then
    -- The refunds of both sides of a fork add up, to no more than was sold.
    hold.refunded = math.min(hold.refunded + event.amount, hold.quantity)
    hold.state = hold.refunded == hold.quantity and "refunded" or "confirmed"
    return true
  elseif PRECEDENCE[STATES[event.kind]] > (PRECEDENCE[hold.state] or 0) then
    hold.state = STATES[event.kind]
    return true
  end
end

-- Whether the other side of a fork gave the hold's id to another user or quantity.
local function is_of_rival(hold, event)
  -- A user who was erased again has another pseudonym in Redis than in the ledger.
  local is_pseudonym = require("erasure.pseudonyms").is_pseudonym
  local is_same_user = hold.user_id == event.user_id
    or is_pseudonym(hold.user_id) and is_pseudonym(event.user_id)
  return not is_same_user or event.kind ~= events.HOLD_REFUNDED and hold.quantity ~= event.amount
end

-- Applies an event of the rival, which is the other side's hold with the same id. What the rival sold counts
-- for its own buyer. A contested hold is not sold again, and `merge.rs` frees its units. Returns whether that
-- changes the hold.
local function apply_rival(hold, event)
  local sign = STATES[event.kind] == "confirmed" and 1 or event.kind == events.HOLD_REFUNDED and -1
  if sign and event.user_id then
    goods.count_for(hold.good_id, event.user_id, sign * event.amount)
  end
  if hold.state == "held" then
    hold.state = "expired"
    return true
  end
end

local function replay_hold(good_id, event, has_forks)
  local stored = stored_hold(good_id, event, has_forks)
  local hold = stored or hold_before(good_id, event)
  local counted, is_rival = counted_units(hold), has_forks and is_of_rival(hold, event)
  if not (is_rival and apply_rival or apply)(hold, event) then
    return
  end
  if hold.user_id and counted_units(hold) ~= counted then
    goods.count_for(good_id, hold.user_id, counted_units(hold) - counted)
  end
  local is_cart_refund = hold.origin == "cart" and event.kind == events.HOLD_REFUNDED
  if is_cart_refund and not stored then
    -- The item has left Redis with its cart.
    return
  elseif hold.state ~= "held" then
    call("ZREM", keys.open_holds .. good_id, hold.hold_id)
    hold_hash.save(hold, event.at)
  elseif hold.expires_at then
    -- A hold whose event has no details has no deadline, and skips this branch: it is not stored, and its
    -- units stay taken.
    holds.add_deadline(hold)
    hold_hash.save(hold)
  end
  if hold.origin == "cart" and not is_cart_refund then
    require("carts.heal")(hold, event, has_forks)
  end
end

function heal.replay(target, has_forks)
  for _, event in ipairs(target.events) do
    if event.hold_id then
      replay_hold(target.id, event, has_forks)
    elseif event.kind == events.RESERVED and event.user_id then
      goods.count_for(target.id, event.user_id, event.amount)
    end
  end
end

return heal
