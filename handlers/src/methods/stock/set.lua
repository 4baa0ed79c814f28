-- Sets a good's total and rules, and returns its `Stock`.
--
-- From per_user_limit to timezone: nil keeps the rule, {value} sets it, and {} removes it.
-- zone: nil, or {name, offsets} of the time zone that those may need, as store_zone.lua takes them.

local already_so = require("store.already_so")
local current = require("stock.current")
local deletions = require("stock.deletions")
local good_hash = require("stock.good_hash")
local goods = require("stock.goods")
local keys = require("store.keys")
local refuse = require("store.refuse")
local store_zone = require("boards.store_zone")
local tallies = require("stock.tallies")
local validate = require("store.validate")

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

-- The period goes when the limit does, and the time zone when the period does.
local function chosen_calendar(limit, period, timezone, stored)
  period = chosen(period, limit and stored.limit_period)
  timezone = chosen(timezone, period and stored.timezone)
  if period and not limit then
    refuse("ParameterNotMatch", "limit_period needs a per_user_limit")
  elseif timezone and not period then
    refuse("ParameterNotMatch", "timezone needs a limit_period")
  end
  return period, period and (timezone or "UTC")
end

local function are_same(rules, stored)
  for _, either in ipairs({ rules, stored }) do
    for name in pairs(either) do
      if rules[name] ~= stored[name] then
        return false
      end
    end
  end
  return true
end

local function new_good(id, first_tally)
  local good = good_hash.new(id)
  if first_tally then
    deletions.forget(id)
    good.tally, good.first_tally = first_tally, first_tally
  end
  return goods.add(good)
end

-- Counts that are not over go on in the present period of the new rules, so no change lets anyone buy twice.
local function change(good_id, good, total, rules, zone)
  local is_over, first_tally = good and tallies.is_over(good), not good and deletions.next_tally(good_id)
  if rules.limit_period then
    validate.key_type("ZCARD", keys.good_deadlines)
    if zone and zone[1] == rules.timezone then
      store_zone(zone[1], zone[2])
    end
    tallies.current_period(rules)
    tallies.start_checks(good_id)
  end
  good = good or new_good(good_id, first_tally)
  if is_over then
    tallies.begin_next(good)
  end
  good.period_number = rules.limit_period and tallies.current_period(rules)
  goods.change_settings(good, total, rules)
  return good
end

return function(good_id, total, per_user_limit, opens_at, closes_at, price, currency, period, timezone, zone)
  local good = current.good(good_id)
  local stored = good and good.rules or {}
  local rules = {
    per_user_limit = chosen(per_user_limit, stored.per_user_limit),
    opens_at = chosen(opens_at, stored.opens_at),
    closes_at = chosen(closes_at, stored.closes_at),
  }
  rules.price, rules.currency = chosen_price(price, currency, stored)
  rules.limit_period, rules.timezone = chosen_calendar(rules.per_user_limit, period, timezone, stored)
  if rules.opens_at and rules.closes_at and rules.closes_at <= rules.opens_at then
    refuse("ParameterNotMatch", "closes_at must be after opens_at")
  elseif good then
    goods.require_covered(good, total)
  end

  if good and good.total == total and are_same(rules, stored) then
    already_so(nil, "the good has this total and these rules already")
  else
    good = change(good_id, good, total, rules, zone)
  end
  goods.enter_in_list(good_id)
  return goods.view(good)
end
