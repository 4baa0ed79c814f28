-- The stock of goods, and who may have some of it.

local batch = require("store.batch")
local call = require("store.call")
local events = require("stock.events")
local hash = require("stock.good_hash")
local keys = require("store.keys")
local payments = require("stock.payments")
local records = require("store.records")
local refuse = require("store.refuse")
local tallies = require("stock.tallies")

local goods = records(hash)

-- The good in the shape of the protocol's `Stock`.
function goods.view(good)
  local rules = good.rules or {}
  return {
    good_id = good.id,
    total = good.total,
    released = good.released,
    held = good.held,
    available = math.max(good.total - good.released - good.held, 0),
    per_user_limit = rules.per_user_limit,
    opens_at = rules.opens_at,
    closes_at = rules.closes_at,
    price = rules.price,
    currency = rules.currency,
    limit_period = rules.limit_period,
    timezone = rules.timezone,
  }
end

-- Gives a good a new total, and new `rules` as good_hash.lua describes them. `added` is the change of
-- the total if that is what the caller gave, and otherwise nil.
function goods.change_settings(good, total, rules, added)
  good.total, good.rules, good.has_new_settings = total, rules, true
  local details = { total = total, added = added, is_new = good.is_new, tally = good.tally }
  for name, value in pairs(rules or {}) do
    details[name] = value
  end
  goods.moved(good, events.STOCK_SET, nil, nil, total, details)
end

-- Refuses a total that would not cover what is sold and held.
function goods.require_covered(good, total)
  local taken = good.released + good.held
  if total < taken then
    goods.require_settled(good)
    refuse("Conflict", "the total cannot be below the %d units that are sold or held", taken)
  end
end

-- Enters a good in the list of all goods. The list can be made again, so damage to it must not fail a write.
function goods.enter_in_list(id)
  pcall(call, "ZADD", keys.good_list, "0", id)
end

-- Refuses the call for now if the good has holds that are due but not yet expired. That comes before telling
-- a caller that the good is short, since those holds may be the only cause.
function goods.require_settled(good)
  if good.has_due_holds then
    refuse("Unavailable", "many of this good's holds are expiring: try again")
  end
end

-- The rule for which a good with these `rules` needs to know its buyer, or nil.
function goods.why_buyer_is_needed(rules)
  return rules.price and "a price" or rules.per_user_limit and "a per-user limit"
end

local function broken_rule(good, user_id, quantity)
  local limit, opens_at, closes_at = good.rules.per_user_limit, good.rules.opens_at, good.rules.closes_at
  if not user_id and goods.why_buyer_is_needed(good.rules) then
    refuse("ParameterNotMatch", "this good has %s, so give {user_id}", goods.why_buyer_is_needed(good.rules))
  elseif opens_at and batch.now() < opens_at or closes_at and batch.now() >= closes_at then
    return "not_open"
  elseif limit and tallies.units_of(good, user_id) + quantity > limit then
    goods.require_settled(good)
    return "user_limit"
  end
end

-- Why `quantity` units cannot be had, or nil if they can. `bill` is as for `payments.can_pay`.
function goods.refusal_reason(good, user_id, quantity, bill)
  if not good then
    return "unknown_good"
  end
  local rules = good.rules
  local reason = rules and broken_rule(good, user_id, quantity)
  if reason then
    return reason
  elseif quantity > good.total - good.released - good.held then
    goods.require_settled(good)
    return "sold_out"
  elseif rules and rules.price and not payments.can_pay(rules, user_id, quantity, bill) then
    return "insufficient_funds"
  end
end

return goods
