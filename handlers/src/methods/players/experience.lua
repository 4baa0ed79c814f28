-- Turns experience into levels.
--
-- The level curve is a sorted set from each level to the exp that leads from level 1 to it. Without one,
-- every level takes 100.

local call = require("store.call")
local keys = require("store.keys")
local limits = require("limits")
local per_run = require("store.per_run")
local ranking = require("players.ranking")
local refuse = require("store.refuse")
local util = require("store.util")
local validate = require("store.validate")

local EXP_PER_LEVEL = 100
local HIGHEST_LEVEL = require("players.constants").HIGHEST_LEVEL

local digits, integer = util.digits, validate.integer

local experience = {}

-- The curve's highest level, or 0 if there is no curve.
local curve_top, forget_top = per_run.cache(function()
  return call("ZCARD", keys.level_curve)
end)

-- By level, the curve's exp.
local read_totals, forget_totals = per_run.cache()

-- To be called when the curve changes.
function experience.forget_curve()
  forget_top()
  forget_totals()
end

local function total_at(lv)
  local totals = read_totals()
  totals[lv] = totals[lv]
    or integer(call("ZSCORE", keys.level_curve, digits(lv)), keys.level_curve, "a level")
  return totals[lv]
end

-- The level and the exp that are left, of a player at `lv` who has `exp`.
local function follow_curve(lv, exp)
  local from, top_level = math.max(lv, 1), curve_top()
  if from >= top_level or exp < total_at(from + 1) - total_at(from) then
    return lv, exp
  end
  local reached = top_level
  if exp < total_at(top_level) - total_at(from) then
    local total = digits(total_at(from) + exp)
    local found = call("ZREVRANGEBYSCORE", keys.level_curve, total, "-inf", "LIMIT", "0", "1")
    reached = integer(found[1], keys.level_curve, "a level")
  end
  return reached, exp - (total_at(reached) - total_at(from))
end

-- Adds `points` to a player's exp. Returns the levels gained, or false if there is no such player.
function experience.add(id, points)
  local key = keys.player .. id
  local stored = call("HMGET", key, "exp", "lv")
  if not stored[2] then
    return false
  end
  local top_level, exp = curve_top(), integer(stored[1] or "0", key, "exp") + points
  if exp < -limits.EXACT_INTEGER then
    refuse("LimitExceeded", "the player's exp would pass the limit of -%d", limits.EXACT_INTEGER)
  elseif top_level > 0 and exp > limits.EXACT_INTEGER then
    refuse("LimitExceeded", "the player's exp would pass the limit of %d", limits.EXACT_INTEGER)
  elseif top_level == 0 and exp < EXP_PER_LEVEL then
    call("HSET", key, "exp", digits(exp))
    return 0
  end

  local old_lv = integer(stored[2], key, "lv")
  local lv, left
  if top_level > 0 then
    lv, left = follow_curve(old_lv, exp)
  else
    left = exp % EXP_PER_LEVEL
    lv = old_lv + (exp - left) / EXP_PER_LEVEL
  end
  if lv > old_lv then
    if lv > HIGHEST_LEVEL then
      refuse("LimitExceeded", "the player's level would pass the limit of %d", HIGHEST_LEVEL)
    end
    ranking.place(id, lv)
  end
  call("HSET", key, "exp", digits(left), "lv", digits(lv))
  return lv - old_lv
end

return experience
