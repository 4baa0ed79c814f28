-- Sets a good's total and rules, and returns its `Stock`.
--
-- per_user_limit, opens_at, closes_at, price, currency: nil keeps the rule, {value} sets it, and {} removes
-- it.

local current = require("stock.current")
local good_hash = require("stock.good_hash")
local goods = require("stock.goods")
local refuse = require("store.refuse")

local function chosen(given, stored)
  if given then
    return given[1]
  end
  return stored
end

-- Removing either the price or the currency removes the other too, unless the call gives that one.
local function chosen_price(price, currency, stored)
  local is_removal = price and not price[1] or currency and not currency[1]
  local kept = is_removal and {} or stored
  price, currency = chosen(price, kept.price), chosen(currency, kept.currency)
  if (price == nil) ~= (currency == nil) then
    refuse("ParameterNotMatch", "%s", price and "price needs a currency" or "currency needs a price")
  end
  return price, currency
end

return function(good_id, total, per_user_limit, opens_at, closes_at, price, currency)
  local good = current.good(good_id)
  local stored = good and good.rules or {}
  per_user_limit = chosen(per_user_limit, stored.per_user_limit)
  opens_at, closes_at = chosen(opens_at, stored.opens_at), chosen(closes_at, stored.closes_at)
  price, currency = chosen_price(price, currency, stored)
  if opens_at and closes_at and closes_at <= opens_at then
    refuse("ParameterNotMatch", "closes_at must be after opens_at")
  elseif good then
    goods.require_covered(good, total)
  end

  local is_same = good
    and good.total == total
    and stored.per_user_limit == per_user_limit
    and stored.opens_at == opens_at
    and stored.closes_at == closes_at
    and stored.price == price
    and stored.currency == currency
  if not is_same then
    good = good or goods.add(good_hash.new(good_id))
    goods.change_settings(good, total, {
      per_user_limit = per_user_limit,
      opens_at = opens_at,
      closes_at = closes_at,
      price = price,
      currency = currency,
    })
  end
  goods.enter_in_list(good_id)
  return goods.view(good)
end
