-- The units of a good that each user holds or has bought, which its per-user limit goes by. They are counted
-- even for a good with no limit, since one can be set later.
--
-- Redis has only the good's present set of counts, which is called its tally. A new tally begins when a
-- `limit_period` has turned, and when the good is deleted. Tallies are numbered: the first has no number, and
-- the next is 1. A hold and an event have the number of the tally that they were counted in. So a refund
-- frees nothing in a later period, and healing passes over the purchases of earlier ones.

local batch = require("store.batch")
local calendar = require("boards.calendar")
local call = require("store.call")
local keys = require("store.keys")
local per_run = require("store.per_run")
local util = require("store.util")
local validate = require("store.validate")

-- How often the sweep looks whether the period of a good's counts is over.
local CHECK_INTERVAL_MS = 3600000

local tallies = {}

-- By a good's rules.
local known_periods = per_run.cache()

-- The number of the period that it is now, by rules that have a `limit_period`.
function tallies.current_period(rules)
  local known = known_periods()
  known[rules] = known[rules]
    or calendar.period_at({ period = rules.limit_period, timezone = rules.timezone }, batch.now())
  return known[rules]
end

-- Whether the good's counts are those of a period that has ended.
function tallies.is_over(good)
  local rules = good.rules
  return rules and rules.limit_period and tallies.current_period(rules) > good.period_number
end

-- Redis frees the memory in the background, so a good with many buyers does not stall it.
function tallies.drop_counts(good_id)
  call("UNLINK", keys.buyers .. good_id)
end

function tallies.begin_next(good)
  tallies.drop_counts(good.id)
  good.tally, good.period_number = (good.tally or 0) + 1, tallies.current_period(good.rules)
  good.has_new_settings = true
end

-- A user's count, whether or not its period is over. It fails on a damaged count.
function tallies.stored_units(good_id, user_id)
  local key = keys.buyers .. good_id
  return validate.integer(call("HGET", key, user_id) or 0, key, "the user's count")
end

function tallies.units_of(good, user_id)
  return tallies.is_over(good) and 0 or tallies.stored_units(good.id, user_id)
end

-- This and the next two fail on a damaged count, so each must be a call's first write.
function tallies.change_count(good_id, user_id, units)
  local key = keys.buyers .. good_id
  if call("HINCRBY", key, user_id, util.digits(units)) <= 0 then
    call("HDEL", key, user_id)
  end
end

function tallies.add_purchase(good, user_id, units)
  if good.period_number and tallies.is_over(good) then
    tallies.begin_next(good)
  end
  tallies.change_count(good.id, user_id, units)
end

function tallies.take_back(good, hold, units)
  if hold.user_id and hold.tally == good.tally then
    tallies.change_count(good.id, hold.user_id, -units)
  end
end

-- Has the sweep visit a good that has a `limit_period`, from now on.
function tallies.start_checks(good_id)
  call("ZADD", keys.good_deadlines, "LT", util.digits(batch.now() + CHECK_INTERVAL_MS), good_id)
end

-- Drops the good's counts if their period is over. Returns when to check again, or nil for never.
function tallies.check(good)
  if tallies.is_over(good) then
    tallies.drop_counts(good.id)
  end
  return good.period_number and batch.now() + CHECK_INTERVAL_MS
end

return tallies
